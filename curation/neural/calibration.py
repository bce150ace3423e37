"""What each model is known to understand, and what an embedder's cosines mean: no threshold serves two models."""

from functools import cache
from pathlib import Path

from pydantic import RootModel

from parakh.corpus.datafiles import Strict, read_toml


class Calibration(Strict):
    covers: list[str] = []
    """The languages in which it tells one meaning from another."""
    weak: list[str] = []
    """The languages in which the gate needs more signs than its cosine to tell a translation from another text."""
    min_agreement: dict[str, float] = {}
    unrelated: float = 0.3
    """The median cosine of unrelated claims."""
    topic_floor: float = 0.05
    """A text that is no closer than this to any topic has the topic "other"."""
    weight: float = 1
    """What the cosine counts for in a search, beside 1 for the words."""


def calibration(checkpoint: str) -> Calibration:
    """An embedder that was never measured gets cautious values."""
    return _measured().get(Path(checkpoint).name, Calibration())


def coverage_notes(checkpoint: str, languages: set[str], consequence: str) -> list[str]:
    """A line for the curator, if the embedder is not known to understand one of these languages."""
    name = Path(checkpoint).name
    if not (beyond := ", ".join(sorted(languages.difference(calibration(checkpoint).covers)))):
        return []
    problem = f"does not cover {beyond}" if calibration(checkpoint).covers else f"is not calibrated for {beyond}"
    return [f"The embedder {name} {problem}, so {consequence}. See `embedder` under [checkpoints]."]


def nli_covers(checkpoint: str, language: str) -> bool:
    return language in _nli_languages().get(Path(checkpoint).name, [language])


@cache
def _nli_languages() -> dict[str, list[str]]:
    return read_toml(Path(__file__).parent / "data" / "nli.toml", RootModel[dict[str, list[str]]]).root


@cache
def _measured() -> dict[str, Calibration]:
    return read_toml(Path(__file__).parent / "data" / "embedders.toml", RootModel[dict[str, Calibration]]).root
