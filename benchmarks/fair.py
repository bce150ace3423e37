"""How well a probe that Parakh does not use tells the classes apart by style, on `all` and on `fair`.

python -m benchmarks.fair EVAL_DATA [NAME...] [--meaning]

The probe is gradient boosting on length, on the counts of punctuation marks, Latin letters and digits, and on the
presence of the 100 commonest words. Its figure is the balanced accuracy in five folds.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from parakh import Workspace
from parakh.corpus.releases import data_files
from parakh.corpus.text import fold, words

_MARKS = ".,:;?!'\"-|।…()#@%"
_LEAST_OF_A_CLASS = 100


def _derived(workspace: Workspace, data: Path) -> None:
    workspace.import_files(data / "derived-claims-vs-headlines", source="derived")


def _constraint(language: str) -> Callable[[Workspace, Path], object]:
    return lambda workspace, data: workspace.import_files(data / f"constraint2021-{language}", source="constraint")


SETS: dict[str, Callable[[Workspace, Path], object]] = {
    "derived": _derived,
    "constraint-hindi": _constraint("hindi"),
    "constraint-english": _constraint("english"),
    "malayalam": lambda workspace, data: workspace.import_files(
        *data.glob("malayalam-dravidianlangtech/Task-1*"), source="malayalam", language="ml"
    ),
    "urdu": lambda workspace, data: workspace.import_files(*data.glob("urdu-bend-the-truth/*.zip"), source="urdu"),
    "fakeddit": lambda workspace, data: workspace.import_files(data / "fakeddit-sample", source="fakeddit"),
    "weibo": lambda workspace, data: workspace.import_files(data / "weibo", source="weibo"),
}


class Result(NamedTuple):
    language: str
    probe_on_all: float
    probe_on_fair: float
    pairs: int
    kept: float
    """The share of the scarcer class."""
    audit_on_all: float | None
    audit_on_fair: float | None


def probe(rows: list[dict[str, Any]]) -> float:
    texts = [row["text"] for row in rows]
    spelt = [set(words(fold(text))) for text in texts]
    common = [word for word, _ in Counter(word for some in spelt for word in sorted(some)).most_common(100)]
    features = [
        [len(text), *map(text.count, _MARKS), *(len(re.findall(kind, text)) for kind in ("[A-Za-z]", r"\d"))]
        + [word in some for word in common]
        for text, some in zip(texts, spelt, strict=True)
    ]
    folds, model = (
        StratifiedKFold(5, shuffle=True, random_state=0),
        HistGradientBoostingClassifier(class_weight="balanced"),
    )
    labels = [row["label"] for row in rows]
    return round(float(cross_val_score(model, features, labels, cv=folds, scoring="balanced_accuracy").mean()), 3)


def measured(name: str, data: Path, folder: Path, with_meaning: bool) -> Iterator[Result]:
    workspace = Workspace.init(folder / name)
    (workspace.root / "parakh.toml").write_text('languages = ["hi", "gu", "mr", "te", "en", "ml", "ur", "zh"]\n')
    SETS[name](workspace, data / "labelled")
    if with_meaning:
        workspace.curate(only=["evidence"])
    release = workspace.release("1")
    files = data_files(release.path)
    everything, fair = (
        [row for paths in files.get(config, {}).values() for path in paths for row in _rows(path)]
        for config in ("all", "fair")
    )
    for language in sorted({row["language"] for row in everything}):
        own, paired = ([row for row in rows if row["language"] == language] for rows in (everything, fair))
        scarcer = min(sum(row["label"] == label for row in own) for label in (0, 1))
        if scarcer >= _LEAST_OF_A_CLASS:
            audited = (
                next((one.by_language.get(language) for one in audit.shortcuts if one.check == "style"), None)
                for audit in (release.audit, release.audit.fair or release.audit.model_copy(update={"shortcuts": []}))
            )
            on_fair = probe(paired) if len(paired) >= 20 else float("nan")
            yield Result(language, probe(own), on_fair, len(paired) // 2, round(len(paired) / 2 / scarcer, 3), *audited)


def _rows(path: Path) -> list[dict[str, Any]]:
    return list(pq.read_table(path, columns=["text", "label", "language"]).to_pylist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--meaning", action="store_true", help="embed the texts, and match on topic too")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in arguments.names or SETS:
            for result in measured(name, arguments.data, Path(scratch), arguments.meaning):
                print(name, result, flush=True)


if __name__ == "__main__":
    main()
