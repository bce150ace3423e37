"""Turns the paths that a curator names into files, and finds the format of each."""

from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Split
from parakh.crawler.importing import cells
from parakh.crawler.importing.documents import JSON_SUFFIXES, read_documents
from parakh.crawler.importing.exports import EXPORTS, recognise_export
from parakh.crawler.importing.files import Fault, File, files_under, suffix_of
from parakh.crawler.importing.layouts import PLAIN, layouts
from parakh.crawler.importing.papers import HEMT_NAME, NEWS_CONTENT
from parakh.crawler.importing.saved_pages import HTML_SUFFIXES
from parakh.crawler.importing.tables import TABLE_SUFFIXES, read_rows

_WARC_SUFFIXES = (".warc", ".arc")
_NOT_DATA = ["dataset_info*.json", "dataset_dict.json", "state.json", "cache-*.arrow", "readme*", "licen[cs]e*"]
_PATTERNS = {"weibo": ["*rumor.txt*"], "hemt": ["*.zip"], "warc": ["*.warc*"], "html": []}


def format_names() -> list[str]:
    return sorted({*layouts(), *EXPORTS, *_PATTERNS})


def recognise(file: File) -> str:
    """A folder gets here only if it is read as a whole."""
    if file.path.is_dir() or file.suffix in HTML_SUFFIXES:
        return "html"
    if file.suffix in _WARC_SUFFIXES:
        return "warc"
    if file.suffix == ".zip":
        with file.archive() as archive:
            if any(map(HEMT_NAME.search, archive.namelist())):
                return "hemt"
    if file.suffix in JSON_SUFFIXES:
        first = next((each for each in islice(read_documents(file), 20) if not isinstance(each, Fault)), None)
        return (first and recognise_export(first)) or PLAIN
    if fnmatch(file.path.name, "*_*rumor.txt*"):
        return "weibo"
    names = {name for layout in layouts().values() for name in layout.names}
    rows = (row[1] for row in islice(read_rows(file, names), 20) if not isinstance(row, Fault))
    columns = next(rows, {})
    return next((name for name, layout in layouts().items() if layout.fits(columns)), PLAIN)


def files_of(path: Path, format_name: str | None) -> list[tuple[Path, Split | None]]:
    """What to read for a path, with the split that a dataset's card gives it."""
    if not path.exists():
        raise ParakhError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [(path, None)]
    if format_name in (None, PLAIN) and (declared := list(_declared_files(path))):
        return declared
    files = files_under(path)
    has_pages = any(suffix_of(file) in HTML_SUFFIXES for file in files)
    if format_name in (None, "html") and has_pages:
        found = [path, *(file for file in files if not format_name and suffix_of(file) in _WARC_SUFFIXES)]
    elif format_name == "fakenewsnet" and any(file.name == NEWS_CONTENT for file in files):
        found = [path]
    else:
        found = [file for file in files if _is_data(file, format_name)] or ([path] if format_name == "hemt" else [])
    if not found:
        raise ParakhError(f"{path} holds no {format_name or 'importable'} files.")
    return [(file, None) for file in found]


def _is_data(file: Path, format_name: str | None) -> bool:
    def matches(patterns: list[str]) -> bool:
        return any(fnmatch(file.name.lower(), pattern) for pattern in patterns)

    if format_name in _PATTERNS:
        return matches(_PATTERNS[format_name])
    suffixes = JSON_SUFFIXES if format_name in EXPORTS else (*TABLE_SUFFIXES, *_WARC_SUFFIXES)
    layout = layouts().get(format_name or "", layouts()[PLAIN])
    return suffix_of(file) in suffixes and matches(layout.files) and not matches(_NOT_DATA)


def _declared_files(folder: Path) -> Iterator[tuple[Path, Split | None]]:
    """The files of a Hugging Face dataset's default config. Its other configs often repeat them."""
    card = folder / "README.md"
    parts = card.read_text("utf-8-sig", "replace").split("---", 2) if card.is_file() else []
    if len(parts) < 3 or parts[0].strip():
        return
    try:
        configs = (yaml.safe_load(parts[1]) or {}).get("configs") or [{}]
        config = max(configs, key=lambda each: (bool(each.get("default")), each.get("config_name") == "default"))
        files = files_under(folder)
        for entry in _listed(config.get("data_files")):
            split, patterns = ("", entry) if isinstance(entry, str) else (entry["split"], entry["path"])
            patterns = [Path(config.get("data_dir", ""), pattern).as_posix() for pattern in _listed(patterns)]
            for file in files:
                if any(fnmatch(file.relative_to(folder).as_posix(), pattern) for pattern in patterns):
                    yield file, cells.split(split)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise ParakhError(f"The `configs` in {card} cannot be read. Name the data files themselves.") from None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
