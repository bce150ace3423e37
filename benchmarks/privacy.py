"""Personal details planted in real sentences: how many are removed, and how many untouched sentences change.

python -m benchmarks.privacy
"""

import gzip
import json
import os
import string
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.settings.release import ReleaseSettings

ZEROS = {"en": "0", "hi": "०", "mr": "०", "gu": "૦", "te": "౦"}


def _digits(random: Random, pattern: str) -> str:
    """`#` is any digit, `M` the first of a mobile number, and `N` is 2 to 9."""
    choices = {"#": string.digits, "M": "6789", "N": "23456789"}
    return "".join(random.choice(choices.get(character, character)) for character in pattern)


def _name(random: Random) -> str:
    letters = "".join(random.choices(string.ascii_lowercase, k=random.randint(4, 9)))
    return letters + random.choice(("", "_in", str(random.randint(1, 9999))))


def _one_of(*patterns: str) -> Callable[[Random], str]:
    return lambda random: _digits(random, random.choice(patterns))


PLANTED: dict[str, Callable[[Random], str]] = {
    "mobile": _one_of(
        *("M#########", "M#### #####", "M####-#####", "+91 M#########", "+91-M####-#####", "+91M#########"),
        *("0M#########", "91 M#### #####", "(+91) M## ### ####", "M##-###-####", "M### ### ###", "0091 M#########"),
    ),
    "landline": _one_of("011-N#######", "(022) N### ####", "0N##-N######", "+91 40 N### ####", "+44 20 N### ####"),
    "aadhaar": _one_of("N### #### ####", "N###-####-####", "N###########"),
    "card": _one_of("4### #### #### ####", "5###-####-####-####", "6###############", "37## ###### #####"),
    "pan": lambda random: "{}P{}{}{}".format(
        *("".join(random.choices(string.ascii_uppercase, k=size)) for size in (3, 1)),
        _digits(random, "####"),
        random.choice(string.ascii_uppercase),
    ),
    "upi": lambda random: (
        f"{random.choice((_name(random), _digits(random, 'M#########')))}@"
        + random.choice(("ybl", "okaxis", "paytm", "upi", "oksbi"))
    ),
    "email": lambda random: (
        f"{_name(random)}.{_name(random)}"
        + random.choice(("@example.org", "@mail.example.co.in", " [at] example [dot] org", "(at)example.org"))
    ),
    "handle": lambda random: f"@{_name(random)}",
}


def ntrex(data: Path) -> dict[str, list[str]]:
    with gzip.open(data / "parallel/ntrex128.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    return {language: [row[language] for row in rows] for language in ZEROS}


def missed(sentences: list[str], zero: str, seed: int) -> Counter[str]:
    """One detail is planted in each sentence. It is missed if any four of its characters in a row are left."""
    random, scrub = Random(seed), Scrubber(b"salt", ())
    native = str.maketrans({digit: chr(ord(zero) + int(digit)) for digit in string.digits})
    misses: Counter[str] = Counter()
    for sentence in sentences:
        kind = random.choice(list(PLANTED))
        detail = PLANTED[kind](random)
        detail = detail.translate(native) if random.random() < 0.5 else detail
        words = sentence.split()
        words.insert(random.randint(0, len(words)), detail + random.choice(("", "", ",", ".", "।")))
        scrubbed, plain = scrub(" ".join(words)), scrub(sentence)
        pieces = (detail[start : start + 4] for start in range(len(detail) - 3))
        misses[kind] += any(piece in scrubbed and piece not in plain and piece == piece.strip() for piece in pieces)
    return +misses


def changed(sentences: list[str]) -> list[str]:
    scrub = Scrubber(b"salt", ReleaseSettings().public_handles)
    return [sentence for sentence in sentences if scrub(sentence) != sentence]


def main() -> None:
    for language, sentences in ntrex(Path(os.environ["PARAKH_EVAL_DATA"])).items():
        misses = sum((missed(sentences, ZEROS[language], seed) for seed in range(10, 15)), Counter[str]())
        started = time.process_time()
        touched = changed(sentences)
        rate = sum(map(len, sentences)) / (time.process_time() - started) / 1e6
        removed = 1 - misses.total() / (5 * len(sentences))
        print(
            f"{language}: {removed:.2%} removed {dict(misses)}; {len(touched)} of {len(sentences)} changed; "
            f"{rate:.1f}M characters/s"
        )


if __name__ == "__main__":
    main()
