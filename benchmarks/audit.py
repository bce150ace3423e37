"""Whether the audit finds the known traps of public datasets, and nothing once their labels are shuffled.

python -m benchmarks.audit
"""

import csv
import os
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Runner
from parakh.crawler.importing.files import File
from parakh.datasets_card.audit.auditor import Auditor
from parakh.datasets_card.contents import Contents

SHUFFLES = 5


def _verinews(workspace: Workspace, data: Path) -> None:
    for name, label in (("FakeNews.csv", "fake"), ("TrueNews.csv", "real")):
        workspace.import_files(
            data / "hindi-headlines-verinews" / name, source="verinews", text="short_description", label_all=label
        )


def _randomly_split_mediaeval(workspace: Workspace, data: Path) -> None:
    folder, random = data / "mediaeval2016/testset", Random(42)
    with File(next(folder.glob("posts*"))).text() as file:
        posts = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    with (table := workspace.root / "random.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label", "image", "split"])
        for post in posts:
            if (picture := folder / "images" / f"{post['image_id']}.jpg").exists():
                (workspace.root / picture.name).write_bytes(picture.read_bytes())
                writer.writerow(
                    [post["post_text"], post["label"], picture.name, random.choice(("train", "train", "test"))]
                )
    workspace.import_files(table, source="mediaeval", keep_splits=True)


def _plain(name: str, **options: str) -> Callable[[Workspace, Path], object]:
    return lambda workspace, data: workspace.import_files(data / name, source="set", **options)


TRAPS: dict[str, tuple[Callable[[Workspace, Path], object], dict[str, str]]] = {
    "verinews": (_verinews, {"words": "नहीं", "duplicates": ""}),
    "weibo": (_plain("weibo", format="weibo", language="zh"), {"missing": "social.followers"}),
    "fakeddit": (_plain("fakeddit-sample/multimodal_train.tsv.gz", format="fakeddit"), {"missing": "upvote_ratio"}),
    "constraint-hindi": (_plain("constraint2021-hindi", format="constraint"), {"urls": "link"}),
    "derived": (_plain("derived-claims-vs-headlines"), {"punctuation": "full stop"}),
    "mediaeval": (_randomly_split_mediaeval, {"picture_crossing": "", "story_crossing": ""}),
}
"""How each set is imported, and the checks that should fire, each with something that its message should name."""


def imported(name: str, data: Path, folder: Path) -> Workspace:
    workspace = Workspace.init(folder / name)
    (workspace.root / "parakh.toml").write_text(
        'languages = ["hi", "gu", "mr", "te", "en", "zh"]\n[claims]\nhold_back = false\n'
    )
    TRAPS[name][0](workspace, data / "labelled")
    return workspace


def shortcuts_when_shuffled(workspace: Workspace, shuffles: int) -> list[str]:
    with Runner(Corpus(workspace.root)) as runner:
        rows = [placed.row for placed in Contents(runner).rows() if placed.config == "all"]
    found = []
    for seed in range(shuffles):
        auditor = Auditor()
        for row, other in zip(rows, Random(seed).sample(rows, len(rows)), strict=True):
            auditor.add(row | {"label": other["label"]}, quotable=True)
        audit = auditor.result([])
        checks = {shortcut.check for shortcut in audit.shortcuts}
        found += [finding.message for finding in audit.findings if finding.check in checks]
    return found


def main() -> None:
    with TemporaryDirectory() as scratch:
        for name, (_, traps) in TRAPS.items():
            workspace = imported(name, Path(os.environ["PARAKH_EVAL_DATA"]), Path(scratch))
            workspace.curate(only=["split"])
            started = time.process_time()
            audit = workspace.audit()
            print(f"\n{name}: {audit.rows:,} rows in {time.process_time() - started:.1f} s of CPU time")
            for finding in audit.findings:
                print("  *" if finding.check in traps else "   ", finding.severity, finding.message)
            false = shortcuts_when_shuffled(workspace, SHUFFLES)
            print(f"  {len(false)} shortcuts in {SHUFFLES} shuffles", *false, flush=True)


if __name__ == "__main__":
    main()
