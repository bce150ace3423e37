"""The whole job on a fictional web that is served on loopback."""

import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from parakh.api.modeling import train
from parakh.api.workspace import Run, Workspace
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, SOURCES_FILE
from parakh.corpus.runner import Progress
from parakh.demo.highlights import highlights
from parakh.demo.web import serve_demo_web
from parakh.status import Status

_MARK = "FICTION.txt"


@dataclass
class Demo:
    run: Run
    status: Status
    remarks: list[str]


def run_demo(folder: Path, progress: Progress) -> Demo:
    if (folder / _MARK).exists():
        _remove_earlier_demo(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise ParakhError(f"{folder} is not empty, and the demo did not make it. Name another folder.")
    workspace = Workspace.init(folder, progress=progress)
    (folder / _MARK).write_text("`parakh demo` made this workspace. Every outlet, place and person in it is fiction.\n")
    (folder / ".gitignore").write_text("*\n")
    settings = folder / SETTINGS_FILE
    settings.write_text(f'models = "small"\n{settings.read_text(encoding="utf-8")}', encoding="utf-8")
    with serve_demo_web() as sources:
        (folder / SOURCES_FILE).write_text(sources, encoding="utf-8")
        run = workspace.run("1.0")
    remarks = [
        *highlights(list(workspace.export())),
        _load(run.release.path),
        _detect(run.release.path, folder / "runs" / "linear"),
        f"Open {workspace.report()}, or look around with `parakh -C {folder} export` and `show ID`.",
    ]
    return Demo(run, workspace.status(), remarks)


def _remove_earlier_demo(folder: Path) -> None:
    """Unless someone has gone on to use it for data of their own."""
    workspace = Workspace(folder)
    served = {source.name for source in workspace.sources() if all("//127.0.0.1:" in a for a in source.addresses)}
    if own := workspace.status().by_source.keys() - served:
        raise ParakhError(
            f"{folder} holds items from {', '.join(sorted(own))}, so it is left alone. Name another folder."
        )
    shutil.rmtree(folder)


def _load(release: Path) -> str:
    call = f"datasets.load_dataset({str(release)!r})"
    if not find_spec("datasets"):
        return f"After `pip install datasets`, load the release with {call}"
    import datasets

    datasets.disable_progress_bars()
    # A cache of its own: the shared one would answer with an earlier demo's rows.
    with TemporaryDirectory() as cache:
        loaded = datasets.load_dataset(str(release), cache_dir=cache)
        return f"{call} gives {', '.join(f'{rows.num_rows} {split}' for split, rows in loaded.items())} rows."


def _detect(release: Path, run: Path) -> str:
    scores = train("linear", release, run).evaluate(release)
    return (
        f"The detector in {run} has a macro-F1 of {scores.macro_f1:.2f} on the {scores.rows} test rows, "
        "which are too few to mean anything."
    )
