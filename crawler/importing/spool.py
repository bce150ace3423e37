"""Keeps rows that cost much to make, or can be made only once, for the several passes of an import."""

import pickle
import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

_IN_MEMORY = 1_000_000  # bytes


class Spool:
    """Pickled values, end to end, in a file that has no name."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (closed with its owner)
        weakref.finalize(self, self.file.close)

    def add(self, value: object) -> None:
        pickle.dump(value, self.file)

    def __iter__(self) -> Iterator[Any]:
        position = 0
        while True:
            self.file.seek(position)
            try:
                value = pickle.load(self.file)
            except EOFError:
                return
            position = self.file.tell()
            yield value
