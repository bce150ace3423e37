"""The model card in a run's folder."""

from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from parakh.corpus.models import model_name
from parakh.modeling.runs.registry import is_own_code, model_spec
from parakh.modeling.runs.run import Run


def model_card(run: Run) -> str:
    settings = {key: _shown(value) for key, value in run.plan.settings.items()}
    header = {
        "library_name": "parakh",
        "pipeline_tag": "text-classification",
        "language": run.model.profile.languages,
        "tags": ["fake-news-detection"],
    }
    templates = FileSystemLoader(Path(__file__).parent / "data")
    environment = Environment(loader=templates, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return environment.get_template("card.md.jinja").render(
        header=yaml.safe_dump(header),
        about=model_spec(run.plan.model).about,
        is_own_code=is_own_code(run.plan.model),
        run=run,
        record=run.record,
        settings=settings,
    )


def _shown(value: object) -> object:
    """Without the folders of the machine that trained it."""
    if isinstance(value, list):
        return ", ".join(str(_shown(one)) for one in value)
    return model_name(value) if isinstance(value, str) else value
