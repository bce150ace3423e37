"""Learns the languages' transliteration models from Dakshina, and scores them on every tenth sentence.

python -m scripts.train_transliteration EVAL_DATA hi mr gu te bn ta ml ur
"""

import argparse
import csv
import gzip
import json
import lzma
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from parakh.corpus.languages import PACKAGED, TRANSLITERATION_FILE
from parakh.corpus.text import fold, words
from parakh.curation.transliteration.model import EDGE, ORDER, Gram, Transliterator
from scripts.train_language_model import json_lines

Pair = tuple[str, str]
Weights = dict[str, float]

_MOST_NATIVE_LETTERS = 3  # for one Latin letter
_ROUNDS = 5


def word_pairs(rows: Iterable[dict[str, str]]) -> Iterator[Pair]:
    for row in rows:
        roman, native = words(fold(row["roman"])), words(fold(row["native"]))
        if len(roman) == len(native):
            for latin, own in zip(roman, native, strict=True):
                if latin.isascii() and latin.isalpha() and min(own) >= "\u0600" and len(own) <= 2 * len(latin):
                    yield latin, own


def steps(pair: Pair) -> list[tuple[tuple[int, int], tuple[int, int], str]]:
    """Each way for a Latin letter to stand for some native letters: the places before and after, and the token."""
    latin, own = pair
    return [
        ((at, start), (at + 1, end), letter + own[start:end])
        for at, letter in enumerate(latin)
        for start in range(min(len(own), at * _MOST_NATIVE_LETTERS) + 1)
        for end in range(start, min(start + _MOST_NATIVE_LETTERS, len(own)) + 1)
    ]


def learn_weights(pairs: list[Pair]) -> Weights:
    """Expectation maximisation over all alignments, starting from a taste for one letter at a time."""
    lattices = [(steps(pair), (len(pair[0]), len(pair[1]))) for pair in pairs]
    weights = {token: 1.0 if len(token) == 2 else 0.2 for ways, _ in lattices for *_, token in ways}
    for _ in range(_ROUNDS):
        expected: Weights = dict.fromkeys(weights, 0.0)
        for ways, last in lattices:
            before, after = defaultdict(float, {(0, 0): 1.0}), defaultdict(float, {last: 1.0})
            for start, end, token in ways:
                before[end] += before[start] * weights[token]
            for start, end, token in reversed(ways):
                after[start] += after[end] * weights[token]
                expected[token] += before[start] * weights[token] * after[end] / before[last]
        total = sum(expected.values())
        weights = {token: count / total + 1e-12 for token, count in expected.items()}
    return weights


def align(pair: Pair, weights: Weights) -> Gram:
    best: dict[tuple[int, int], tuple[float, Gram]] = {(0, 0): (1.0, ())}
    for start, end, token in steps(pair):
        probability = best[start][0] * weights.get(token, 1e-12)
        if end not in best or probability > best[end][0]:
            best[end] = probability, (*best[start][1], token)
    return best[len(pair[0]), len(pair[1])][1]


def count_grams(pairs: Counter[Pair]) -> dict[Gram, int]:
    weights = learn_weights(list(pairs)[:: len(pairs) // 3000])
    counts: Counter[Gram] = Counter()
    for pair, seen in pairs.items():
        tokens = (EDGE, *align(pair, weights), EDGE)
        for end in range(2, len(tokens) + 1):
            for start in range(max(0, end - ORDER), end):
                counts[tokens[start:end]] += round(seen**0.6)  # so that rare words have a say too
    return {gram: count for gram, count in counts.items() if count >= (2 if len(gram) > 1 else 6)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("languages", nargs="+")
    parser.add_argument("--out", type=Path, default=PACKAGED, help="the folder that holds the languages' folders")
    options = parser.parse_args()
    folder = options.data / "romanised"
    sentences = [row for path in sorted(folder.glob("dakshina_sentences*.jsonl.gz")) for row in json_lines(path)]
    with gzip.open(folder / "dakshina_lexicon.tsv.gz", "rt", encoding="utf-8") as lines:
        lexicon = list(csv.DictReader(lines, delimiter="\t"))
    for language in options.languages:
        own = [row for row in sentences if row["language"] == language]
        training = [row for place, row in enumerate(own) if place % 10]
        counts = count_grams(Counter(word_pairs(training + [row for row in lexicon if row["language"] == language])))
        table = {" ".join(gram): count for gram, count in sorted(counts.items())}
        packed = lzma.compress(json.dumps(table, ensure_ascii=False).encode())
        (options.out / language / TRANSLITERATION_FILE).write_bytes(packed)
        model, held_out = Transliterator(counts), list(word_pairs(own[::10]))
        right = sum(model.word(latin) == native for latin, native in held_out)
        print(f"{language}: {right / len(held_out):.1%} of {len(held_out)} held-out words", flush=True)


if __name__ == "__main__":
    main()
