"""The curator's page: one HTML file that needs nothing else."""

from base64 import b64encode
from collections import defaultdict
from heapq import nlargest
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from PIL import Image

from parakh.annotation.progress import annotation_status
from parakh.annotation.statistics.agreement import workspace_agreement
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.rows import Row
from parakh.corpus.runner import Runner
from parakh.datasets_card.audit.auditor import Auditors
from parakh.datasets_card.census import DIMENSIONS, Census
from parakh.datasets_card.charts import stacked_bars
from parakh.datasets_card.contents import Contents
from parakh.status import status

_SAMPLES = 2
"""For each language and label, with a picture and without."""
_CLUSTERS = 15
_MEMBERS = 4
_THUMBNAIL = (320, 240)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b": curator's report</title>" in file.read(2_000)


def write_report(runner: Runner, path: Path) -> None:
    corpus = runner.corpus
    contents = Contents(runner)
    auditors, census = Auditors(corpus, contents.numbers), Census()
    samples: dict[tuple[str, str, bool], list[Row]] = defaultdict(list)
    for placed in contents.rows(with_variants=False):
        auditors.add(placed)
        if placed.config == "all":
            census.add(row := placed.row, placed.whole)
            if len(some := samples[row["language"] or "", row["label"], not row["images"]]) < _SAMPLES:
                some.append(row)

    templates = Environment(
        loader=PackageLoader("parakh"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["thumbnail"] = lambda picture: _thumbnail(corpus, picture["sha256"])
    page = templates.get_template("report.html.jinja").render(
        name=corpus.settings.name,
        status=status(corpus),
        census=census,
        dimensions=DIMENSIONS,
        audit=auditors.result() if contents.numbers else None,
        clusters=_clusters(corpus),
        scrub=contents.scrubber,
        agreement=workspace_agreement(corpus),
        annotation=annotation_status(corpus),
        samples=[row for _, some in sorted(samples.items()) for row in some],
        bars=lambda *arguments: Markup(stacked_bars(*arguments)),
    )
    path.write_text(page, encoding="utf-8")


def _clusters(corpus: Corpus) -> list[tuple[int, list[Item]]]:
    """The number of copies, and the original followed by some of them."""
    copies: dict[int, list[int]] = defaultdict(list)
    for link in sorted(corpus.links.of_kinds(["duplicate"])):
        copies[link.earlier].append(link.later)
    largest = nlargest(_CLUSTERS, copies, key=lambda original: len(copies[original]))
    return [(len(copies[one]), list(corpus.store.items([one, *copies[one]][:_MEMBERS]))) for one in largest]


def _thumbnail(corpus: Corpus, digest: str) -> str:
    picture = Image.open(corpus.pictures.path(digest))
    picture.thumbnail(_THUMBNAIL)
    picture.convert("RGB").save(file := BytesIO(), "JPEG", quality=80)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
