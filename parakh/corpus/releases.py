"""A released dataset as its readers see it: the folder, the manifest and the files of each config."""

import re
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from parakh.corpus.errors import ParakhError

CARD_FILE = "README.md"
MANIFEST_FILE = "manifest.json"
FORMAT = 1

_HUB_NAME = re.compile(r"([A-Za-z0-9][\w.-]*/[\w.-]+)(?:@(\S+))?")
_FRONT_MATTER = re.compile(r"---\n(.*?)\n---", re.DOTALL)


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Finding(_Part):
    check: str
    severity: Literal["note", "serious"]
    message: str
    """What was found, and what to do about it."""
    fields: list[str] = []
    """The columns behind it."""
    advice: str = ""
    """The end of `message` that says what to do, which is for the curator alone."""
    ids: list[str] = []
    """Up to 200 of the rows that show it."""
    all_ids: list[str] = Field([], exclude=True, repr=False)
    """All that the audit found. They are never stored."""


class Shortcut(_Part):
    """How well one trait alone predicts the label of stories that it has not seen."""

    check: str
    balanced_accuracy: float
    interval: tuple[float, float] = (0, 1)
    chance: float = 0.5
    words: list[str] = []
    by_language: dict[str, float] = {}


class ConfigAudit(_Part):
    rows: int = 0
    findings: list[Finding] = []
    shortcuts: list[Shortcut] = []
    best_shortcut: Shortcut | None = None
    leaking_fields: list[str] = []
    """The columns behind the serious findings."""


class Audit(ConfigAudit):
    """Of the config `all`."""

    balanced: ConfigAudit | None = None
    fair: ConfigAudit | None = None
    misaligned: ConfigAudit | None = None
    """Of how well `aligned` can be predicted there, and not the label."""
    meaning_compared: bool = False
    """Whether every row was compared with the others by its meaning, and not only by its words, to find its story."""

    def of(self, config: str) -> ConfigAudit | None:
        """A language's config and the variants have that of `all`."""
        return {"balanced": self.balanced, "fair": self.fair}.get(config, self)


class Changes(_Part):
    since: str
    added: int
    removed: int
    relabelled: int
    reworded: int
    moved: int
    """To another split."""


class Manifest(_Part):
    format: int = FORMAT
    name: str
    version: str
    sequence: int = 1
    """Its place among the releases of its workspace."""
    public: bool = False
    parakh_version: str = ""
    seed: int = 0
    files: dict[str, str] = {}
    """The SHA-256 of every other file."""
    configs: dict[str, dict[str, int]] = {}
    settings: dict[str, Any] = {}
    models: dict[str, str | None] = {}
    """The revision of each checkpoint that the steps used."""
    changes: Changes | None = None
    audit: Audit = Audit()


def dataset_folder(name: str | PathLike[str]) -> Path:
    """A folder as it is, or OWNER/NAME[@VERSION] downloaded from the Hub."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder.resolve()
    on_hub = _HUB_NAME.fullmatch(str(name))
    if not on_hub or folder.exists() or folder.parent.is_dir():
        raise ParakhError(f"{name} is not a folder. Name a release's folder, or OWNER/NAME on the Hub.")
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(snapshot_download(on_hub[1], repo_type="dataset", revision=on_hub[2]))
    except errors.HfHubHTTPError, errors.LocalEntryNotFoundError, errors.HFValidationError:
        remedy = "Check its name and version, the connection and HF_TOKEN"
        raise ParakhError(f"{name} is no folder here, and cannot be downloaded from the Hub. {remedy}.") from None


def read_manifest(folder: Path) -> Manifest | None:
    """None for a dataset that Parakh did not make."""
    path = folder / MANIFEST_FILE
    if not path.is_file():
        return None
    try:
        manifest = Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise ParakhError(f"{path} is damaged: {error.errors()[0]['msg']}.") from None
    if manifest.format > FORMAT:
        raise ParakhError(f"{folder} was written by a newer Parakh (release format {manifest.format}). Upgrade Parakh.")
    return manifest


def data_files(folder: Path) -> dict[str, dict[str, list[Path]]]:
    """The files of each config, by split, as the card lists them."""
    import yaml

    try:
        header = _FRONT_MATTER.match((folder / CARD_FILE).read_text(encoding="utf-8-sig"))
        return {
            config["config_name"]: {part["split"]: _matching(folder, part["path"]) for part in config["data_files"]}
            for config in yaml.safe_load(header[1] if header else "")["configs"]
        }
    except FileNotFoundError, UnicodeError, yaml.YAMLError, LookupError, TypeError:
        raise ParakhError(f"{folder} is not a release: it has no {CARD_FILE} that lists its files by split.") from None


def _matching(folder: Path, patterns: str | list[str]) -> list[Path]:
    found: list[Path] = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        inside = not Path(pattern).is_absolute() and ".." not in Path(pattern).parts
        if not (paths := sorted(folder.glob(pattern)) if inside else []):
            raise ParakhError(f"{folder} is incomplete: its card lists {pattern}, which is not in it.")
        found += paths
    return found
