"""Whether the rewordings and translations of one story share a group, and how large the groups grow.

python -m benchmarks.stories EVAL_DATA [--preset small] [--words] [--alone]

The pairs lie among 6,000 fact-checked claims and 13,500 headlines, unless --alone is given. The even-numbered pairs
served development, and the odd-numbered ones are held out.
"""

import argparse
import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.evidence import checkthat
from benchmarks.language import json_lines
from parakh import Workspace
from parakh.corpus.folder import Corpus

_HEADLINES_A_LANGUAGE = 2_700
_NTREX_SENTENCES = 500


class Text(NamedTuple):
    dataset: str
    story: int
    kind: str
    text: str


def _table(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def pairs(data: Path) -> Iterator[Text]:
    for number, row in enumerate(_table(data / "paraphrases/mahaparaphrase_val.csv.gz")):
        if row["Label"] == "P":
            yield from (Text("MahaParaphrase", number, "post", row[name]) for name in ("Sentence1", "Sentence2"))
    for number, row in enumerate(json_lines(data / "parallel/ntrex128.jsonl.gz")[:_NTREX_SENTENCES]):
        yield from (Text("NTREX", number, "post", row[language]) for language in ("en", "hi", "gu", "mr", "te"))
    for number, row in enumerate(checkthat(data)):
        yield from (Text("CheckThat", number, kind, row[kind]) for kind in ("post", "claim"))


def others(data: Path) -> Iterator[Text]:
    tables = sorted((data / "labelled/factcheck-claims-gu-mr-hi").iterdir())
    for claim in dict.fromkeys(row["claim_text"] for path in tables for row in _table(path)):
        yield Text("claims", -1, "claim", claim)
    for path in sorted(data.glob("labelled/l3cube-indicnews/*[Ss][Hh][Cc]*")):
        headlines = sorted({row.get("text") or row.get("Text") or "" for row in _table(path)})
        for headline in Random(0).sample(headlines, min(_HEADLINES_A_LANGUAGE, len(headlines))):
            yield Text("headlines", -1, "post", headline)


def grouped(texts: list[Text], preset: str, by_meaning: bool) -> list[dict[str, Any]]:
    with TemporaryDirectory() as folder:
        workspace = Workspace.init(folder)
        Path(folder, "parakh.toml").write_text(f'models = "{preset}"\n')
        records = ({"kind": one.kind, "text": one.text} for one in texts)
        Corpus(Path(folder)).store.add("texts", {str(number): record for number, record in enumerate(records)})
        workspace.curate(only=["evidence" if by_meaning else "split"])
        return list(workspace.export())


def report(texts: list[Text], rows: list[dict[str, Any]]) -> None:
    stories = defaultdict(list)
    for text, row in zip(texts, rows, strict=True):
        if text.story >= 0:
            stories[text.dataset, ("development", "held out")[text.story % 2], text.story].append(row["group"])
    shared = defaultdict(list)
    for (dataset, part, _), groups in stories.items():
        shared[dataset, part] += [one == other for one, other in combinations(groups, 2)]
    for (dataset, part), found in sorted(shared.items()):
        print(f"{dataset}, {part}: {sum(found) / len(found):.1%} of {len(found):,} pairs share a group")
    kept = [row for row in rows if row["status"] == "kept"]
    for group, size in Counter(row["group"] for row in kept).most_common(3):
        examples = [row["text"][:60] for row in kept if row["group"] == group][:: size // 3 + 1]
        print(f"a group of {size} ({size / len(kept):.2%} of {len(kept):,} rows): {examples}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--words", action="store_true", help="use no model")
    parser.add_argument("--alone", action="store_true", help="give each dataset a workspace of its own")
    arguments = parser.parse_args()
    texts = list(pairs(arguments.data))
    datasets = dict.fromkeys(text.dataset for text in texts)
    alone = ([text for text in texts if text.dataset == name] for name in datasets)
    for some in alone if arguments.alone else [[*texts, *others(arguments.data)]]:
        report(some, grouped(some, arguments.preset, not arguments.words))


if __name__ == "__main__":
    main()
