"""The CPU time of each command that needs no network or model, and of its Python method, on real claims and headlines.

python -m benchmarks.commands EVAL_DATA [ROWS ...]

The two work on twin workspaces. The methods run in one process, after a small job has made their imports.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.processes import cost
from benchmarks.processes import parakh as command
from benchmarks.stories import Text, others
from parakh import Workspace, load_detector, train

_CLAIM = "कल से सभी बैंक दस दिन बंद रहेंगे"

Job = tuple[str, list[object], Callable[[], object]]
"""A name, a command's arguments, and the same work in Python."""


def write_table(path: Path, texts: list[Text]) -> Path:
    rows = ({"text": one.text, "label": "fake" if one.kind == "claim" else "real"} for one in texts)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def jobs(by_command: Workspace, ws: Workspace, first: Path, more: Path) -> Iterator[Job]:
    there, here = by_command.root, ws.root
    curating = ["curate", "--only", "split"], partial(ws.curate, only=["split"])
    yield "`import`", ["import", first, "--source", "a"], lambda: ws.import_files(first, source="a")
    yield "`curate --only split`", *curating
    yield "The same, with nothing new", *curating
    yield "`status`", ["status"], ws.status
    yield "`find`", ["find", "modi"], lambda: ws.find("modi")[:20]
    yield "`find --suspect`", ["find", "--suspect"], lambda: ws.find(suspect=True)[:20]
    ids = ws.find(status="kept", label="real").ids[:100]
    yield "`show`", ["show", ids[0]], lambda: ws.show(ids[0])
    yield "`export`", ["export"], lambda: list(ws.export())
    dropping = partial(ws.override_many, ids, drop=True, reason="Adverts")
    yield "`override` of 100 items", ["override", *ids, "--drop", "--reason", "Adverts"], dropping
    yield "`undo`", ["undo"], ws.undo
    yield "`release`, with the first audit", ["release", "1"], lambda: ws.release("1")
    yield "`audit` again", ["audit"], ws.audit
    yield "`report`", ["report"], ws.report
    yield "`import` of 1% more", ["import", more, "--source", "b"], lambda: ws.import_files(more, source="b")
    yield "`curate --only split` after that", *curating
    yield "`release` after that", ["release", "2"], lambda: ws.release("2")
    new = here / "releases/news-2"
    yield "`diff`", ["diff", "1", "2"], lambda: ws.diff("1", "2")
    yield "`backup`", ["backup", there.with_name("copy")], lambda: ws.backup(here.with_name("copy"))
    run = there / "run"
    yield "`train linear`", ["train", "linear", new, "--out", run], lambda: train("linear", new, here / "run")
    yield "`evaluate`", ["evaluate", run, new], lambda: load_detector(run).evaluate(new)
    yield "`predict` of one text", ["predict", run, "--text", _CLAIM], lambda: load_detector(run).predict(_CLAIM)
    yield "`explain` of one text", ["explain", run, "--text", _CLAIM], lambda: load_detector(run).explain(_CLAIM)


def timed(texts: list[Text], size: int, with_commands: bool = True) -> dict[str, tuple[float, float]]:
    found = {}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        twins = [Workspace.init(folder / name / "news") for name in ("command", "python")]
        for twin in twins:
            (twin.root / "parakh.toml").write_text('name = "news"\nworkers = 1\n')
        tables = (
            write_table(folder / "a.jsonl", texts[:size]),
            write_table(folder / "b.jsonl", texts[size:][: size // 100]),
        )
        for name, arguments, method in jobs(*twins, *tables):
            needed = with_commands or arguments[0] == "train"
            by_command = cost(command(twins[0].root, *arguments)).cpu if needed else 0
            started = time.process_time()
            method()
            found[name] = by_command, time.process_time() - started
    return found


def main(data: Path, sizes: list[int]) -> None:
    texts = list(others(data))
    Random(7).shuffle(texts)
    timed(texts[::-1], 300, with_commands=False)
    columns = [timed(texts, size) for size in sizes]
    print("| CPU seconds |", *(f"Command, {size:,} rows | Python |" for size in sizes))
    for name in columns[0]:
        print(f"| {name} |", *(f"{seconds:.2f} |" for column in columns for seconds in column[name]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])) or [1000, 19_000])
