"""The text in a picture, read by Tesseract."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from itertools import groupby

from parakh.corpus.languages import known_languages
from parakh.corpus.text import normalise, words

_SIDE_RANGE = (800, 2000)
_LEAST_CONFIDENCE = 60
_LEAST_LETTERS = 4
_PAGES_A_CALL = 16
_TIMEOUT = 600


@cache
def installed_languages() -> tuple[str, ...]:
    """Tesseract's codes. There are none if it is not installed."""
    return tuple(sorted(_tesseract(b"", "--list-langs").splitlines()[1:])) if shutil.which("tesseract") else ()


def tesseract_code(language: str | None) -> str:
    known = known_languages().get(language or "en")
    return (known and known.iso3) or "eng"


def languages_for(language: str | None) -> str:
    """An item's language and English, as far as they are installed."""
    wanted = dict.fromkeys((tesseract_code(language), "eng"))
    return "+".join(code for code in wanted if code in installed_languages())


def picture_texts(files: Sequence[bytes], languages: str) -> list[str | None]:
    """The lines that Tesseract is sure of. It finds stray letters in any photo, and those are left out."""
    lines: list[list[str]] = [[] for _ in files]
    for start in range(0, len(files) if languages else 0, _PAGES_A_CALL):
        pages = _as_pages(files[start : start + _PAGES_A_CALL])
        table = _tesseract(pages, "stdin", "stdout", "-l", languages, "-c", "tessedit_create_tsv=1")
        cells = [row for line in table.split("\n")[1:] if len(row := line.split("\t")) == 12 and row[11].strip()]
        for (page, *_), group in groupby(cells, key=lambda row: row[1:5]):
            confidences, pieces = zip(*((float(row[10]), row[11]) for row in group), strict=True)
            line = " ".join(pieces)
            if sum(confidences) / len(pieces) >= _LEAST_CONFIDENCE and len("".join(words(line))) >= _LEAST_LETTERS:
                lines[start + int(page) - 1].append(line)
    return [normalise("\n".join(found)) or None for found in lines]


def _as_pages(files: Sequence[bytes]) -> bytes:
    """One TIFF for many pictures: Tesseract takes longer to start than to read one."""
    from PIL import Image, ImageOps

    pages = []
    for content in files:
        grey = Image.open(BytesIO(content)).convert("L")
        side = min(max(*grey.size, _SIDE_RANGE[0]), _SIDE_RANGE[1])
        pages.append(ImageOps.contain(grey, (side, side)))
    pages[0].save(file := BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    return file.getvalue()


def _tesseract(content: bytes, *arguments: str) -> str:
    # Each worker has a core of its own, and more threads only slow Tesseract down.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        ["tesseract", *arguments], input=content, capture_output=True, check=True, env=environment, timeout=_TIMEOUT
    )
    return done.stdout.decode()
