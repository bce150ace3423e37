"""The pictures that rows name. A row can reach only pictures, and only in the table's folder or the curator's."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from hashlib import sha256
from io import BytesIO
from os.path import normpath
from pathlib import Path
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.corpus.nested import PictureLink
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.files import Archive, File, files_under
from parakh.crawler.importing.python_lists import read_list

_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
# Addresses hold commas and semicolons, so these separate only after a picture's name or before another address.
_BETWEEN = re.compile(
    rf"[|\n]|[,;\s](?=https?://)|(?:{'|'.join(f'(?<={re.escape(s)})' for s in _SUFFIXES)})\s*+[,;]", re.I
)


def references(cell: Any) -> Iterator[str | bytes]:
    """The paths, addresses or embedded files in a cell, which may be a list or the text of one."""
    if isinstance(cell, list | tuple):
        for each in cell:
            yield from references(each)
    elif isinstance(cell, dict):
        yield from references(cell.get("bytes") or cell.get("path") or cell.get("url"))
    elif isinstance(cell, bytes):
        yield cell
    elif (listed := read_list(found := cells.verbatim(cell))) is not None:
        yield from filter(cells.value, listed)
    elif found.startswith("[{"):
        yield from re.findall(r"""(?<=["'])https?://[^"']+""", found)
    else:
        yield from filter(cells.value, (part.strip().rstrip(",; ") for part in _BETWEEN.split(found)))


class PictureFinder:
    def __init__(self, folders: list[Path], max_megabytes: float, archive: Archive | None = None) -> None:
        """With `archive`, the folders may lie in that zip."""
        self._archive = archive
        self._members = archive.members if archive else {}
        self._packed_folders = [folder for folder in folders if archive and folder in archive.folders]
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
            if isinstance(file, Path) and file in self._members:
                file = self._unpacked(file)
            link = {"sha256": self._digest(file) if isinstance(file, Path) else self._examine(file)}
            arrival.pictures += (file,)
        arrival.record.setdefault("picture_links", []).append(link)

    def named(self, name: str) -> Path | None:
        """The picture with this name, whatever its suffix and subfolder."""
        return self._by_name.get(name)

    @cached_property
    def _by_name(self) -> dict[str, Path]:
        paths = (path for folder in reversed(self._folders) if folder.is_dir() for path in files_under(folder))
        return {path.stem: path for path in (*paths, *self._members) if path.suffix.lower() in _SUFFIXES}

    def _locate(self, name: str) -> Path:
        for folder in self._packed_folders:
            if (member := Path(normpath(folder / name.replace("\\", "/")))) in self._members:
                return member
        try:
            paths = [(folder / name.replace("\\", "/")).resolve() for folder in self._folders]
            inside = [path for path in paths if any(map(path.is_relative_to, self._folders))]
            found = next(filter(Path.is_file, inside), None)
        except OSError, RuntimeError:
            raise ValueError(f"'{name[:80]}' is not the path of a picture") from None
        if not found:
            where = "was not found" if inside else "lies outside the table's folder"
            raise ValueError(f"the picture '{name}' {where}; --picture-folder names another folder")
        return found

    def _unpacked(self, member: Path) -> bytes:
        assert self._archive
        if self._members[member].file_size > self._max_megabytes * 1e6:
            raise ValueError(f"'{member.name}' is larger than the limit of {self._max_megabytes:g} MB")
        try:
            with File(member, archive=self._archive).binary() as stream:
                return stream.read(self._members[member].file_size)
        except ParakhError as error:
            raise ValueError(error) from None

    def _examine(self, file: Path | bytes) -> str:
        from PIL import Image

        name = f"'{file.name}'" if isinstance(file, Path) else "an embedded file"
        try:
            if (file.stat().st_size if isinstance(file, Path) else len(file)) > self._max_megabytes * 1e6:
                raise ValueError(f"{name} is larger than the limit of {self._max_megabytes:g} MB")
            content = file.read_bytes() if isinstance(file, Path) else file
            Image.open(BytesIO(content))
        except OSError, Image.DecompressionBombError:
            raise ValueError(f"{name} cannot be read as a picture") from None
        return sha256(content).hexdigest()
