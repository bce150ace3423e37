"""How a method of the API opens its workspace."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager, nullcontext
from os import PathLike
from pathlib import Path

from parakh.cluster import connected
from parakh.corpus.errors import storage_faults
from parakh.corpus.folder import Corpus, require_workspace
from parakh.corpus.runner import Progress, Runner, silent


class Access:
    def __init__(
        self,
        root: str | PathLike[str] = ".",
        *,
        progress: Progress = silent,
        executor: Executor | None = None,
        cluster: str | None = None,
    ) -> None:
        self.root = Path(root).expanduser().resolve()
        self._progress = progress
        self._executor = executor
        self._cluster = cluster
        require_workspace(self.root)

    @contextmanager
    def _reading(self) -> Iterator[Corpus]:
        with storage_faults(), closing((corpus := Corpus(self.root)).db):
            yield corpus

    @contextmanager
    def _writing(self) -> Iterator[Runner]:
        pool = connected(self._cluster) if self._cluster else nullcontext((self._executor, None))
        with (
            self._reading() as corpus,
            corpus.writing(),
            pool as (executor, workers),
            Runner(corpus, self._progress, executor, workers) as runner,
        ):
            yield runner
