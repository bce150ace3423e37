"""Annotation in Label Studio."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.api.access import Access
from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, Corpus
from parakh.corpus.runner import Runner

if TYPE_CHECKING:
    from parakh.annotation.progress import AnnotationStatus
    from parakh.annotation.pull import PullReport
    from parakh.annotation.push import PushReport
    from parakh.annotation.queues.queue import Queue
    from parakh.annotation.statistics.agreement import Agreement
    from parakh.annotation.studio.client import Studio
    from parakh.annotation.studio.projects import Projects
    from parakh.annotation.team import Invitation


@dataclass
class Served:
    url: str
    team: list["Invitation"]
    wait: Callable[[], None] | None
    """Blocks while the server runs. None if it was running already, or is somebody else's."""


class Annotating(Access):
    @contextmanager
    def serve(self, *, host: str = "127.0.0.1", port: int = 8080, public_url: str | None = None) -> Iterator[Served]:
        """Run Label Studio for the length of the block, with an account and projects for each of the team."""
        from parakh.annotation.studio.server import OwnServer, connect
        from parakh.annotation.team import invite

        own, process = OwnServer(self.root), None
        with ExitStack() as stack:
            with self._reading() as corpus:
                if not corpus.settings.annotation.url and not own.is_running():
                    process = stack.enter_context(own.running(host, port, public_url, self._progress))
                with closing(connect(corpus)) as studio:
                    team = invite(corpus, studio)
            yield Served(studio.public_url, team, partial(own.wait, process) if process else None)

    def reset_password(self, email: str) -> str:
        """Give an account on the workspace's own server a new password, and return it."""
        from parakh.annotation.studio.accounts import new_password
        from parakh.annotation.studio.server import OwnServer

        with self._reading() as corpus:
            if url := corpus.settings.annotation.url:
                raise ParakhError(f"Only whoever runs {url} can reset a password, with `label-studio reset_password`.")
        OwnServer(self.root).set_password(email.strip().lower(), password := new_password(), self._progress)
        return password

    def push(
        self,
        *queues: str,
        languages: Sequence[str] = (),
        basis: Sequence[str] = (),
        limit: int | None = None,
        explanations: str | PathLike[str] | None = None,
    ) -> "PushReport":
        """Send the named queues what they are due: by default `labels` and `adjudication`."""
        from parakh.annotation.push import Push
        from parakh.annotation.queues.queue import Selection
        from parakh.pipeline import curate

        selection = validated(Selection, {"languages": languages, "basis": basis, "limit": limit}, "The push")
        with self._writing() as runner:
            chosen = _queues(runner.corpus, queues, explanations)
            with _connected(runner.corpus) as (studio, projects):
                curate(runner, only=["split"])
                return Push(runner, studio, projects).run(chosen, selection, _pull(runner, studio, projects))

    def pull(self, *, everything: bool = False) -> "PullReport":
        """Fetch the votes that are new, or with `everything` read all again, and bring the labels up to date."""
        with self._writing() as runner, _connected(runner.corpus) as (studio, projects):
            return _pull(runner, studio, projects, everything)

    def agreement(self, *, dawid_skene: bool = False) -> "Agreement":
        """From the annotators' blind votes, never the adjudicator's."""
        from parakh.annotation.statistics.agreement import workspace_agreement

        with self._reading() as corpus:
            return workspace_agreement(corpus, dawid_skene)

    def annotation_status(self) -> "AnnotationStatus":
        from parakh.annotation.progress import annotation_status

        with self._reading() as corpus:
            return annotation_status(corpus)


def agreement(votes: str | PathLike[str], *, target: float = 0.8, dawid_skene: bool = False) -> "Agreement":
    """Agreement in any table of votes. It needs no workspace."""
    from parakh.annotation.statistics import agreement, vote_files
    from parakh.crawler.importing.tables import read_table

    path = Path(votes).expanduser()
    rows = read_table(path, [name for names in vote_files.COLUMNS.values() for name in names])
    return agreement.agreement(vote_files.read_votes(rows, str(path)), target, dawid_skene)


@contextmanager
def _connected(corpus: Corpus) -> Iterator[tuple["Studio", "Projects"]]:
    from parakh.annotation.studio.projects import Projects
    from parakh.annotation.studio.server import connect

    with closing(connect(corpus)) as studio:
        yield studio, Projects(corpus, studio)


def _pull(runner: Runner, studio: "Studio", projects: "Projects", everything: bool = False) -> "PullReport":
    from parakh.annotation.pull import Pull

    pull = Pull(runner, studio, projects)
    pull.run(everything)
    if pull.is_unapplied():
        from parakh.pipeline import curate

        curate(runner, only=["label"])
    return pull.report()


def _queues(corpus: Corpus, names: Sequence[str], explanations: str | PathLike[str] | None) -> list["Queue"]:
    from parakh.annotation.queues import QUEUES
    from parakh.annotation.queues.explanations import Explanation, Explanations
    from parakh.crawler.importing.tables import read_table

    if not corpus.settings.annotation.team:
        raise ParakhError(f"There is nobody to ask. List the team under [[annotation.team]] in {SETTINGS_FILE}.")
    for name in names:
        if name not in QUEUES:
            raise ParakhError(f"There is no queue '{name}'. The queues are {', '.join(QUEUES)}.")
    if not explanations:
        return [queue(corpus) for name, queue in QUEUES.items() if name in (names or ("labels", "adjudication"))]
    rows = read_table(Path(explanations).expanduser(), Explanation.model_fields)
    listed = [validated(Explanation, row, f"{explanations}, line {line}") for line, row in rows]
    others = [queue(corpus) for name, queue in QUEUES.items() if name in names and queue is not Explanations]
    return [*others, Explanations(corpus, listed)]
