"""Speed and memory of `parakh import` on a large table of short rows, in each format.

python -m benchmarks.importing [ROWS] [SUFFIX...]
"""

import csv
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

COLUMNS = ("id", "text", "label", "language")
WORDS = ("सरकार", "किसानों", "बिजली", "मुफ़्त", "योजना", "वायरल", "वीडियो", "चुनाव", "मंत्री", "घोषणा", "गाँव", "बारिश")


def rows(count: int) -> Iterator[dict[str, object]]:
    chance = random.Random(1)
    for number in range(count):
        text = " ".join(chance.choices(WORDS, k=12))
        yield dict(zip(COLUMNS, (number, text, chance.choice(("fake", "real")), "hi"), strict=True))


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


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    for suffix in sys.argv[2:] or ["csv"]:
        with TemporaryDirectory() as folder:
            write(table := Path(folder, f"table.{suffix}"), rows(count))
            subprocess.run([sys.executable, "-m", "parakh", "init", f"{folder}/w"], check=True, capture_output=True)
            for attempt in ("first", "again"):
                report, seconds, peak = measure("-C", f"{folder}/w", "import", table, "--source", "big", "--json")
                speed = report["rows"] / seconds
                print(f"{suffix}, {attempt}: {report['added']:,} added, {speed:,.0f} rows a CPU second, {peak:.0f} MB")


if __name__ == "__main__":
    main()
