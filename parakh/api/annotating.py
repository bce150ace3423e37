"""Annotation in Label Studio."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.api.access import Access, listed_ids
from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, Corpus
from parakh.corpus.links import CONFLICTS
from parakh.corpus.runner import Runner

if TYPE_CHECKING:
    from parakh.annotation.progress import AnnotationStatus
    from parakh.annotation.pull import PullReport
    from parakh.annotation.push import PushReport
    from parakh.annotation.queues.explanations import Explanation
    from parakh.annotation.queues.queue import Queue
    from parakh.annotation.statistics.agreement import Agreement
    from parakh.annotation.studio.client import Studio
    from parakh.annotation.studio.projects import Projects
    from parakh.annotation.team import Invitation

_APPLIED_VOTES = "applied votes"


@dataclass
class Served:
    url: str
    team: list["Invitation"]
    wait: Callable[[], None] | None
    """Blocks while the server runs. None if it was running already, or is somebody else's."""


class Annotating(Access):
    @contextmanager
    def serve(
        self, *, host: str | None = None, port: int | None = None, public_url: str | None = None
    ) -> Iterator[Served]:
        """Run Label Studio for the length of the block, with an account and projects for each of the team.

        If the server is running already, or `annotation.url` names one, only the accounts and projects are made.

        Args:
            host: The address to listen on, by default 127.0.0.1.
            port: The port to listen on, by default 8080.
            public_url: The address that annotators open, if a proxy stands in front of the server.
        """
        from parakh.annotation.studio.server import OwnServer, connect
        from parakh.annotation.team import check_addresses, invite

        own, process = OwnServer(self.root), None
        with ExitStack() as stack:
            with self._reading() as corpus:
                check_addresses(corpus)
                if url := corpus.settings.annotation.url:
                    if (host, port, public_url) != (None, None, None):
                        raise ParakhError(f"`annotation.url` names {url}, so there is no host, port or URL to choose.")
                elif own.is_running():
                    own.check_running_as(host, port, public_url)
                else:
                    process = stack.enter_context(
                        own.running(host or "127.0.0.1", port or 8080, public_url, self._progress)
                    )
                with closing(connect(corpus)) as studio:
                    team = invite(corpus, studio)
            yield Served(studio.public_url, team, partial(own.wait, process) if process else None)

    def reset_password(self, email: str) -> str:
        """Give an account on the workspace's own server a new password, and return it.

        Args:
            email: The account's address.
        """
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
        ids: Iterable[str] | None = None,
        languages: Sequence[str] = (),
        basis: Sequence[str] = (),
        limit: int | None = None,
        explanations: str | PathLike[str] | None = None,
    ) -> "PushReport":
        """Pull, pass on what earlier pushes left unfinished in any queue, and give out new work, the most urgent first.

        Args:
            queues: The queues that get new work: `labels`, which is the default, `translations` or `spot-checks`.
            ids: Only these items are new work. An empty list means none.
            languages: Only items in these languages are.
            basis: For `labels`, only items whose label has one of these bases, or `none` for those without a label.
            limit: The most new questions for each queue. With 0, the push only passes work on.
            explanations: A file from `parakh explain --json`, whose lines are to be rated.
        """
        from parakh.annotation.push import Push
        from parakh.annotation.queues.queue import Selection
        from parakh.pipeline import curate

        selection = validated(Selection, {"languages": languages, "basis": basis, "limit": limit}, "The push")
        chosen = {*queues, "explanations"} if explanations else set(queues or ("labels", "adjudication"))
        with self._writing() as runner:
            corpus = runner.corpus
            explained, abstentions = _read_explanations(explanations) if explanations else ([], 0)
            all_queues = _queues(corpus, chosen, explained)
            named = None if ids is None else frozenset(corpus.store.required(listed_ids(ids)))
            with _connected(corpus) as (studio, projects):
                curate(runner, only=["split"])
                pulled = _pull(runner, studio, projects)
                first = self._annotate_first(corpus) if "labels" in chosen and limit != 0 else []
                selection = selection.model_copy(update={"items": named, "first": first})
                pushed = Push(runner, studio, projects).run(all_queues, chosen, selection, pulled)
        if abstentions:
            pushed.notes.append(f"The detector gave no label on {abstentions:,} of the lines, so those were left out.")
        return pushed

    def pull(self, *, everything: bool = False) -> "PullReport":
        """Fetch the new votes, and bring the labels up to date.

        Args:
            everything: Read every task again, and not only those that have changed.
        """
        with self._writing() as runner, _connected(runner.corpus) as (studio, projects):
            return _pull(runner, studio, projects, everything)

    def agreement(self, *, dawid_skene: bool = False) -> "Agreement":
        """Measure agreement from the annotators' blind votes, never the adjudicator's.

        Args:
            dawid_skene: Also estimate each item's label and each annotator's accuracy.
        """
        from parakh.annotation.statistics.agreement import workspace_agreement

        with self._reading() as corpus:
            return workspace_agreement(corpus, dawid_skene)

    def annotation_status(self) -> "AnnotationStatus":
        """How far each queue had come at the last pull, who has open tasks, and what is stuck."""
        from parakh.annotation.progress import annotation_status

        with self._reading() as corpus:
            return annotation_status(corpus)

    def _annotate_first(self, corpus: Corpus) -> list[int]:
        """The items whose labels conflict, those close to a fact-check that sets no label, suspects, and `fair`'s."""
        from parakh.datasets_card.pairs.fair import fair_numbers
        from parakh.workbench.search.suspects import Suspects

        store = corpus.store
        conflicts = (link[: 1 if link.kind == "dispute" else 2] for link in corpus.links.of_kinds(CONFLICTS))
        close = {link.earlier for link in corpus.links.of_kinds(["evidence"])}
        unchecked = "coalesce(label_basis, '') NOT IN ('factcheck', 'override')"
        fair = {number for pair in fair_numbers(corpus) for number in pair}
        suspects = ([number] for number in Suspects(corpus, self._progress).likeliest())
        close_ones, of_fair = (store.values(["number"], numbers, unchecked) for numbers in (close, fair))
        return list(dict.fromkeys(n for numbers in (*conflicts, *close_ones, *suspects, *of_fair) for n in numbers))


def agreement(votes: str | PathLike[str], *, target: float = 0.8, dawid_skene: bool = False) -> "Agreement":
    """Measure agreement in any table of votes. It needs no workspace.

    Args:
        votes: A table with the columns `item`, `annotator` and `label`, or with a column of labels for each annotator.
        target: The κ below which the result holds a warning.
        dawid_skene: Also estimate each item's label and each annotator's accuracy.
    """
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

    pull, store = Pull(runner, studio, projects), runner.corpus.store
    pull.run(everything)
    # The steps are slow to import, so they run only for votes that this pull, or an interrupted one, brought in.
    if store.changed(["ballots"], store.watermark(_APPLIED_VOTES, b"") or 1):
        from parakh.pipeline import curate

        curate(runner, only=["label"])
        store.set_watermark(_APPLIED_VOTES, b"")
    return pull.report()


def _queues(corpus: Corpus, chosen: Iterable[str], explained: Sequence["Explanation"]) -> list["Queue"]:
    """All of them, once the chosen ones are known to exist."""
    from parakh.annotation.queues.explanations import Explanations
    from parakh.annotation.queues.registry import QUEUES

    if not corpus.settings.annotation.team:
        raise ParakhError(f"There is nobody to ask. List the team under [[annotation.team]] in {SETTINGS_FILE}.")
    for name in chosen:
        if name not in QUEUES:
            raise ParakhError(f"There is no queue '{name}'. The queues are {', '.join(QUEUES)}.")
    return [Explanations(corpus, explained) if queue is Explanations else queue(corpus) for queue in QUEUES.values()]


def _read_explanations(file: str | PathLike[str]) -> tuple[list["Explanation"], int]:
    """With the number of lines on which the detector abstained."""
    from parakh.annotation.queues.explanations import Explanation
    from parakh.crawler.importing.tables import read_table

    rows = list(read_table(Path(file).expanduser(), Explanation.model_fields))
    labelled = [(line, row) for line, row in rows if "label" not in row or row["label"]]
    return [validated(Explanation, row, f"{file}, line {line}") for line, row in labelled], len(rows) - len(labelled)
