"""How a method of the API opens its workspace."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path

from corpus.folder import Corpus, require_workspace
from corpus.runner import Progress, Runner, silent


class Access:
    def __init__(
        self, root: str | PathLike[str] = ".", *, progress: Progress = silent, executor: Executor | None = None
    ) -> None:
        self.root = Path(root).expanduser().resolve()
        self._progress = progress
        self._executor = executor
        require_workspace(self.root)

    @contextmanager
    def _reading(self) -> Iterator[Corpus]:
        corpus = Corpus(self.root)
        with closing(corpus.db):
            yield corpus

    @contextmanager
    def _writing(self) -> Iterator[Runner]:
        with self._reading() as corpus, corpus.writing(), Runner(corpus, self._progress, self._executor) as runner:
            yield runner
