"""Runs work in batches, in order, on as many processes as help."""

import logging
import os
import re
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from typing import Any, Self

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.languages import AddedLanguage, use_languages

Progress = Callable[[str, int, int | None], None]
"""Called with a task's name, how much of it is done, and its size if that is known."""

# Work that takes less than this is over before other processes could start.
_INLINE_SECONDS = 0.5
# torch and CTranslate2 raise a plain RuntimeError for all of these.
_DEVICE_FAULT = re.compile(
    r"cuda|cublas|cudnn|nccl|\b(gpu|mps|hip|device|driver)\b|out of memory|bad_alloc", re.IGNORECASE
)
_log = logging.getLogger(__name__)


def silent(task: str, done: int, total: int | None) -> None:
    """Progress that goes nowhere."""


@dataclass(frozen=True)
class Failure:
    """Stands in for the output of an input that raised."""

    message: str
    trace: str = ""
    passing: bool = False
    """Whether the machine was at fault, and not the input, so that it is worth trying again."""

    @classmethod
    def of(cls, error: Exception) -> Self:
        message = f"{type(error).__name__}: {error}"
        passing = isinstance(error, OSError) or (isinstance(error, RuntimeError) and _DEVICE_FAULT.search(message))
        return cls(message, "".join(traceback.format_exception(error)), bool(passing))

    @property
    def cause(self) -> str:
        return f"this machine failed ({self.message.splitlines()[0][:200]}): run the command again"

    def log(self, subject: str) -> None:
        _log.warning("%s failed.\n%s", subject, self.trace or self.message, extra={"is_reported": True})


class Runner:
    def __init__(
        self, corpus: Corpus, progress: Progress = silent, executor: Executor | None = None, workers: int | None = None
    ) -> None:
        self.corpus = corpus
        self.progress = progress
        self.retry_failed = False
        """Whether steps try again the items on which they failed before."""
        self.given_steps: Sequence[Any] = ()
        """The steps that a program adds to those of parakh.toml."""
        self._executor = executor
        self._workers = workers or corpus.settings.workers or os.cpu_count() or 1
        self._pool: Executor | None = None
        self._inline_seconds = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def batches[Input](self, task: str, numbers: Sequence[Input], size: int) -> Iterator[Sequence[Input]]:
        """Slices of a sequence, with progress reported as they are taken."""
        for start in range(0, len(numbers), size):
            self.progress(task, start, len(numbers))
            yield numbers[start : start + size]
            self.progress(task, min(start + size, len(numbers)), len(numbers))

    def map[Tag, Input, Output](
        self,
        work: Callable[[list[Input]], list[Output]],
        batches: Iterable[tuple[Tag, list[Input]]],
        threaded: bool = False,
    ) -> Iterator[tuple[Tag, list[Output | Failure]]]:
        """Each batch's tag with its outputs. `work` and the inputs must pickle; the tag stays in this process.

        `threaded` work fills the cores by itself, with one copy of its model, so it leaves only for a cluster.
        """
        here = threaded and self._executor is self._pool
        waiting: deque[tuple[Tag, Future[list[Output | Failure]]]] = deque()
        try:
            for tag, inputs in batches:
                waiting.append((tag, _finished(work, inputs) if here else self._submit(work, inputs)))
                while waiting and (waiting[0][1].done() or len(waiting) > 2 * self._workers):
                    yield waiting[0][0], waiting.popleft()[1].result()
            for tag, future in waiting:
                yield tag, future.result()
        except BrokenExecutor:
            raise ParakhError("A worker process died, perhaps for lack of memory. Run the command again.") from None

    def _submit[Input, Output](
        self, work: Callable[[list[Input]], list[Output]], inputs: list[Input]
    ) -> Future[list[Output | Failure]]:
        if inputs and not self._executor and self._workers > 1 and self._inline_seconds > _INLINE_SECONDS:
            # loky, unlike multiprocessing, needs no `__main__` guard in the caller's script.
            from loky import ProcessPoolExecutor

            self._pool = ProcessPoolExecutor(self._workers, initializer=_follow_parent, initargs=(os.getpid(),))
            self._executor = self._pool
        if inputs and self._executor:
            return self._executor.submit(_in_worker, self.corpus.own_languages, work, inputs)
        started = time.perf_counter()
        future = _finished(work, inputs)
        self._inline_seconds += time.perf_counter() - started
        return future


def _finished[Input, Output](
    work: Callable[[list[Input]], list[Output]], inputs: list[Input]
) -> Future[list[Output | Failure]]:
    future: Future[list[Output | Failure]] = Future()
    future.set_result(_isolated(work, inputs) if inputs else [])
    return future


def _in_worker[Input, Output](
    languages: dict[str, AddedLanguage], work: Callable[[list[Input]], list[Output]], inputs: list[Input]
) -> list[Output | Failure]:
    use_languages(languages)
    return _isolated(work, inputs)


def _isolated[Input, Output](
    work: Callable[[list[Input]], list[Output]], inputs: list[Input]
) -> list[Output | Failure]:
    try:
        return list(work(inputs))
    except ParakhError, MemoryError, ImportError:
        # No input is to blame for these, so none is marked as failed.
        raise
    except Exception as error:
        if len(inputs) == 1:
            return [Failure.of(error)]
    return [output for one in inputs for output in _isolated(work, [one])]


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even by `kill -9`."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
