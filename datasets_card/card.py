"""The dataset card: Hub and Croissant metadata, and a description that is computed from the data."""

import re
from pathlib import Path
from typing import Any

import orjson
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from parakh.corpus.fields import Field
from parakh.corpus.folder import Corpus
from parakh.corpus.funnel import funnel
from parakh.corpus.guidelines import guidelines
from parakh.corpus.releases import CARD_FILE, Manifest
from parakh.datasets_card.census import DIMENSIONS, Census
from parakh.datasets_card.charts import stacked_bars
from parakh.datasets_card.croissant import croissant
from parakh.datasets_card.pairs.fair import fair_languages
from parakh.datasets_card.provenance import Provenance

Files = dict[str, dict[str, list[str]]]

_MARKUP = re.compile(r"[\\`*_<>\[\]|&#!~$]")
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def loading_call(name: str, revision: str | None = None) -> str:
    return f'load_dataset("{name}", "all"' + (f', revision="{revision}")' if revision else ")")


def write_card(
    corpus: Corpus,
    manifest: Manifest,
    files: Files,
    fields: dict[str, Field],
    census: Census,
    provenance: Provenance,
    folder: Path,
) -> None:
    settings = corpus.settings.release
    (folder / "charts").mkdir()
    for dimension, heading in DIMENSIONS.items():
        chart = stacked_bars(f"Rows by {heading.lower()}", ("fake", "real"), census.labels_by(dimension))
        (folder / "charts" / f"{dimension}.svg").write_text(chart, encoding="utf-8")
    metadata = orjson.dumps(croissant(manifest, files, fields, settings), option=orjson.OPT_INDENT_2)
    (folder / "croissant.json").write_bytes(metadata + b"\n")

    templates = Environment(
        loader=PackageLoader("parakh.datasets_card"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(literal=_literal, figure=_figure, prose=_prose)
    if settings.licence == "other":
        terms = templates.get_template("LICENSE.jinja").render(manifest=manifest, census=census)
        (folder / "LICENSE").write_text(terms, encoding="utf-8")
    body = templates.get_template("card.md.jinja").render(
        manifest=manifest,
        settings=settings,
        census=census,
        dimensions=DIMENSIONS,
        provenance=provenance,
        funnel=funnel(corpus.store).total,
        fields=fields,
        fair=fair_languages(corpus),
        splitting=corpus.settings.split.by,
        loading_call=loading_call(f"{manifest.name}-{manifest.version}"),
        guidelines=guidelines(corpus),
    )
    header = yaml.safe_dump(
        _hub_metadata(manifest, files, census, settings.licence), sort_keys=False, allow_unicode=True
    )
    (folder / CARD_FILE).write_text(f"---\n{header}---\n\n{body}", encoding="utf-8")


def _hub_metadata(manifest: Manifest, files: Files, census: Census, licence: str) -> dict[str, Any]:
    return {
        "pretty_name": f"{manifest.name} {manifest.version}",
        "language": sorted(language for language, *_ in census.labels_by("language") if len(language) <= 3),
        "license": licence,
        **({"license_name": "terms-of-each-source", "license_link": "LICENSE"} if licence == "other" else {}),
        "size_categories": [_SIZES[max(len(str(census.shares.total())) - 3, 0)]],
        "task_categories": ["text-classification"],
        "tags": ["fake-news", "parakh"],
        "configs": [
            {
                "config_name": config,
                "default": config == "all",
                "data_files": [{"split": split, "path": paths} for split, paths in splits.items()],
            }
            for config, splits in files.items()
        ],
    }


def _literal(value: object) -> str:
    """Text that stays text in Markdown."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def _prose(message: str) -> str:
    """One of Parakh's own sentences, which may quote users' words. Its code spans stay."""
    pieces = re.split(r"(`[^`\s<>\[\]|]{1,40}`)", " ".join(message.split()))
    return "".join(piece if place % 2 else _MARKUP.sub(r"\\\g<0>", piece) for place, piece in enumerate(pieces))


def _figure(value: float | None, form: str = ".2f") -> str:
    return "" if value is None else format(value, form)
