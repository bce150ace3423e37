"""How well a romanised word finds the word that was meant, and no other.

    python -m benchmarks.spellings EVAL_DATA [--develop]

Each language's corpus is half of Dakshina's native sentences, and the queries are the words of their romanisations. The
rules were chosen with --develop, which uses the other half.
"""

import argparse
import gzip
import json
import sqlite3
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from parakh.workbench.search.words import SCHEMA, WordIndex, searched_words

QUERIES = 2_000


def scores(sentences: list[dict[str, str]]) -> tuple[float, float]:
    """Recall, and the mean share of a query's hits that are of a word which someone romanised just so."""
    aligned = ((searched_words(one["roman"]), searched_words(one["native"])) for one in sentences)
    pairs = [pair for both in aligned if len(both[0]) == len(both[1]) for pair in zip(*both, strict=True)]
    pairs = [(roman, native) for roman, native in pairs if roman.isascii() and roman.isalpha() and not native.isascii()]
    counts, meant = Counter(native for _, native in pairs), defaultdict(set)
    for roman, native in pairs:
        meant[roman].add(native)
    db = sqlite3.connect(":memory:")
    for statement in SCHEMA:
        db.execute(statement)
    with (index := WordIndex(db)).adding(few=False):
        index.add([(1, b"", " ".join(counts).encode())])
    recalled, precisions = 0, []
    # People search for words with a meaning, and the shortest are mostly particles.
    for roman, native in Random(0).sample([pair for pair in pairs if len(pair[0]) > 3], QUERIES):
        found = index.spellings(roman, is_opening=False, exactly=False).indic
        recalled += native in found
        if found:
            precisions.append(sum(counts[word] for word in found & meant[roman]) / sum(counts[word] for word in found))
    return recalled / QUERIES, sum(precisions) / len(precisions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--develop", action="store_true")
    asked, by_language = parser.parse_args(), defaultdict(list)
    with gzip.open(asked.data / "romanised" / "dakshina_sentences.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            by_language[row["language"]].append(row)
    for language, sentences in by_language.items():
        recall, precision = scores(sentences[asked.develop :: 2])
        print(f"{language}: recall {recall:.3f}, precision {precision:.3f}", flush=True)


if __name__ == "__main__":
    main()
