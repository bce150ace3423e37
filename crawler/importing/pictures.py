"""The pictures that rows name. A row can reach only pictures, and only in the table's folder or the curator's."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

from parakh.corpus.item import PictureLink
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.files import files_under

_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
# Addresses hold commas and semicolons, so these separate only after a picture's name or before another address.
_BETWEEN = re.compile(
    rf"\s*[|\n]\s*|[,;\s]+(?=https?://)|(?:{'|'.join(f'(?<={re.escape(s)})' for s in _SUFFIXES)})\s*[,;]\s*", re.I
)


def references(cell: Any) -> Iterator[str | bytes]:
    """The paths, addresses or embedded files in a cell, which may be a list or the text of one."""
    if isinstance(cell, list):
        for each in cell:
            yield from references(each)
    elif isinstance(cell, dict):
        yield from references(cell.get("bytes") or cell.get("path") or cell.get("url"))
    elif isinstance(cell, bytes):
        yield cell
    elif (found := cells.value(cell)).startswith("[") and found.endswith("]"):
        yield from re.findall(r"""["']([^"']+)["']""", found)
    else:
        yield from filter(cells.value, _BETWEEN.split(found))


class PictureFinder:
    def __init__(self, folders: list[Path], max_megabytes: float) -> None:
        self._folders = [folder.resolve() for folder in folders]
        self._max_megabytes = max_megabytes
        self._digest = lru_cache(maxsize=4096)(self._examine)

    def attach(self, arrival: Arrival, reference: str | bytes | Path) -> None:
        """Add a picture to an arrival, or raise a ValueError that says why not."""
        link: PictureLink
        if isinstance(reference, str) and reference.startswith(("http://", "https://")):
            link = {"url": reference}
        else:
            file = self._locate(reference) if isinstance(reference, str) else reference
            link = {"sha256": self._digest(file) if isinstance(file, Path) else self._examine(file)}
            arrival.pictures += (file,)
        arrival.record.setdefault("picture_links", []).append(link)

    def named(self, name: str) -> Path | None:
        """The picture with this name, whatever its suffix and subfolder."""
        return self._by_name.get(name)

    @cached_property
    def _by_name(self) -> dict[str, Path]:
        paths = (path for folder in reversed(self._folders) for path in files_under(folder))
        return {path.stem: path for path in paths if path.suffix.lower() in _SUFFIXES}

    def _locate(self, name: str) -> Path:
        try:
            paths = [(folder / name.replace("\\", "/")).resolve() for folder in self._folders]
            inside = [path for path in paths if any(map(path.is_relative_to, self._folders))]
            found = next(filter(Path.is_file, inside), None)
        except (OSError, RuntimeError):
            raise ValueError(f"'{name[:80]}' is not the path of a picture") from None
        if not found:
            where = "was not found" if inside else "lies outside the table's folder"
            raise ValueError(f"the picture '{name}' {where}; --picture-folder names another folder")
        return found

    def _examine(self, file: Path | bytes) -> str:
        from PIL import Image

        name = f"'{file.name}'" if isinstance(file, Path) else "an embedded file"
        try:
            if (file.stat().st_size if isinstance(file, Path) else len(file)) > self._max_megabytes * 1e6:
                raise ValueError(f"{name} is larger than the limit of {self._max_megabytes:g} MB")
            content = file.read_bytes() if isinstance(file, Path) else file
            Image.open(BytesIO(content))
        except (OSError, Image.DecompressionBombError):
            raise ValueError(f"{name} cannot be read as a picture") from None
        return sha256(content).hexdigest()
