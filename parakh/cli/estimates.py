"""Says how long a task will take, as soon as it is clear that it will take long."""

import time
from collections.abc import Callable

from parakh.corpus.runner import Progress

_LONG_SECONDS = 600
_TIMED_SECONDS = 15


def with_estimates(show: Progress, say: Callable[[str], object], now: Callable[[], float] = time.monotonic) -> Progress:
    """The pace is taken afresh all along, since items that an earlier run finished go by in no time."""
    timed_task, since, done_then, foretold_end = "", 0.0, 0, 0.0

    def progress(task: str, done: int, total: int | None) -> None:
        nonlocal timed_task, since, done_then, foretold_end
        show(task, done, total)
        # The first batch is not timed: it may have to download a model.
        if task != timed_task or not done_then:
            timed_task, since, done_then, foretold_end = task, now(), done, 0.0
        elif total and done > done_then and (spent := now() - since) >= _TIMED_SECONDS:
            left = (total - done) * spent / (done - done_then)
            since, done_then = now(), done
            if left > max(_LONG_SECONDS, 3 * (foretold_end - since)):
                foretold_end = since + left
                say(f"{task} will take about {_in_words(left)} more.")

    return progress


def _in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{minutes} minutes" if minutes < 120 else f"{round(minutes / 60):,} hours"
