"""Finds what to read in a folder or a zip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import yaml

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Split
from parakh.crawler.importing import cells
from parakh.crawler.importing.documents import JSON_SUFFIXES
from parakh.crawler.importing.files import File
from parakh.crawler.importing.formats import TEXTS, WARC_SUFFIXES, format_of_txt
from parakh.crawler.importing.layouts import PLAIN, layouts
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.readers.exports import EXPORTS
from parakh.crawler.importing.readers.papers import NEWS_CONTENT, is_hemt
from parakh.crawler.importing.readers.saved_pages import HTML_SUFFIXES
from parakh.crawler.importing.readers.text_files import folder_labels
from parakh.crawler.importing.readers.whatsapp import attachment_names
from parakh.crawler.importing.readers.x_archive import POSTS_FILE
from parakh.crawler.importing.tables import TABLE_SUFFIXES

_NOT_DATA = ["dataset_info*.json", "dataset_dict.json", "state.json", "cache-*.arrow", "readme*", "licen[cs]e*", "*.js"]
_PATTERNS = {
    "weibo": ["*rumor.txt*"],
    "warc": ["*.warc*"],
    "whatsapp": ["*.txt*"],
    **{name: [f"*{suffix}*" for suffix in JSON_SUFFIXES] for name in EXPORTS},
}
_TELEGRAM_FOLDERS = ("files", "chats", "contacts")
_X_VIEWER = ("Your archive.html", "assets")
_SAMPLE = 20  # files


@dataclass
class Found:
    file: File
    format: str | None = None
    """None if the file itself must show it."""
    members: Sequence[File] = ()
    split: Split | None = None


@dataclass
class Inventory:
    found: list[Found] = field(default_factory=list)
    passed_over: list[File] = field(default_factory=list)
    """Files that may hold data, and yet are not read."""


def locate(named: File) -> File:
    """What a path names. It may lead into a zip, as in data.zip/train.csv."""
    if not named.path.exists():
        outer = next((named.at(path) for path in named.path.parents if path.is_file()), named)
        named = outer.unzipped().at(named.path)
        if not (named.is_file() or named.is_folder()):
            raise ParakhError(f"There is no file or folder {named.path}.")
    return named.unzipped()


def take_inventory(folder: File, options: ImportOptions, format_name: str | None) -> Inventory:
    if format_name in (None, PLAIN) and (declared := list(_declared_files(folder))):
        return Inventory(declared)
    files = list(_own_files(folder))
    whole = _as_a_whole(folder, files, format_name)
    if whole:
        return Inventory([whole])
    data = [file for file in files if _is_data(file, format_name)]
    if format_name:
        return Inventory([Found(file, format_name) for file in data])
    inventory = _sort_out(folder, data, options)
    if pages := [file for file in files if file.suffix in HTML_SUFFIXES]:
        # A table among many pages lists them, and a page among tables describes them.
        others = [each for each in inventory.found if each.file.suffix not in WARC_SUFFIXES]
        if len(pages) > sum(len(each.members) or 1 for each in others):
            inventory.found = [each for each in inventory.found if each not in others]
            inventory.passed_over += (each.file for each in others)
        inventory.found.insert(0, Found(folder, "html", pages))
    return inventory


def _own_files(folder: File) -> Iterator[File]:
    """With the contents of zips, and without what an export brings along, such as the documents sent in a chat."""
    files = folder.contents()
    incidental: set[Path] = set()
    for file in files:
        if file.path.name == "result.json":
            incidental.update(file.path.with_name(name) for name in _TELEGRAM_FOLDERS)
        elif POSTS_FILE.fullmatch(file.path.name) and file.path.parent.name == "data":
            incidental.update(file.path.parent.with_name(name) for name in _X_VIEWER)
    for chat in _chats([file for file in files if file.suffix == ".txt"]):
        incidental.update(chat.path.parent / name for name in attachment_names(chat))
    for file in files:
        if not incidental or incidental.isdisjoint((file.path, *file.path.parents)):
            yield from _own_files(file.unzipped()) if file.suffix == ".zip" else [file]


def _chats(texts: list[File]) -> list[File]:
    return [file for file, found in zip(texts, _formats_of_txt(texts), strict=True) if found == "whatsapp"]


def _formats_of_txt(files: list[File]) -> list[str]:
    """If a sample of many files is all plain texts, so are the rest."""

    def format_of(file: File) -> str:
        try:
            return format_of_txt(file)
        except ParakhError:
            return TEXTS  # so that it fails alone

    if len(files) > 2 * _SAMPLE and all(format_of(file) == TEXTS for file in files[:: len(files) // _SAMPLE]):
        return [TEXTS] * len(files)
    return list(map(format_of, files))


def _as_a_whole(folder: File, files: list[File], format_name: str | None) -> Found | None:
    if format_name == "hemt" or (not format_name and is_hemt(files)):
        return Found(folder, "hemt", files)
    if format_name in (None, "fakenewsnet") and any(file.path.name == NEWS_CONTENT for file in files):
        return Found(folder, "fakenewsnet", files)
    suffixes = {"html": HTML_SUFFIXES, TEXTS: (".txt",)}.get(format_name or "", ())
    members = [file for file in files if file.suffix in suffixes and (format_name == "html" or _is_data(file, None))]
    return Found(folder, format_name, members) if members else None


def _sort_out(folder: File, data: list[File], options: ImportOptions) -> Inventory:
    """Plain texts are read together, unless they are only notes beside the data."""
    txt = [] if options.columns.get("text") or not options.header else [f for f in data if f.suffix == ".txt"]
    texts = [file for file, found in zip(txt, _formats_of_txt(txt), strict=True) if found == TEXTS]
    paths = {file.path for file in texts}
    found = [Found(file) for file in data if file.path not in paths]
    labelled = folder_labels(folder.path, texts, options.labels)
    are_notes = bool(labelled) or len(texts) <= max(len(found), _SAMPLE * bool(found))
    notes = [file for file in texts if are_notes and file.path.parent not in labelled and _is_near_top(file, folder)]
    if members := [file for file in texts if file not in notes]:
        found.append(Found(folder, TEXTS, members))
    return Inventory(found, notes)


def _is_near_top(file: File, folder: File) -> bool:
    return len(file.path.relative_to(folder.path).parts) <= 2


def _is_data(file: File, format_name: str | None) -> bool:
    def matches(patterns: list[str]) -> bool:
        return any(fnmatch(file.path.name.lower(), pattern) for pattern in patterns)

    if format_name in (None, "x") and POSTS_FILE.fullmatch(file.path.name):
        return True
    if format_name in _PATTERNS:
        return matches(_PATTERNS[format_name]) and not matches(_NOT_DATA)
    layout = layouts().get(format_name or PLAIN)
    is_table = file.suffix in (*TABLE_SUFFIXES, *WARC_SUFFIXES)
    return layout is not None and is_table and matches(layout.files) and not matches(_NOT_DATA)


def _declared_files(folder: File) -> Iterator[Found]:
    """The files of a Hugging Face dataset's default config. Its other configs often repeat them."""
    files = folder.contents()
    # A zip of a dataset holds its folder.
    tops = {file.path.relative_to(folder.path).parts[0] for file in files}
    root = folder.path / tops.pop() if len(tops) == 1 else folder.path
    card = File(root / "README.md", "utf-8-sig", folder.limits, folder.archive)
    parts = card.whole_text().split("---", 2) if card.is_file() else []
    if len(parts) < 3 or parts[0].strip():
        return
    try:
        configs = (yaml.safe_load(parts[1].encode(errors="replace")) or {}).get("configs") or [{}]
        config = max(configs, key=lambda each: (bool(each.get("default")), each.get("config_name") == "default"))
        for listed in _as_list(config.get("data_files")):
            split, patterns = ("", listed) if isinstance(listed, str) else (listed["split"], listed["path"])
            patterns = [Path(config.get("data_dir", ""), pattern).as_posix() for pattern in _as_list(patterns)]
            for file in files:
                if any(fnmatch(file.path.relative_to(root).as_posix(), pattern) for pattern in patterns):
                    yield Found(file, split=cells.split(split))
    except yaml.YAMLError, AttributeError, KeyError, TypeError:
        raise ParakhError(f"The `configs` in {card.path} cannot be read. Name the data files themselves.") from None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
