"""A fictional archive with the fault that real datasets have: most fakes are forwards, and most news is headlines."""

import csv
from itertools import product
from pathlib import Path
from random import Random

from parakh.corpus.datafiles import Strict, read_toml

_ROWS = 600
_IN_THE_OTHER_STYLE, _WITH_THE_OTHER_DEED = 0.17, 0.3


class _Parts(Strict):
    place_starts: list[str]
    place_ends: list[str]
    who: list[str]
    what: list[str]
    when: list[str]
    alarming: list[str]
    ordinary: list[str]
    forwarded: list[str]
    headlines: list[str]


def write_archive(path: Path) -> None:
    parts, random = read_toml(Path(__file__).with_suffix(".toml"), _Parts), Random(0)
    places = list(map("".join, product(parts.place_starts, parts.place_ends)))
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("text", "label", "language"))
        for number, (who, what) in enumerate(random.sample(list(product(parts.who, parts.what)), _ROWS)):
            is_fake = number % 2 == 0
            forms = parts.forwarded if is_fake != (random.random() < _IN_THE_OTHER_STYLE) else parts.headlines
            deeds = parts.alarming if is_fake != (random.random() < _WITH_THE_OTHER_DEED) else parts.ordinary
            place, deed, when = map(random.choice, (places, deeds, parts.when))
            text = random.choice(forms).format(who=who, what=what, place=place, deed=deed, when=when)
            table.writerow((text[0].upper() + text[1:], "fake" if is_fake else "real", "en"))
