"""The whole job on a fictional web that is served on loopback."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from parakh.api.modeling import train
from parakh.api.workspace import Workspace
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, SOURCES_FILE
from parakh.corpus.runner import Progress
from parakh.datasets_card.release import Release
from parakh.demo.archive import write_archive
from parakh.demo.web import serve_demo_web
from parakh.modeling.evaluation.evaluate import Evaluation
from parakh.status import Status

_MARK = "FICTION.txt"
_ARCHIVE = {"name": "tip-line", "share": "text", "licence": "CC0-1.0"}
# The small embedder is the one model that the demo downloads.
_WITHOUT_A_MODEL = ["lookalikes", "invisible", "misspellings"]
_SETTINGS = {
    "name": "demo",
    "models": "small",
    "skip": ["translate", "picture_fit"],
    "augment": {"training": _WITHOUT_A_MODEL, "adversarial": _WITHOUT_A_MODEL},
}


@dataclass
class Demo:
    status: Status
    release: Release
    evaluation: Evaluation
    """Of the linear detector, trained on `all`."""
    run: Path
    report: Path


def run_demo(folder: Path, progress: Progress) -> Demo:
    if (folder / _MARK).exists():
        _remove_earlier_demo(folder)
    elif folder.exists() and any(folder.iterdir()):
        raise ParakhError(f"{folder} is not empty, and the demo did not make it. Name another folder.")
    workspace = Workspace.init(folder, progress=progress)
    (folder / _MARK).write_text("`parakh demo` made this workspace. Every outlet, place and person in it is fiction.\n")
    (folder / ".gitignore").write_text("*\n")
    (folder / SETTINGS_FILE).write_text(tomli_w.dumps(_SETTINGS), encoding="utf-8")
    write_archive(archive := folder / "tip-line.csv")
    with serve_demo_web() as sources:
        (folder / SOURCES_FILE).write_text(f"{sources}\n[[source]]\n{tomli_w.dumps(_ARCHIVE)}", encoding="utf-8")
        workspace.crawl()
    workspace.import_files(archive, source=_ARCHIVE["name"])
    workspace.curate()
    release, run = workspace.release("1.0"), folder / "runs" / "linear"
    evaluation = train("linear", release.path, run).evaluate(release.path, abstain=False)
    return Demo(workspace.status(), release, evaluation, run, workspace.report())


def _remove_earlier_demo(folder: Path) -> None:
    """Unless someone has gone on to use it for data of their own."""
    workspace = Workspace(folder)
    served = {_ARCHIVE["name"], *(one.name for one in workspace.sources() if "//127.0.0.1:" in "".join(one.addresses))}
    if own := workspace.status().by_source.keys() - served:
        raise ParakhError(
            f"{folder} holds items from {', '.join(sorted(own))}, so it is left alone. Name another folder."
        )
    shutil.rmtree(folder)
