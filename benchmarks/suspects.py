"""How well `find --suspect` ranks labels that were flipped on purpose.

    python -m benchmarks.suspects EVAL_DATA [--cleanlab PYTHON] [--develop]

The method was chosen with --develop, which uses the sets' other splits and other flips. PYTHON has cleanlab installed.
"""

import argparse
import json
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.processes import PEERS, parakh
from parakh import Workspace
from parakh.crawler.importing.tables import read_table

FLIPPED = 0.05
SETS: dict[str, tuple[str, str, tuple[str, ...], str, Callable[[dict[str, str]], bool]]] = {
    "en": (
        "constraint2021-english",
        "Constraint_Train.csv.gz",
        ("Constraint_Val.csv", "english_test_with_labels.csv"),
        "tweet",
        lambda row: row["label"] == "fake",
    ),
    "hi": (
        "constraint2021-hindi",
        "train.csv.gz",
        ("valid.csv", "test.csv"),
        "post",
        lambda row: "fake" in row["labels set"],
    ),
    "ml": (
        "malayalam-dravidianlangtech",
        "Task-1_trainset.csv.gz",
        ("Task-1_devset.csv.gz",),
        "text",
        lambda row: row["label"] == "Fake",
    ),
}


def labelled(data: Path, language: str, develop: bool) -> Iterator[tuple[str, bool]]:
    folder, reported, others, column, is_fake = SETS[language]
    for name in others if develop else [reported]:
        yield from ((row[column], is_fake(row)) for _, row in read_table(data / "labelled" / folder / name))


def trial(texts: list[tuple[str, bool]], language: str, seed: int, cleanlab: str | None) -> Iterator[tuple[str, float]]:
    """A flipped row that the workspace drops, or does not list, counts as missed."""
    flipped = set(Random(seed).sample(range(len(texts)), round(FLIPPED * len(texts))))
    rows = (
        {"id": str(n), "text": text, "label": ("real", "fake")[is_fake != (n in flipped)]}
        for n, (text, is_fake) in enumerate(texts)
    )
    with TemporaryDirectory() as scratch:
        (table := Path(scratch, "rows.jsonl")).write_text("\n".join(map(json.dumps, rows)))
        workspace = Workspace.init(Path(scratch, "flipped"))
        (workspace.root / "parakh.toml").write_text(f"languages = {json.dumps([*{language, 'en'}])}\nworkers = 1\n")
        workspace.import_files(table, source="posts", language=language)
        workspace.curate(only=["split"])
        listed = subprocess.check_output(parakh(workspace.root, "find", "--suspect", "--json")).splitlines()
        scores = {"Parakh": {json.loads(line)["external_id"]: len(listed) - place for place, line in enumerate(listed)}}
        if cleanlab:
            subprocess.run([cleanlab, PEERS / "cleanlab_labels.py", table, out := Path(scratch, "out")], check=True)
            scores["cleanlab"] = json.loads(out.read_text())
        kept = [int(row["external_id"]) for row in workspace.find(status="kept")]
    for tool, by_id in scores.items():
        for name, numbers in (("all rows", range(len(texts))), ("kept rows", kept)):
            ranks = [by_id.get(str(number), 0) for number in numbers]
            yield f"{tool}, {name}", average_precision_score([number in flipped for number in numbers], ranks)
    yield "share listed", len(listed) / len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cleanlab", metavar="PYTHON")
    parser.add_argument("--develop", action="store_true")
    asked = parser.parse_args()
    for language in SETS:
        texts, found = list(labelled(asked.data, language, asked.develop)), defaultdict(list)
        for seed in range(100, 103) if asked.develop else range(1, 6):
            for name, figure in trial(texts, language, seed, asked.cleanlab):
                found[name].append(figure)
        print(f"{language}: average precision on {len(texts):,} rows")
        for name, figures in found.items():
            print(f"  {name:24}{np.mean(figures):.3f} ({min(figures):.3f} to {max(figures):.3f})", flush=True)


if __name__ == "__main__":
    main()
