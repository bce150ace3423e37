"""A version of the dataset: a folder that `datasets.load_dataset` reads."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import Audit
from parakh.corpus.runner import Runner
from parakh.corpus.staging import staged

if TYPE_CHECKING:
    from parakh.datasets_card.contents import Contents


@dataclass
class Release:
    path: Path
    rows: int
    configs: dict[str, dict[str, int]]
    """The rows of each config, by split."""
    public: bool
    with_text: int
    with_statement: int
    """These two count the rows that can be trained on as they stand."""
    taken_down: int
    unshared: int
    """Items of sources that share nothing."""
    personal_details: dict[str, int]
    audit: Audit


@dataclass
class Provenance:
    """What the card says about work that other packages do."""

    unfinished_steps: list[str] = field(default_factory=list)
    models: dict[str, str | None] = field(default_factory=dict)
    kappas: list[tuple[str, int, float | None, float | None]] = field(default_factory=list)
    """A language or "all", its items with two votes or more, Fleiss' κ and Krippendorff's α."""


def version_folder(corpus: Corpus, version: str) -> Path:
    """The version is in the name because `datasets` caches a folder by its name."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,39}", version):
        raise ParakhError(f"'{version}' cannot be a version. Use up to 40 letters, digits, dots and dashes, as in 1.0.")
    return corpus.releases / f"{corpus.settings.name}-{version}"


def release_folder(corpus: Corpus, version: str) -> Path:
    """Where a new version will go."""
    if (folder := version_folder(corpus, version)).exists():
        raise ParakhError(f"{folder} already exists, and a release is never overwritten. Choose another version.")
    return folder


def audit(runner: Runner) -> Audit:
    from parakh.datasets_card.audit.auditor import Auditors

    auditors = Auditors(runner.corpus)
    for placed in checked_contents(runner, public=False).rows(with_variants=False):
        auditors.add(placed)
    return auditors.result()


def write_release(runner: Runner, version: str, public: bool, provenance: Provenance) -> Release:
    from parakh.datasets_card.audit.auditor import Auditors
    from parakh.datasets_card.card import write_card
    from parakh.datasets_card.census import Census
    from parakh.datasets_card.manifest import new_manifest, write_manifest
    from parakh.datasets_card.shards import DataFiles, stored

    corpus = runner.corpus
    destination = release_folder(corpus, version)
    contents, auditors, census = checked_contents(runner, public), Auditors(corpus), Census()
    with staged(destination) as folder:
        with DataFiles(folder) as data:
            for placed in contents.rows():
                data.add(placed.config, stored(placed.row, corpus))
                auditors.add(placed)
                if placed.config == "all":
                    census.add(placed.row, placed.whole)
        manifest = new_manifest(corpus, version, public, data, provenance.models, auditors.result())
        write_card(corpus, manifest, data.files(), census, provenance, folder)
        write_manifest(manifest, folder)
    shares = census.shares
    return Release(
        destination,
        shares.total(),
        manifest.configs,
        public,
        with_text=shares["text"],
        with_statement=shares["text"] + shares["statement"],
        taken_down=contents.taken_down,
        unshared=contents.unshared,
        personal_details=dict(+contents.scrubber.removed),
        audit=manifest.audit,
    )


def checked_contents(runner: Runner, public: bool) -> "Contents":
    from parakh.datasets_card.contents import Contents

    contents = Contents(runner, public)
    if contents.numbers:
        return contents
    if contents.taken_down or contents.unshared:
        raise ParakhError('There are no rows: every labelled item is taken down, or its source has share = "none".')
    raise ParakhError(
        "There are no rows: no kept item has a label. Labels come from fact-checks, imports and trusted sources; "
        "`parakh status` shows what was dropped."
    )
