"""Converts a checkpoint to CTranslate2 once."""

import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

from filelock import FileLock

from parakh.corpus.models import cache_folder, checkpoint_folder, content_digest
from parakh.corpus.steps import digest

_FORMAT = 1


def converted(checkpoint: str, add_files: Callable[[Path, Path], None]) -> Path:
    """A folder with the int8 model and what `add_files(source, target)` wrote. Once made, it needs no network."""
    target = cache_folder() / "converted" / f"{Path(checkpoint).name}-{identity(checkpoint)}"
    if target.is_dir():
        return target
    source = checkpoint_folder(checkpoint)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not target.is_dir():
            from ctranslate2.converters import TransformersConverter
            from transformers.utils import logging

            logging.disable_progress_bar()
            partial = Path(f"{target}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            TransformersConverter(str(source)).convert(str(partial), quantization="int8")
            add_files(source, partial)
            partial.rename(target)
    return target


def identity(checkpoint: str) -> str:
    """A checkpoint's hash, for keys. A folder is known by its files: it may be moved, or trained further."""
    folder = Path(checkpoint)
    if not folder.is_absolute():
        return digest(_FORMAT, checkpoint).hex()
    files = sorted(path for path in folder.glob("*") if path.is_file())
    return _of_files(tuple((path, path.stat().st_size, path.stat().st_ctime_ns) for path in files))


@cache
def _of_files(files: tuple[tuple[Path, int, int], ...]) -> str:
    """Every step asks, and the files are read only if they have been touched since."""
    return digest(_FORMAT, content_digest(path for path, _, _ in files)).hex()
