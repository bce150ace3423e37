"""Measures translations, and decides from the measurements which of them a person must review."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from parakh.corpus.languages import known_languages
from parakh.corpus.settings.models import GateSettings
from parakh.corpus.sounds import as_devanagari
from parakh.curation.language.scripts import main_script, words_by_script
from parakh.curation.neural.calibration import Calibration
from parakh.curation.translation import negation
from parakh.curation.translation.checks import (
    Comparison,
    compare,
    difference_in_form,
    foreign_share,
    shared_names,
    shortfall,
)
from parakh.curation.translation.scores import cosines, overlaps

if TYPE_CHECKING:
    from parakh.curation.neural.embedder import Embedder

Measurements = dict[str, Any]
"""`scores`, a Comparison with the source for `english` and, if there is one, `back`, and the judged `negations`."""

# Names and figures are where embedders are weakest, so they add to the cosine.
_WEIGHT_OF_NAMES = 1.5
_MOST_FOREIGN, _MOSTLY, _MOST_COPIED = 0.1, 0.5, 0.85
# For a language that the embedder was not calibrated on.
_MIN_AGREEMENT = 0.55


class Translation(NamedTuple):
    language: str
    source: str
    english: str
    back: str | None = None


def measure(translation: Translation) -> Measurements:
    """All that needs no model."""
    language, source, english, back = translation
    forward = compare(source, language, english, "en")
    found: Measurements = {"scores": {"length": forward["length"]}, "english": forward}
    if back is not None:
        script = known.script if (known := known_languages().get(language)) else main_script(words_by_script(source))
        found["back"] = compare(source, language, back, language, script)
        # Latin names and terms that the source has too are not foreign.
        found["back"]["foreign_share"] -= foreign_share(source, script)
    return found


def meaning_scores(
    embed: Embedder, translations: Sequence[Translation], calibrated: Calibration
) -> list[dict[str, float]]:
    """All that needs the `models` extra."""
    # An embedder that hardly reads a script still knows many of its words from Hindi.
    readings = [
        (one.source, as_devanagari(one.source) if one.language in calibrated.weak else one.source)
        for one in translations
    ]
    pairs = [(source, one.english) for one, both in zip(translations, readings, strict=True) for source in both]
    forward = iter(cosines(embed, pairs))
    round_trips = iter(cosines(embed, [(one.source, one.back) for one in translations if one.back is not None]))
    scores = []
    for language, source, english, back in translations:
        agreement = (next(forward) + next(forward)) / 2 + _WEIGHT_OF_NAMES * shared_names(source, english)
        # Half a sentence has much of the meaning of the whole, so a short translation must agree better.
        agreement -= (difference_in_form if language in calibrated.weak else shortfall)(source, language, english)
        of_back = {} if back is None else {"round_trip": next(round_trips), **overlaps(source, back)}
        scores.append({"agreement": round(agreement, 3), **of_back})
    return scores


def judged_negations(nli: negation.Judge, translations: Sequence[Translation]) -> list[list[negation.Judged]]:
    """For each, its suspect sentences. With no suspects, `nli` is not called."""
    found = [negation.suspects(one.source, one.language, one.english) for one in translations]
    judged = iter(negation.judged(nli, [one for some in found for one in some]) if any(found) else ())
    return [[next(judged) for _ in some] for some in found]


def reasons(measured: Measurements, language: str, limits: GateSettings, calibrated: Calibration) -> list[str]:
    """What is wrong with the English. Each begins with the name of its check."""
    english = measured["english"]
    if "negations" in measured:  # the word lists decide alone only where no model has judged their suspects
        english = english | {"negation_differs": False}
    found = [*_faults(english, "translation", limits.min_length, limits.max_length, _MOST_FOREIGN)]
    if changed := [str(one["sentence"]) for one in measured.get("negations", ()) if negation.is_confirmed(one)]:
        found.append(f"negation: the translation adds or drops one in sentence {', '.join(changed)}")
    if english["copied_share"] > _MOST_COPIED:
        found.append("untranslated: the translation repeats the words of the source")
    least = (calibrated.min_agreement | limits.min_agreement).get(language, _MIN_AGREEMENT)
    return found + _too_low(measured["scores"], agreement=least)


def reasons_of_the_way_back(measured: Measurements, limits: GateSettings) -> list[str]:
    """What is wrong with the back-translation, for which either translator may be to blame."""
    if not (back := measured.get("back")):
        return []
    # It has been through two translations, and may have strayed twice as far.
    found = [*_faults(back, "back-translation", limits.min_length**2, limits.max_length**2, _MOSTLY)]
    scores = measured["scores"]
    found += _too_low(scores, round_trip=limits.min_round_trip, chrf=limits.min_chrf, bleu=limits.min_bleu)
    if limits.max_ter is not None and scores.get("ter", 0) > limits.max_ter:
        found.append(f"ter: {scores['ter']} is over {limits.max_ter}")
    return found


def _too_low(scores: dict[str, float], **floors: float) -> list[str]:
    return [f"{name}: {scores[name]} is under {low}" for name, low in floors.items() if scores.get(name, low) < low]


def _faults(found: Comparison, what: str, shortest: float, longest: float, most_foreign: float) -> Iterator[str]:
    if found["lost_figures"]:
        yield f"figures: the {what} lacks {', '.join(dict.fromkeys(found['lost_figures']))}"
    if found["new_figures"]:
        yield f"figures: the {what} adds {', '.join(dict.fromkeys(found['new_figures']))}"
    if found["negation_differs"]:
        yield f"negation: the {what} adds or drops one"
    if found["length"] is not None and not shortest <= found["length"] <= longest:
        yield f"length: the {what} is {found['length']:.0%} of the usual length"
    if found["loops"]:
        yield f"loop: the {what} repeats itself"
    if found["foreign_share"] > _MOSTLY:
        yield f"script: the {what} is in the wrong script"
    elif found["foreign_share"] > most_foreign:
        yield f"untranslated: {found['foreign_share']:.0%} of the {what} is in another script"
