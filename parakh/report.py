"""The curator's report: one HTML file that needs nothing else."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path
from random import Random

from parakh.annotation.progress import annotation_status
from parakh.annotation.statistics.agreement import workspace_agreement
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import Finding
from parakh.corpus.rows import Row, rows
from parakh.corpus.runner import Runner
from parakh.datasets_card.audit.auditor import Auditors
from parakh.datasets_card.contents import Contents
from parakh.workbench.giveaways import Giveaway
from parakh.workbench.overview import overview
from parakh.workbench.pages import templates, thumbnail
from parakh.workbench.search.findings import keep_audit

_SAMPLES = 2
"""For each language and label, with a picture and without."""
_EXAMPLES = 3
_CLUSTERS = 15
_MEMBERS = 4
_THUMBNAIL = 320


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b": curator's report</title>" in file.read(2_000)


def write_report(runner: Runner, path: Path) -> None:
    corpus = runner.corpus
    contents = Contents(runner)
    auditors = Auditors(corpus, contents.numbers)
    samples: dict[tuple[str, str, bool], list[Row]] = defaultdict(list)
    for placed in contents.rows(with_variants=False):
        auditors.add(placed)
        row = placed.row
        if (
            placed.config == "all"
            and len(some := samples[row["language"] or "", row["label"], not row["images"]]) < _SAMPLES
        ):
            some.append(row)
    if audit := auditors.result() if contents.numbers else None:
        keep_audit(runner, audit, corpus.store.revision())

    def quoted(numbers: Sequence[int]) -> list[Row]:
        found = rows(corpus, corpus.store.items(numbers))
        return [
            row | {name: contents.scrubber(row[name] or "") for name in ("title", "text", "statement")} for row in found
        ]

    def examples(finding: Finding) -> list[Row]:
        """At random, or every finding would show the same rows."""
        ids = list(dict.fromkeys(finding.ids))
        return quoted(corpus.store.required(Random(finding.check).sample(ids, min(len(ids), _EXAMPLES))))

    def inlined(digest: str) -> str:
        return f"data:image/jpeg;base64,{b64encode(thumbnail(corpus.pictures.read(digest), _THUMBNAIL)).decode()}"

    page = (
        templates()
        .get_template("report.html.jinja")
        .render(
            name=corpus.settings.name,
            overview=overview(corpus, runner.progress),
            audit=audit,
            clusters=[(len(members), quoted(members[:_MEMBERS])) for members in _clusters(corpus)],
            agreement=workspace_agreement(corpus),
            annotation=annotation_status(corpus),
            samples=[row for _, some in sorted(samples.items()) for row in some],
            examples=examples,
            giveaway=Giveaway,
            inlined=inlined,
            url_for=None,
        )
    )
    path.write_text(page, encoding="utf-8")


def _clusters(corpus: Corpus) -> list[list[int]]:
    """The largest, each an original followed by its copies."""
    copies: dict[int, list[int]] = defaultdict(list)
    for link in sorted(corpus.links.of_kinds(["duplicate"])):
        copies[link.earlier].append(link.later)
    return [[one, *copies[one]] for one in nlargest(_CLUSTERS, copies, key=lambda original: len(copies[original]))]
