"""The labelled sets under PARAKH_EVAL_DATA as releases, each made once with `import` and `release`.

python -m benchmarks.releases [NAME...]
"""

import csv
import json
import os
import random
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from parakh import Workspace
from parakh.corpus.models import cache_folder
from parakh.crawler.importing.files import File
from parakh.crawler.importing.tables import read_table

POSTS_A_PICTURE = 30
_HANDLE = re.compile("@([A-Za-z0-9_]+)")
# The official splits keep every row, however short and in whatever language.
_SETTINGS = (
    'languages = ["hi", "gu", "mr", "te", "en", "zh"]\n[clean]\nmin_short_words = 0\n[language]\nmin_confidence = 1\n'
)


def benchmark_folder() -> Path:
    """Where releases, runs and results are kept between benchmarks."""
    return cache_folder() / "benchmarks"


def release(name: str) -> Path:
    folder = benchmark_folder() / "releases" / name
    if not folder.is_dir():
        with TemporaryDirectory() as scratch:
            workspace = Workspace.init(Path(scratch, name))
            (settings := workspace.root / "parakh.toml").write_text(f'name = "{name}"\n{_SETTINGS}', encoding="utf-8")
            IMPORTS[name](workspace, Path(os.environ["PARAKH_EVAL_DATA"], "labelled"))
            # Published scores are for the texts as they were posted, so no handle becomes a pseudonym.
            handles = sorted({found for item in workspace.export() for found in _HANDLE.findall(item["text"] or "")})
            with settings.open("a", encoding="utf-8") as file:
                file.write(f"[release]\npublic_handles = {json.dumps(handles)}\n")
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(workspace.release("1").path, folder)
    return folder


def _hindi(workspace: Workspace, data: Path) -> None:
    """Fake against the rest, so a post that is hostile in another way counts as real."""
    files = data / "constraint2021-hindi"
    found = {row["labels set"] for path in files.iterdir() for _, row in read_table(path)}
    labels = {label: "fake" if "fake" in label else "real" for label in found}
    workspace.import_files(files, source="constraint", keep_splits=True, labels=labels, language="hi")


def _english(workspace: Workspace, data: Path) -> None:
    files = data / "constraint2021-english"
    workspace.import_files(files, source="constraint", keep_splits=True, format="constraint", language="en")


def _mediaeval(workspace: Workspace, data: Path) -> None:
    """The posts whose picture is at hand, split by picture. Capped, since one picture has hundreds of posts."""
    for part in (data / "mediaeval2016").iterdir():
        sample = Path(shutil.copytree(part, workspace.root / part.name, ignore=shutil.ignore_patterns("posts*")))
        with File(next(part.glob("posts*"))).text() as file:
            header, *lines = file.read().strip("\n").split("\n")
        column = next(at for at, name in enumerate(header.split("\t")) if name.startswith("image_id"))
        at_hand = {path.stem for path in (sample / "images").iterdir()}
        by_picture = defaultdict(list)
        for line, cells in zip(lines, csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE), strict=True):
            if (picture := cells[column].split(",")[0].strip()) in at_hand:
                by_picture[picture].append(line)
        chance = random.Random(42)
        kept = [
            line for posts in by_picture.values() for line in chance.sample(posts, min(len(posts), POSTS_A_PICTURE))
        ]
        (sample / "posts.txt").write_text("\n".join([header, *kept]), encoding="utf-8")
        workspace.import_files(sample, source="mediaeval", format="mediaeval", language="en")


def _verite(workspace: Workspace, data: Path) -> None:
    workspace.import_files(data / "verite", source="verite", format="verite")


def _fakeddit(workspace: Workspace, data: Path) -> None:
    files = data / "fakeddit-sample"
    workspace.import_files(files, source="fakeddit", keep_splits=True, format="fakeddit", language="en")


def _weibo(workspace: Workspace, data: Path) -> None:
    workspace.import_files(data / "weibo", source="weibo", keep_splits=True, format="weibo", language="zh")


IMPORTS: dict[str, Callable[[Workspace, Path], None]] = {
    "constraint-hindi": _hindi,
    "constraint-english": _english,
    "mediaeval": _mediaeval,
    "verite": _verite,
    "fakeddit": _fakeddit,
    "weibo": _weibo,
}

if __name__ == "__main__":
    for asked in sys.argv[1:] or IMPORTS:
        print(release(asked))
