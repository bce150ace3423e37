"""A version of the dataset: a folder that `datasets.load_dataset` reads."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import Audit
from parakh.corpus.runner import Runner
from parakh.corpus.staging import staged
from parakh.corpus.text import fold
from parakh.datasets_card.provenance import Provenance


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
    notes: list[str] = field(default_factory=list)
    """What the release lacks, or would have held but for something, a sentence each."""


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
    from parakh.datasets_card.contents import Contents

    contents = Contents(runner)
    contents.require_rows()
    auditors = Auditors(runner.corpus, contents.numbers)
    for placed in contents.rows(with_variants=False):
        auditors.add(placed)
    return auditors.result()


def write_release(runner: Runner, version: str, public: bool, provenance: Provenance) -> Release:
    from parakh.datasets_card.audit.auditor import Auditors
    from parakh.datasets_card.card import write_card
    from parakh.datasets_card.census import Census
    from parakh.datasets_card.columns import schema
    from parakh.datasets_card.contents import Contents
    from parakh.datasets_card.manifest import new_manifest, write_manifest
    from parakh.datasets_card.shards import DataFiles, stored

    corpus = runner.corpus
    destination = release_folder(corpus, version)
    contents = Contents(runner, public)
    contents.require_rows()
    auditors, census = Auditors(corpus, contents.numbers), Census()
    with staged(destination) as folder:
        with DataFiles(folder, schema(contents.fields)) as data:
            for placed in contents.rows():
                data.add(placed.config, stored(placed.row, corpus))
                auditors.add(placed)
                if placed.config == "all":
                    census.add(placed.row, placed.whole)
        manifest = new_manifest(corpus, version, public, data, provenance.models, auditors.result())
        write_card(corpus, manifest, data.files(), contents.fields, census, provenance, folder)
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
        notes=list(_notes(corpus, contents.lost_variants, census.unfetchable, manifest.configs)),
    )


def _notes(corpus: Corpus, lost_variants: int, unfetchable: int, configs: Collection[str]) -> Iterator[str]:
    if "fair" not in configs:
        yield "There is no config `fair`: too few fake rows are written like real ones. See `parakh status`."
    if lost_variants:
        yield f"{lost_variants:,} variants are left out, since their pictures are missing or damaged."
    if unfetchable:
        yield f"{unfetchable:,} rows have no address, so nobody can fetch what `share` withholds of them."
    if untreated := [
        name for name, one in corpus.added.fields.items() if not one.is_releasable and one.only != "export"
    ]:
        yield f"These fields hold text and declare no `privacy`, so they are left out: {', '.join(untreated)}."
    sources = {fold(source) for source, _ in corpus.store.counts("source")}
    for source in corpus.sources.values():
        if source.share and not source.addresses and fold(source.name) not in sources:
            yield f"sources.toml sets `share` for {source.name}, but no item has that source. Is the name misspelt?"
