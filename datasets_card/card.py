"""The dataset card: Hub metadata, and a description that is computed from the store."""

import re
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from corpus.folder import Corpus
from corpus.funnel import funnel
from datasets_card.release import RELEASED


def write_card(
    corpus: Corpus,
    version: str,
    files: dict[str, dict[str, list[str]]],
    counts: dict[str, dict[str, int]],
    folder: Path,
) -> None:
    metadata = {
        "pretty_name": f"{corpus.settings.name} {version}",
        "language": sorted(files.keys() - {"all"}),
        "license": "other",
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

    def labels_by(column: str) -> list[tuple[str, int, int]]:
        sql = f"SELECT {column}, sum(label = 'fake'), sum(label = 'real') FROM items WHERE {RELEASED} GROUP BY 1"
        return corpus.db.execute(sql).fetchall()

    templates = Environment(
        loader=PackageLoader("datasets_card"), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    templates.filters["literal"] = _literal
    body = templates.get_template("card.md.jinja").render(
        name=corpus.settings.name,
        version=version,
        counts=counts,
        labels_by=labels_by,
        sources=corpus.sources,
        funnel=funnel(corpus.db).total,
    )
    header = yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True)
    (folder / "README.md").write_text(f"---\n{header}---\n\n{body}", encoding="utf-8")


def _literal(value: object) -> str:
    """Text that stays text in Markdown."""
    return re.sub(r"[\\`*_<>\[\]|&#!~]", r"\\\g<0>", " ".join(str(value).split()))
