import json
from functools import cache

import pytest

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from tests.support.pages import prose
from tests.support.studio import ANNOTATORS, team
from tests.support.workspaces import configure


class Desk:
    """A curator's workspace on the shared server, with items that go by short names."""

    def __init__(self, workspace, server):
        self.workspace, self.server = workspace, server
        self.person = cache(server.log_in)
        self.links = {}
        self.configure()
        self.corpus = Corpus(workspace.root)

    def configure(self, settings="", annotators=ANNOTATORS):
        configure(
            self.workspace,
            settings=f"[annotation]\nurl = {json.dumps(self.server.url)}\n{settings}\n{team(annotators)}",
        )

    def add(self, name, text=None, **fields):
        record = {"kind": "post", "external_id": name, "text": text or prose(name, 20), "declared_language": "en"}
        self.corpus.store.add("posts", {self.id(name): record | fields})

    def id(self, name):
        return item_id("posts", name)

    def row(self, name):
        return self.workspace.show(self.id(name)).item

    def push(self, *queues, **options):
        pushed = self.workspace.push(*queues, **options)
        self.links |= {(sent.annotator, sent.queue, sent.language): sent.link for sent in pushed.sent}
        return pushed

    def serve(self):
        with self.workspace.serve() as served:
            return served.team

    def tasks(self, email, queue="labels", language="en"):
        return self.person(email).tasks(self.links[email, queue, language])

    def names(self, email, queue="labels"):
        names = {row["id"]: row["external_id"] for row in self.workspace.export()}
        return [names[task["meta"]["subject"]] for task in self.tasks(email, queue)]

    def task(self, email, name, queue="labels", language="en"):
        return [task for task in self.tasks(email, queue, language) if task["meta"]["subject"] == self.id(name)][-1]

    def answer(self, email, name, *result, queue="labels", skip=False):
        return self.person(email).answer(self.task(email, name, queue), *result, skip=skip)


@pytest.fixture
def desk(workspace, label_studio, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", label_studio.token)
    return Desk(workspace, label_studio)
