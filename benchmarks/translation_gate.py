"""How much damage the translation gate catches, how much sound work it holds up, and whether people agree with it.

python -m benchmarks.translation_gate EVAL_DATA [--preset small] [--calibrate]
python -m benchmarks.translation_gate EVAL_DATA --negations [--development] [--languages hi te] [--sentences N]

NTREX's documents alternate between a development part, which sets the thresholds, and a held-out part.
"""

import argparse
import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import regex
from scipy.stats import spearmanr

from benchmarks.language import json_lines
from parakh.corpus.models import Models, presets
from parakh.corpus.settings.models import GateSettings
from parakh.corpus.text import normalise
from parakh.curation.neural.calibration import Calibration, calibration
from parakh.curation.neural.embedder import load_embedder
from parakh.curation.neural.nli import Inference, load_nli
from parakh.curation.translation import gate

LANGUAGES = ("hi", "mr", "gu", "te")
Row = dict[str, str]

_AUXILIARY = regex.compile(r"\b(is|are|was|were|has|have|had|will|would|can|could|should)\b(?!'| not| never| no\b)")
_OF_NEGATIONS = ("sound", "sound document", "negation lost", "negation added")
_judged: dict[tuple[str, str], Inference] = {}


def ntrex(data: Path, held_out: bool) -> list[Row]:
    both = (json_lines(data / f"parallel/{name}.jsonl.gz") for name in ("ntrex128", "ntrex128_more"))
    rows = [more | row for row, more in zip(*both, strict=True)]
    documents = set(list(dict.fromkeys(row["doc_id"] for row in rows))[held_out::2])
    return [{name: normalise(str(text)) for name, text in row.items()} for row in rows if row["doc_id"] in documents]


def cases(rows: list[Row], language: str) -> Iterator[tuple[str, gate.Translation]]:
    """Each source sentence with its English, sound and damaged in each way."""
    chance = random.Random(1)
    for place, row in enumerate(rows):
        english, pieces = row["en"], row["en"].split()
        half = len(pieces) // 2
        made = {
            "sound": english,
            "half": " ".join(pieces[-half:] if place % 2 else pieces[:half]),
            "loop": " ".join(pieces[: half + 1] + pieces[max(half - 2, 0) : half + 1] * 3),
            "unrelated": rows[(place + len(rows) // 2) % len(rows)]["en"],
            "script": row["te" if language == "gu" else "gu"],
            "negation lost": regex.sub(r" not\b| never\b|n't\b", "", english),
            "negation added": english if place % 8 else _AUXILIARY.sub(r"\1 not", english, count=1),
        }
        if digits := [digit.start() for digit in regex.finditer("[0-9]", english)]:
            at = chance.choice(digits)
            made["figure"] = f"{english[:at]}{(int(english[at]) + chance.randint(1, 9)) % 10}{english[at + 1 :]}"
        for kind, text in made.items():
            if kind == "sound" or text != english:
                yield kind, gate.Translation(language, row[language], text)
    for _, group in groupby(rows, key=lambda row: row["doc_id"]):
        source, english = map("\n".join, zip(*((row[language], row["en"]) for row in group), strict=True))
        yield "sound document", gate.Translation(language, source, english)


def meaning_scores(checkpoint: str, translations: list[gate.Translation]) -> list[dict[str, float]]:
    return gate.meaning_scores(load_embedder(checkpoint, 1), translations, calibration(checkpoint))


def judged_once(checkpoint: str, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
    """A document's sentences have been judged on their own already."""
    new = [pair for pair in pairs if pair not in _judged]
    _judged.update(zip(new, load_nli(checkpoint)(new), strict=True))
    return [_judged[pair] for pair in pairs]


def review_reasons(models: Models, translations: list[gate.Translation]) -> list[list[str]]:
    """As the step does, but no model is asked about what another check has already caught."""
    measured: list[gate.Measurements] = [gate.measure(one) | {"negations": []} for one in translations]
    limits, calibrated = GateSettings(), calibration(models.embedder)

    def decided() -> list[list[str]]:
        return [
            gate.reasons(found, one.language, limits, calibrated) + gate.reasons_of_the_way_back(found, limits)
            for found, one in zip(measured, translations, strict=True)
        ]

    def passed() -> dict[int, gate.Translation]:
        return {place: translations[place] for place, reasons in enumerate(decided()) if not reasons}

    left = passed()
    for place, judged in zip(
        left, gate.judged_negations(partial(judged_once, models.contradiction_model), [*left.values()]), strict=True
    ):
        measured[place]["negations"] = judged
    left = passed()
    for place, scores in zip(left, meaning_scores(models.embedder, [*left.values()]), strict=True):
        measured[place]["scores"] |= scores
    return decided()


def review_rates(models: Models, rows: list[Row], language: str, only: Collection[str] = ()) -> dict[str, float]:
    kinds, translations = zip(*(case for case in cases(rows, language) if not only or case[0] in only), strict=True)
    reasons = dict(enumerate(review_reasons(models, list(translations))))
    caught = Counter(kinds[place] for place, found in reasons.items() if found)
    rates = {kind: round(caught[kind] / count, 3) for kind, count in sorted(Counter(kinds).items())}
    print(language, "cases:", dict(Counter(kinds)))
    sound = [" ".join(found) for place, found in reasons.items() if kinds[place] == "sound"]
    return rates | {"sound, held for a negation": round(sum("negation:" in found for found in sound) / len(sound), 3)}


def calibrate(checkpoint: str, rows: list[Row], language: str) -> float:
    """Between sound and unrelated pairs that pass the other checks. Where they overlap, it holds 1.5% of the sound."""
    agreement = {}
    for wanted in ("sound", "unrelated"):
        translations = [one for kind, one in cases(rows, language) if kind == wanted]
        passed = [
            one for one in translations if not gate.reasons(gate.measure(one), language, GateSettings(), Calibration())
        ]
        agreement[wanted] = [score["agreement"] for score in meaning_scores(checkpoint, passed)]
    low, high = np.quantile(agreement["sound"], [0.005, 0.015])
    needed = np.quantile(agreement["unrelated"], 0.98)
    return round(float((needed + low) / 2 if needed < low else min(needed, high)), 2)


def against_people(models: Models, data: Path, name: str, column: str, language: str, count: int) -> str:
    """Real translations out of English. With a reference, one is a back-translation; else it stands as the source."""
    rows = [row for row in json_lines(data / f"mt_quality/{name}.jsonl.gz") if row["language"] == language]
    rows = random.Random(1).sample(rows, count)
    columns = ("ref", "src", "mt") if "ref" in rows[0] else ("mt", "src")
    translations = [gate.Translation(language, *(normalise(row[side]) for side in columns)) for row in rows]
    human = np.array([float(row[column]) for row in rows])
    held = np.array([bool(reasons) for reasons in review_reasons(models, translations)])
    scores = meaning_scores(models.embedder, translations)
    names = ("round_trip", "chrf") if "ref" in rows[0] else ("agreement",)
    correlations = ", ".join(f"{one} {spearmanr(human, [score[one] for score in scores])[0]:.2f}" for one in names)
    worst, best = (held[quarter].mean() for quarter in np.array_split(np.argsort(human, kind="stable"), 4)[::3])
    reviewed = f"{held.mean():.0%} reviewed: {worst:.0%} of the worst quarter, {best:.0%} of the best"
    return f"{name} {language}: Spearman {correlations}; {reviewed}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--calibrate", action="store_true", help="choose `min_agreement`, on the development part")
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--negations", action="store_true", help="leave out the other kinds of damage")
    parser.add_argument("--no-documents", action="store_true", help="with --negations, leave out whole documents too")
    parser.add_argument("--languages", nargs="+", default=LANGUAGES)
    parser.add_argument("--sentences", type=int, help="only the first so many")
    arguments = parser.parse_args()
    models, held_out = presets()[arguments.preset], not (arguments.calibrate or arguments.development)
    rows, least = ntrex(arguments.data, held_out)[: arguments.sentences], calibration(models.embedder).min_agreement
    only = [kind for kind in _OF_NEGATIONS * arguments.negations if not (arguments.no_documents and "document" in kind)]
    for language in arguments.languages:
        if arguments.calibrate:
            least[language] = calibrate(models.embedder, rows, language)
            print(language, "min_agreement", least[language])
        print(language, len(rows), review_rates(models, rows, language, only), flush=True)
    if held_out and not only:
        for language in LANGUAGES:
            print(against_people(models, arguments.data, "wmt_qe_da", "mean", language, 200), flush=True)
        for language in LANGUAGES[:3]:
            print(against_people(models, arguments.data, "indicmt_eval", "mqm_norm_score", language, 200))


if __name__ == "__main__":
    main()
