"""Speed and memory of `parakh import` on a large table of short rows, in each format, or on saved pages.

python -m benchmarks.importing [ROWS] [SUFFIX...]
PARAKH_EVAL_DATA=FOLDER python -m benchmarks.importing 1050 html
"""

import csv
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import PEERS, cost, parakh
from parakh import Workspace

COLUMNS = ("id", "text", "label", "language")
WORDS = ("सरकार", "किसानों", "बिजली", "मुफ़्त", "योजना", "वायरल", "वीडियो", "चुनाव", "मंत्री", "घोषणा", "गाँव", "बारिश")


def rows(count: int) -> Iterator[dict[str, object]]:
    generator = random.Random(1)
    for number in range(count):
        text = " ".join(generator.choices(WORDS, k=12))
        yield dict(zip(COLUMNS, (number, text, generator.choice(("fake", "real")), "hi"), strict=True))


def write(path: Path, table: Iterator[dict[str, object]]) -> None:
    if path.suffix == ".parquet":
        import pyarrow as pa
        from pyarrow import parquet

        batch = pa.Table.from_pylist(list(islice(table, 20_000)))
        with parquet.ParquetWriter(path, batch.schema) as writer:
            while batch:
                writer.write_table(batch)
                batch = pa.Table.from_pylist(list(islice(table, 20_000)))
    elif path.suffix == ".xlsx":
        from openpyxl import Workbook

        sheet = (book := Workbook(write_only=True)).create_sheet()
        sheet.append(COLUMNS)
        for row in table:
            sheet.append(list(row.values()))
        book.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            if path.suffix == ".jsonl":
                file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n" for row in table)
            else:
                csv.writer(file).writerow(COLUMNS)
                csv.DictWriter(file, COLUMNS).writerows(table)


def measure(*arguments: object) -> tuple[dict[str, int], float, float]:
    """A command's report, its CPU seconds with start-up, and its peak memory in MB."""
    process = subprocess.Popen([sys.executable, "-m", "parakh", *map(str, arguments)], stdout=subprocess.PIPE)
    _, _, usage = os.wait4(process.pid, 0)
    assert process.stdout
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return json.load(process.stdout), usage.ru_utime + usage.ru_stime, peak


def report_table(count: int, suffix: str, folder: Path) -> None:
    write(table := folder / f"table.{suffix}", rows(count))
    for attempt in ("first", "again"):
        report, seconds, peak = measure("-C", folder / "w", "import", table, "--source", "big", "--json")
        speed = report["rows"] / seconds
        print(f"{suffix}, {attempt}: {report['added']:,} added, {speed:,.0f} rows a CPU second, {peak:.0f} MB")


def report_pages(count: int, folder: Path) -> None:
    """Real pages, repeated. A comment makes each copy an item of its own."""
    from benchmarks.extraction import load_all_pages

    (saved := folder / "saved").mkdir()
    for number, page in enumerate(islice(cycle(load_all_pages()), count)):
        (saved / f"{number}.html").write_text(f"{page.html}<!-- {number} -->", encoding="utf-8")
    own = cost(parakh(folder / "w", "import", saved, "--source", "saved"))
    texts = sum(bool(row["text"]) for row in Workspace(folder / "w").export() if row["kind"] != "claim")
    print(f"{count} pages\n{'Parakh':14}{own}, {texts} texts", flush=True)
    theirs = cost([sys.executable, str(PEERS / "trafilatura_pages.py"), str(saved), str(out := folder / "peer")])
    texts = sum(bool(json.loads(line).get("text")) for line in out.read_bytes().splitlines())
    print(f"{'trafilatura':14}{theirs}, {texts} texts: {theirs.cpu / own.cpu:.2f}x by CPU")


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    for suffix in sys.argv[2:] or ["csv"]:
        with TemporaryDirectory() as folder:
            Workspace.init(Path(folder, "w"))
            if suffix == "html":
                report_pages(count, Path(folder))
            else:
                report_table(count, suffix, Path(folder))


if __name__ == "__main__":
    main()
