"""Drives a round of annotation, as its curator and as its team."""

import json

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from tests.support.pages import drawing, encoded, prose
from tests.support.studio import ANNOTATORS, JUDGE, chose, team
from tests.support.workspaces import configure


class Desk:
    """A curator's workspace on a running server, with items that go by short names."""

    def __init__(self, workspace, server):
        self.workspace, self.server = workspace, server
        self.person = server.person
        self.links = {}
        self.configure()
        self.corpus = Corpus(workspace.root)

    def configure(self, settings="", annotators=ANNOTATORS, adjudicators=(JUDGE,), sources=()):
        url = "" if self.server.workspace is self.workspace else f"url = {json.dumps(self.server.url)}"
        members = team(annotators, adjudicators=adjudicators)
        configure(
            self.workspace, *sources, settings=f"[stories]\nlink = false\n[annotation]\n{url}\n{settings}\n{members}"
        )

    def add(self, name, text=None, source="posts", **fields):
        record = {"kind": "post", "external_id": name, "text": text or prose(name, 20), "declared_language": "en"}
        self.corpus.store.add(source, {self.id(name): record | fields})

    def picture(self, seed, **link):
        return [{"sha256": self.corpus.pictures.add(encoded(drawing(seed))), **link}]

    def give(self, name, layer, **findings):
        """What a step that needs a model would have found."""
        self.corpus.store.save(layer, {self.number(name): findings})

    def cite(self, name, **scores):
        """Gives an item these claims as its evidence. A score of 1 is a firm match."""
        claims = [(self.corpus.store.item(self.id(claim)), score) for claim, score in scores.items()]
        evidence = [
            {"id": one.id, "claim": one.text, "verdict": "false", "source": one.source, "url": one.url}
            | {"score": score, "firm": score == 1, "close": score == 1}
            for one, score in claims
        ]
        self.give(name, "evidence", evidence=evidence)

    def id(self, name):
        return item_id("posts", name)

    def number(self, name):
        return self.corpus.store.item(self.id(name)).number

    def row(self, name):
        return self.workspace.show(self.id(name)).item

    def label(self, name):
        return self.row(name)["label"], self.row(name)["label_basis"]

    def push(self, *queues, **options):
        pushed = self.workspace.push(*queues, **options)
        self.links |= {(sent.annotator, sent.queue, sent.language): sent.link for sent in pushed.sent}
        return pushed

    def serve(self):
        with self.workspace.serve() as served:
            self.server.passwords |= {one.email: one.password for one in served.team if one.password}
            return served.team

    def purge(self, name):
        return self.workspace.purge(self.id(name))

    def stuck(self):
        names = {row["id"]: row["external_id"] for row in self.workspace.export()}
        return {names[id_]: group for group in self.workspace.annotation_status().stuck for id_ in group.ids}

    def tasks(self, email, queue="labels", language="en"):
        link = self.links.get((email, queue, language))
        return self.person(email).tasks(link) if link else []

    def names(self, email, queue="labels"):
        names = {row["id"]: row["external_id"] for row in self.workspace.export()}
        return [names[task["meta"]["subject"]] for task in self.tasks(email, queue)]

    def task(self, email, name, queue="labels", language="en"):
        return [task for task in self.tasks(email, queue, language) if task["meta"]["subject"] == self.id(name)][-1]

    def answer(self, email, name, *result, queue="labels", skip=False):
        return self.person(email).answer(self.task(email, name, queue), *result, skip=skip)

    def vote(self, name, *choices):
        return [self.answer(email, name, chose(choice)) for email, choice in zip(ANNOTATORS, choices, strict=False)]
