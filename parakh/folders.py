"""Makes workspace folders: a new one, or a copy of a live one."""

import shutil
from pathlib import Path

import regex

from parakh.annotation.studio.installation import DATABASE
from parakh.annotation.studio.server import OwnServer
from parakh.corpus.database import Database
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import LOCK_FILE, SETTINGS_FILE, SOURCES_FILE, STORE_FILE, Corpus
from parakh.corpus.staging import STAGING_SUFFIX, staged

_TEMPLATES = Path(__file__).parent / "templates"


def create(root: Path) -> None:
    for name in (SETTINGS_FILE, SOURCES_FILE):
        if (root / name).exists():
            raise ParakhError(f"{root} already has a {name}. Choose another folder.")
    root.mkdir(parents=True, exist_ok=True)
    name = "-".join(regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*", root.resolve().name))[:80] or "dataset"
    shutil.copyfile(_TEMPLATES / SOURCES_FILE, root / SOURCES_FILE)
    settings = (_TEMPLATES / SETTINGS_FILE).read_text(encoding="utf-8")
    (root / SETTINGS_FILE).write_text(settings.replace("NAME", name, 1), encoding="utf-8")
    Database(root / STORE_FILE).close()


def back_up(corpus: Corpus, destination: Path) -> None:
    if destination.is_relative_to(corpus.root):
        raise ParakhError(f"{destination} is inside the workspace. A backup belongs elsewhere.")
    if destination.exists() and not (destination.is_dir() and not any(destination.iterdir())):
        raise ParakhError(f"{destination} already exists. Name a new or empty folder.")
    with staged(destination) as copy:
        # The store first: files are written before it refers to them, so all that it names will be there.
        corpus.db.copy_to(copy / STORE_FILE)
        # The search index is made again from the store.
        live = (STORE_FILE, DATABASE, LOCK_FILE, "search.sqlite")
        passing = shutil.ignore_patterns(*(f"{name}*" for name in live), f"*{STAGING_SUFFIX}")
        shutil.copytree(corpus.root, copy, ignore=passing, dirs_exist_ok=True)
        OwnServer(corpus.root).copy_to(OwnServer(copy))
