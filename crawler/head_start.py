"""Extracts pages while a crawl with no delay is still fetching, so that the other cores are not idle meanwhile."""

from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from parakh.corpus.item import Findings
from parakh.corpus.nested import Capture
from parakh.corpus.runner import Failure, Runner
from parakh.crawler.extract import Extract, extract_all, place_of

_MOST_PAGES = 5000  # their findings wait in memory; later pages are extracted after the crawl
_BATCH = 8


class HeadStart:
    """`offer` is for the crawl's thread, which alone uses the store until it ends."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._batches: SimpleQueue[tuple[list[Capture], list[bytes]] | None] = SimpleQueue()
        self._offered = 0
        self._ready: dict[tuple[str, int], Findings] = {}

    def offer(self, captures: list[Capture], members: list[bytes]) -> None:
        if self._offered < _MOST_PAGES:
            self._offered += len(members)
            for start in range(0, len(members), _BATCH):
                self._batches.put((captures[start : start + _BATCH], members[start : start + _BATCH]))

    def extract_during(self, crawl: Future[Any]) -> None:
        """A page that fails is left to the step, which records why."""
        crawl.add_done_callback(lambda _: self._batches.put(None))
        for captures, outputs in self._runner.map(extract_all, iter(self._batches.get, None)):
            pairs = zip(captures, outputs, strict=True)
            self._ready.update((place_of(capture), found) for capture, found in pairs if not isinstance(found, Failure))

    def store(self) -> None:
        if self._ready:
            Extract(self._runner.corpus, self._ready).run(self._runner)
