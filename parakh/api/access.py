"""How a method of the API opens its workspace."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.cluster import connected
from parakh.corpus.errors import storage_faults
from parakh.corpus.folder import LOG_FILE, Corpus, require_workspace
from parakh.corpus.runner import Progress, Runner, silent

if TYPE_CHECKING:
    from parakh.user_steps import UserStep


class Access:
    def __init__(
        self,
        root: str | PathLike[str] = ".",
        *,
        progress: Progress = silent,
        executor: Executor | None = None,
        cluster: str | None = None,
        steps: Sequence["UserStep"] = (),
    ) -> None:
        """Open a workspace.

        Args:
            root: Its folder.
            progress: Called with a task's name, how much of it is done, and its size if that is known.
            executor: Runs the steps' batches, in place of local processes.
            cluster: The address of a Dask scheduler that runs them.
            steps: Your own steps, besides those that parakh.toml names: functions of an item, or subclasses of `Step`.
        """
        self._steps = steps
        self.root = Path(root).expanduser().resolve()
        self._progress = progress
        self._executor = executor
        self._cluster = cluster
        require_workspace(self.root)

    @contextmanager
    def _reading(self, only_reading: bool = True) -> Iterator[Corpus]:
        with storage_faults(), closing((corpus := Corpus(self.root, only_reading)).db):
            yield corpus

    @contextmanager
    def _writing(self) -> Iterator[Runner]:
        pool = connected(self._cluster) if self._cluster else nullcontext((self._executor, None))
        with (
            self._reading(only_reading=False) as corpus,
            corpus.writing(),
            _logging_to(self.root / LOG_FILE),
            pool as (executor, workers),
            Runner(corpus, self._progress, executor, workers) as runner,
        ):
            runner.given_steps = self._steps
            yield runner


def listed_ids(given: str | Iterable[str]) -> list[str]:
    """One id, or several, as people paste them."""
    return [id_.strip().lower() for id_ in ([given] if isinstance(given, str) else given)]


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Keep this call's warnings and tracebacks. Another thread may be at work on another workspace."""
    handler, thread = logging.FileHandler(path, encoding="utf-8", delay=True, errors="replace"), threading.get_ident()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.addFilter(lambda record: record.thread == thread)
    logging.getLogger("parakh").addHandler(handler)
    try:
        with closing(handler):
            yield
    finally:
        logging.getLogger("parakh").removeHandler(handler)
