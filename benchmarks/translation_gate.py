"""How much damage the translation gate catches, how much sound work it holds up, and whether people agree with it.

python -m benchmarks.translation_gate EVAL_DATA [--preset small] [--calibrate]

NTREX's documents alternate between a development part, which sets the thresholds, and a held-out part.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import regex
from scipy.stats import spearmanr

from benchmarks.language import json_lines
from parakh.corpus.models import presets
from parakh.corpus.settings.models import GateSettings
from parakh.corpus.text import normalise
from parakh.curation.neural.calibration import Calibration, calibration
from parakh.curation.neural.embedder import load_embedder
from parakh.curation.translation import gate

LANGUAGES = ("hi", "mr", "gu", "te")
Row = dict[str, str]


def ntrex(data: Path, held_out: bool) -> list[Row]:
    rows = json_lines(data / "parallel/ntrex128.jsonl.gz")
    documents = set(list(dict.fromkeys(row["doc_id"] for row in rows))[held_out::2])
    return [{name: normalise(text) for name, text in row.items()} for row in rows if row["doc_id"] in documents]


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
            "negation": regex.sub(r" not\b| never\b|n't\b", "", english),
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


def review_reasons(checkpoint: str, translations: list[gate.Translation]) -> list[list[str]]:
    """As the step does, but what the other checks have already caught is not embedded."""
    measured = list(map(gate.measure, translations))

    def decided() -> list[list[str]]:
        pairs = zip(measured, translations, strict=True)
        return [gate.reasons(found, one.language, GateSettings(), calibration(checkpoint)) for found, one in pairs]

    passed = [place for place, reasons in enumerate(decided()) if not reasons]
    for place, scores in zip(passed, meaning_scores(checkpoint, [translations[p] for p in passed]), strict=True):
        measured[place]["scores"] |= scores
    return decided()


def review_rates(checkpoint: str, rows: list[Row], language: str) -> dict[str, float]:
    kinds, translations = zip(*cases(rows, language), strict=True)
    reasons = review_reasons(checkpoint, list(translations))
    caught = Counter(kind for kind, found in zip(kinds, reasons, strict=True) if found)
    return {kind: round(caught[kind] / count, 3) for kind, count in sorted(Counter(kinds).items())}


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


def against_people(checkpoint: str, data: Path, name: str, column: str, language: str, count: int) -> str:
    """Real translations out of English. With a reference, one is a back-translation; else it stands as the source."""
    rows = [row for row in json_lines(data / f"mt_quality/{name}.jsonl.gz") if row["language"] == language]
    rows = random.Random(1).sample(rows, count)
    columns = ("ref", "src", "mt") if "ref" in rows[0] else ("mt", "src")
    translations = [gate.Translation(language, *(normalise(row[side]) for side in columns)) for row in rows]
    human = np.array([float(row[column]) for row in rows])
    held = np.array([bool(reasons) for reasons in review_reasons(checkpoint, translations)])
    scores = meaning_scores(checkpoint, translations)
    names = ("round_trip", "chrf") if "ref" in rows[0] else ("agreement",)
    correlations = ", ".join(f"{one} {spearmanr(human, [score[one] for score in scores])[0]:.2f}" for one in names)
    worst, best = (held[quarter].mean() for quarter in np.array_split(np.argsort(human, kind="stable"), 4)[::3])
    reviewed = f"{held.mean():.0%} reviewed: {worst:.0%} of the worst quarter, {best:.0%} of the best"
    return f"{name} {language}: Spearman {correlations}; {reviewed}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--calibrate", action="store_true", help="work on the development part")
    arguments = parser.parse_args()
    checkpoint = presets()[arguments.preset].embedder
    rows = ntrex(arguments.data, held_out=not arguments.calibrate)
    for language in LANGUAGES:
        if arguments.calibrate:
            calibration(checkpoint).min_agreement[language] = calibrate(checkpoint, rows, language)
            print(language, "min_agreement", calibration(checkpoint).min_agreement[language])
        print(language, len(rows), review_rates(checkpoint, rows, language), flush=True)
    if not arguments.calibrate:
        for language in LANGUAGES:
            print(against_people(checkpoint, arguments.data, "wmt_qe_da", "mean", language, 200), flush=True)
        for language in LANGUAGES[:3]:
            print(against_people(checkpoint, arguments.data, "indicmt_eval", "mqm_norm_score", language, 200))


if __name__ == "__main__":
    main()
