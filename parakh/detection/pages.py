"""Results as HTML files that need nothing else."""

from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from parakh.detection import tables
from parakh.modeling.evaluation.evaluate import Evaluation
from parakh.modeling.evaluation.experiments import Experiment
from parakh.modeling.explaining.explain import Explanation, Weighted
from parakh.modeling.explaining.summary import Explanations
from parakh.modeling.inputs.examples import Picture
from parakh.workbench.pages import with_code

_THUMBNAIL = (480, 480)


def write_evaluation(result: Evaluation, path: Path) -> None:
    _write(
        path,
        "scores",
        title=f"{result.model} on {result.dataset}",
        about=f"{result.rows:,} rows were scored"
        + ("." if result.split == "all" else f", of the {result.split} split."),
        remarks=tables.evaluation_remarks(result),
        tables=tables.evaluation_tables(result),
        subject=result.model,
        diagnostics=result.diagnostics,
        epochs=result.epochs,
    )


def write_experiment(result: Experiment, path: Path) -> None:
    _write(
        path,
        "scores",
        title=f"{result.kind.capitalize()} on {result.dataset}",
        about="Each score is a mean over the seeds, and each test is paired.",
        remarks=[tables.shortcut_remark(result.shortcut), *result.notes],
        tables=tables.experiment_tables(result),
        subject=result.lines[0].name,
        diagnostics=result.diagnostics,
        epochs=[],
    )


def write_explanations(result: Explanations, path: Path) -> None:
    _write(
        path,
        "explanations",
        title=f"What moved the detector ({result.items[0].model})",
        items=result.items,
        remarks=[tables.threshold_remark(result.items[0].threshold), *result.notes],
        tables=tables.summary_tables(result),
    )


def _write(path: Path, template: str, **values: Any) -> None:
    loader = PackageLoader("parakh.detection")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters |= {"pieces": _pieces, "thumbnail": _thumbnail, "numbered": lambda values: enumerate(values, 1)}
    pages.filters |= {
        "verdict": tables.verdict_remark,
        "weights": tables.weight_table,
        "cited": tables.fact_check_remark,
        "with_code": with_code,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(pages.get_template(f"{template}.html.jinja").render(values), encoding="utf-8")


def _pieces(item: Explanation) -> Iterator[tuple[str, Weighted | None]]:
    """The whole text: its parts, and the spaces between them."""
    at = 0
    for word in item.words:
        yield item.text[at : word.start], None
        yield item.text[word.start : word.end], word
        at = word.end
    yield item.text[at:], None


def _thumbnail(picture: Picture) -> str:
    small = picture.open()
    small.thumbnail(_THUMBNAIL)
    small.save(file := BytesIO(), "JPEG", quality=80)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
