"""A run's folder. The plan is written first and the record last, so a folder with no record is unfinished."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from parakh.corpus.datafiles import Strict
from parakh.corpus.errors import ParakhError
from parakh.corpus.steps import digest
from parakh.modeling.base.calibration import Calibration
from parakh.modeling.base.metrics import Estimate
from parakh.modeling.base.model import Epoch, MemberScore
from parakh.modeling.inputs.dataset import Shortcut
from parakh.modeling.inputs.view import View

PLAN, RECORD, PROFILE, CARD = "settings.json", "run.json", "profile.json", "README.md"
WEIGHTS, BASELINE, CHECKPOINT = "model.safetensors", "baseline.safetensors", "checkpoint.safetensors"
SEEN, SCOPE = "seen.json", "scope.json"


class Plan(Strict):
    model: str
    settings: dict[str, Any]
    view: View
    fingerprint: str
    """Of the rows that training reads."""
    estimator: str | None = None
    """A digest of the user's estimator, in a run that holds a pickle."""


class Record(Strict):
    model: str
    dataset: str
    fingerprint: str
    rows: dict[str, int]
    notes: list[str]
    """What training did about the audit's findings and about missing rows."""
    curves: list[Epoch]
    calibration: Calibration
    baseline_calibration: Calibration
    validation: dict[str, Estimate]
    baseline_validation: dict[str, Estimate]
    shortcut: Shortcut | None
    judges_alignment: bool
    cpu_seconds: float
    leaderboard: list[MemberScore] = []
    fair_validation: dict[str, Estimate] = {}
    baseline_fair_validation: dict[str, Estimate] = {}
    abstains: bool = False
    """Whether it has a scope. A run that 0.1.0 stored has none, and scores every text."""


class TrainingIndex(Strict):
    """What a later evaluation needs to tell new rows from old."""

    sources: list[str]
    texts: list[str]
    """A digest of each training text."""


def text_key(text: str) -> str:
    return digest(text).hex()[:12]


@contextmanager
def claimed(folder: Path, plan: Plan) -> Iterator[None]:
    """Hold a folder that is empty, or was begun with the same plan. Nothing else is ever written over."""
    if folder.exists() and not (folder / PLAN).exists() and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise ParakhError(f"{folder} is not empty, and is not a run. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", blocking=False).acquire()
    except Timeout:
        raise ParakhError(f"Another process is training in {folder}.") from None
    with lock:
        if any((folder / name).exists() for name in (CHECKPOINT, RECORD)):
            _require_same(folder, read(folder / PLAN, Plan), plan)
        else:
            write(folder / PLAN, plan)
        yield


def write(path: Path, value: BaseModel) -> None:
    partial = path.with_name(f".{path.name}")
    partial.write_text(value.model_dump_json(indent=2), encoding="utf-8")
    partial.replace(path)


def read[Stored: BaseModel](path: Path, kind: type[Stored]) -> Stored:
    try:
        return kind.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError, NotADirectoryError:
        if path.name == RECORD and path.with_name(PLAN).exists():
            raise ParakhError(f"{path.parent} is unfinished. Repeat its `parakh train` command to go on.") from None
        raise ParakhError(f"{path.parent} is not a run: it has no {path.name}. `parakh train` makes one.") from None
    except ValidationError, UnicodeError:
        raise ParakhError(f"{path} is damaged, or is not a run's.") from None


def _require_same(folder: Path, old: Plan, new: Plan) -> None:
    if old == new:
        return
    changed = [key for key in old.settings | new.settings if old.settings.get(key) != new.settings.get(key)]
    same_model = (old.model, old.estimator) == (new.model, new.estimator)
    how = "another model" if not same_model else f"another `{changed[0]}`" if changed else "other data"
    raise ParakhError(f"{folder} holds a run with {how}. Name a new folder, or delete this one.")
