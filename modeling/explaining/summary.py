"""What many explanations say together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from statistics import fmean

from parakh.corpus.text import fold, without_links
from parakh.modeling.explaining.explain import Explanation
from parakh.modeling.explaining.quality import Quality

_WORDS_LISTED = 10


@dataclass(frozen=True)
class WordEffect:
    word: str
    texts: int
    weight: float
    """Its mean weight in the texts that have it. Above zero is towards fake; attention has no direction."""


@dataclass(frozen=True)
class Explanations:
    items: list[Explanation]
    words: list[WordEffect]
    """The words with the most weight over all items, from the most fake to the most real."""
    modalities: dict[str, float]
    """The mean size of each one's weight."""
    quality: dict[str, float]
    """The mean of each measure that was taken."""
    notes: list[str]


def summarise(items: Sequence[Explanation], notes: list[str]) -> Explanations:
    by_word: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    by_modality = defaultdict(list)
    for number, item in enumerate(items):
        sign = 1 if item.label == "fake" or item.method == "attention" else -1
        for word in (word for word in item.words if not word.ignored):
            written = fold(item.text[word.start : word.end])
            by_word[written if without_links(written) == written else "(a link)"][number] += sign * word.weight
        for name, weight in item.modalities.items():
            by_modality[name].append(abs(weight))
    effects = [WordEffect(word, len(weights), fmean(weights.values())) for word, weights in by_word.items()]
    effects.sort(key=lambda effect: -effect.weight * effect.texts)
    towards_fake, towards_real = [one for one in effects if one.weight > 0], [one for one in effects if one.weight < 0]
    measured = {
        name: [value for item in items if (value := getattr(item.quality, name, None)) is not None]
        for name in (one.name for one in fields(Quality))
    }
    return Explanations(
        list(items),
        towards_fake[:_WORDS_LISTED] + towards_real[-_WORDS_LISTED:],
        {name: fmean(weights) for name, weights in by_modality.items()},
        {name: fmean(values) for name, values in measured.items() if values},
        notes,
    )
