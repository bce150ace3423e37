"""The curator's page: one HTML file that needs nothing else."""

from base64 import b64encode
from collections import defaultdict
from io import BytesIO
from pathlib import Path

import orjson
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
_LARGEST_CLUSTERS = f"""
    SELECT json_extract(cast(value AS TEXT), '$.duplicate_of'), count(*), json_group_array(number)
    FROM items JOIN findings ON item = number AND layer = 'dedup' WHERE reason = 'duplicate'
    GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_CLUSTERS}
"""


def write_report(runner: Runner, path: Path) -> None:
    corpus = runner.corpus
    contents, auditors, census = Contents(runner), Auditors(corpus), Census()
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
    found = []
    for original, count, copies in corpus.db.execute(_LARGEST_CLUSTERS).fetchall():
        numbers = [*corpus.store.numbers([original or ""]).values(), *sorted(orjson.loads(copies))]
        found.append((count, list(corpus.store.items(numbers[:_MEMBERS]))))
    return found


def _thumbnail(corpus: Corpus, digest: str) -> str:
    picture = Image.open(corpus.pictures.path(digest))
    picture.thumbnail(_THUMBNAIL)
    picture.convert("RGB").save(file := BytesIO(), "JPEG", quality=80)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
