"""The changes that the pages ask for. One thread makes them in turn, so that no page waits for the workspace's lock."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import WorkspaceBusyError

_PROGRESS_SHOWN = 10  # seconds
_log = logging.getLogger(__name__)


@dataclass
class Job:
    title: str
    work: Callable[[], Any]
    ids: Sequence[str] = ()
    needs_lock: bool = True
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    result: Any = None
    error: str | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._changed = threading.Condition()
        self._is_stopping = self.is_held_up = False
        self._progress = (0.0, "")

    def get(self, id_: str) -> Job | None:
        return self._jobs.get(id_)

    def unfinished(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if not job.ended.is_set()]

    def failed(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.error]

    def add(self, job: Job) -> Job:
        """A job whose id is known already is not done twice, as after a double click."""
        with self._changed:
            self._changed.notify_all()
            return self._jobs.setdefault(job.id, job)

    def cancel(self, job: Job) -> bool:
        """Whether it is now sure to have changed nothing."""
        with self._changed:
            # While another command holds the lock, a job runs for a second at a time, only to find that out.
            self._changed.wait_for(lambda: job.state != "running", timeout=2 * self.is_held_up)
            if job.state == "waiting":
                job.state = "cancelled"
                job.ended.set()
            return job.state == "cancelled"

    def report_progress(self, task: str, done: int, total: int | None) -> None:
        is_over = done == total
        self._progress = time.monotonic(), "" if is_over else f"{task}: {done:,} of {total:,}" if total else task

    def activity(self) -> str:
        """A sentence on what is going on, or none."""
        (reported, progress), count = self._progress, len(self.unfinished())
        progress = progress if time.monotonic() - reported < _PROGRESS_SHOWN else ""
        changes = f"{count:,} change{'s' * (count != 1)}"
        if count and self.is_held_up:
            return (
                f"{changes} must wait, since another command is changing the workspace. Keep `parakh browse` running."
            )
        return f"Making {changes}. {progress}".strip() if count else progress

    @contextmanager
    def running(self) -> Iterator[None]:
        """At the end, it finishes the jobs that are left, unless another command holds them up."""
        (thread := threading.Thread(target=self._work, daemon=True)).start()
        try:
            yield
        finally:
            with self._changed:
                self._is_stopping = True
                self._changed.notify_all()
            thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._is_stopping or self.unfinished())
                is_last_round = self._is_stopping
            is_held_up = False
            for job in self.unfinished():
                if not (is_held_up and job.needs_lock):
                    is_held_up |= not self._attempt(job)
            self.is_held_up = is_held_up
            if is_last_round:
                return
            time.sleep(0.2 * is_held_up)

    def _attempt(self, job: Job) -> bool:
        """False if it has to wait."""
        with self._changed:
            if job.state != "waiting":
                return True
            job.state = "running"
        try:
            job.result, job.state = job.work(), "done"
        except WorkspaceBusyError:
            job.state = "waiting"
        except Exception as error:
            _log.warning("%s failed.", job.title, exc_info=True, extra={"is_reported": True})
            job.error, job.state = str(error) if isinstance(error, ParakhError | OSError) else repr(error), "failed"
        with self._changed:
            if job.state != "waiting":
                job.ended.set()
            self._progress = (0.0, "")
            self._changed.notify_all()
            return job.ended.is_set()
