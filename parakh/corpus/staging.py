"""Folders that appear whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

STAGING_SUFFIX = ".partial"


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """An empty folder that becomes `destination` if the block succeeds. It replaces what a killed attempt left."""
    folder = destination.with_name(f".{destination.name}{STAGING_SUFFIX}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
        folder.rename(destination)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
