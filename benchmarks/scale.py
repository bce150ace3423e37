"""Every step that needs no neural model, and then a release, on a corpus of any size.

    python -m benchmarks.scale CORPUS.jsonl

Each row has `text` and `story`. Three rows in ten are given a picture. The last 1% arrive after the rest.
"""

import json
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.processes import cost, parakh
from parakh import Workspace

STEPS = ("clean", "language", "images", "dedup", "stories", "split")


def write_tables(corpus: Path, folder: Path) -> tuple[Path, Path]:
    """The first 99% and the last 1%, with labels and pictures."""
    with corpus.open("rb") as lines:
        count = sum(1 for _ in lines)
    paths = folder / "first.jsonl", folder / "later.jsonl"
    (folder / "pictures").mkdir()
    with corpus.open("rb") as lines:
        numbered = enumerate(map(json.loads, lines))
        for path, size in zip(paths, (count - count // 100, None), strict=True):
            with path.open("w", encoding="utf-8") as table:
                for number, row in islice(numbered, size):
                    record = {"id": number, "text": row["text"], "label": ("fake", "real")[row["story"] % 2]}
                    if row["story"] % 10 < 3:
                        record["image"] = _picture(folder, row["story"])
                    print(json.dumps(record, ensure_ascii=False), file=table)
    return paths


def _picture(folder: Path, story: int) -> str:
    if not (path := folder / f"pictures/{story}.jpg").exists():
        blocks = np.random.default_rng(story).integers(0, 256, (12, 16, 3), np.uint8)
        Image.fromarray(blocks).resize((256, 192), Image.Resampling.BILINEAR).save(path)
    return f"pictures/{path.name}"


def main(corpus: Path) -> None:
    with TemporaryDirectory() as scratch:
        first, later = write_tables(corpus, Path(scratch))
        root = Workspace.init(Path(scratch, "scale")).root
        (root / "parakh.toml").write_text("workers = 1\n")

        def timed(name: str, *arguments: object) -> float:
            print(f"{name:28}{(spent := cost(parakh(root, *arguments)))}", flush=True)
            return spent.cpu

        importing = timed("import", "import", first, "--source", "news", "--kind", "article")
        curating = sum(timed(step, "curate", "--only", step) for step in STEPS)
        releasing = timed("release", "release", "1")
        idle = timed("curate, nothing new", "curate", "--only", "split")
        timed("status", "status")
        timed("import 1% more", "import", later, "--source", "news", "--kind", "article")
        more = timed("curate 1% more", "curate", "--only", "split")
        print(f"{Workspace(root).status().total.items:,} items in {importing + curating + releasing:.0f} s of CPU")
        print(f"Of the first `curate`, nothing new costs {idle / curating:.1%}, and 1% more {more / curating:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
