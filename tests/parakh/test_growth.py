"""Twice the input must cost about twice the work, in every text rule and parser.

Processor time is noisy, so no single measurement decides anything. An input is doubled for as long as its cost grows
too fast, and a rule fails only if that goes on until one call takes a second. GROWTH_SCALE=10 makes a long run, with
more and larger inputs.
"""

import inspect
import json
import os
import pkgutil
import random
import re
import time
from annotationlib import Format
from contextlib import suppress
from importlib import import_module

import pytest

from parakh import ParakhError
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.settings import Settings
from parakh.crawler.extraction.page import extract_page
from parakh.crawler.forwarding import forwards_to
from parakh.crawler.importing import cells
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.pictures import references
from parakh.crawler.importing.reading import Reading
from parakh.crawler.listings import read_feed_or_sitemap, read_listing_page
from parakh.crawler.opt_outs import opt_outs
from parakh.crawler.outcomes import FetchError
from parakh.crawler.social.mastodon import read_status
from parakh.crawler.warc import RawPage
from parakh.crawler.web.training_rules import TrainingRules
from tests.support.files import write

SCALE = int(os.environ.get("GROWTH_SCALE", "1"))
URL = "https://news.example/a"
TEXT = [
    *")(1.@a,-/'\" \n#&<",
    "ि",
    "क्",
    "\u0301\u0316",
    "1 ",
    "a.",
    "Dr. ",
    "www.",
    "?”",
    "\u200d",
    "🙏",
    "नहीं ",
    "['a',",
]
HTML = [
    "<div>",
    "<p>a",
    "<b>",
    "<table><tr><td>",
    "<a href=a>",
    "<meta ",
    "<img src=a.jpg>",
    "<!--",
    "<li>",
    "<h1>a",
    "&",
]
ROWS = ['"', '",', 'a","b\n', '"a,fake\n', ",", "\n", "\t", " ", "a,fake\n"]
CHAT = ["1/1/24, ", "1/1/24, 9:05 - a: b\n", "<", "a.jpg ", "<a: ", "\u200e", "@\u2068", ":", " ", "\n"]


def seconds(rule, text):
    started = time.thread_time()
    with suppress(ValueError, ParakhError, FetchError):
        result = rule(text)
        if inspect.isgenerator(result):
            list(result)
    return time.thread_time() - started


def grows_too_fast(rule, unit, size):
    """A quadratic rule takes 16 times as long on an input that is doubled twice, and a linear one 4 times."""
    before, steps = seconds(rule, unit * (size // len(unit))), 0
    while steps < 2 or before < 1:
        steps += 1
        after = seconds(rule, unit * (size * 4**steps // len(unit)))
        if after < 8 * before or after < 0.0005:
            return False
        before = after
    return True


def awkward(pieces):
    """Each piece alone, and some seeded mixtures."""
    generator = random.Random(13)
    return [*pieces, *("".join(generator.choices(pieces, k=generator.randint(2, 4))) for _ in range(4 * SCALE))]


def text_rules():
    """Every public function that takes nothing but a text, so that a new rule is covered without being listed."""
    for package in map(import_module, ("parakh.corpus", "parakh.curation", "parakh.crawler", "parakh.modeling.inputs")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for name, rule in vars(import_module(module.name)).items():
                if inspect.isfunction(rule) and rule.__module__ == module.name and not name.startswith("_"):
                    needed = [
                        p
                        for p in inspect.signature(rule, annotation_format=Format.STRING).parameters.values()
                        if p.default is p.empty
                    ]
                    if [(p.name, p.annotation) for p in needed] in ([(n, "str")] for n in ("text", "url", "rating")):
                        yield f"{module.name}.{name}", rule


def test_the_measure_tells_quadratic_from_linear(monkeypatch):
    for power in (1, 2):
        monkeypatch.setitem(globals(), "seconds", lambda rule, text, power=power: (len(text) / 30_000) ** power)
        assert grows_too_fast(None, "a", 1000) == (power == 2)


def test_text_rules():
    rules = dict(text_rules()) | {"scrubber": Scrubber(b"salt", ()), "references": references, "cell": cells.value}
    assert "parakh.corpus.text.sentences" in rules
    for rule in rules.values():
        seconds(rule, "The first call may load a word list.")
    units = awkward(TEXT)
    assert [(name, u) for name, rule in rules.items() for u in units if grows_too_fast(rule, u, 1000 * SCALE)] == []


def page(html):
    return RawPage(URL, [("Refresh", "0;url=/b")], html.encode())


PARSERS = {
    "page": (lambda html: extract_page(html, URL), HTML),
    "opt-outs": (lambda html: opt_outs([], f'<meta name="robots" content="noai">{html}'), HTML),
    "refresh": (lambda html: forwards_to(page(html)), HTML),
    "listing": (lambda html: read_listing_page(page(html), re.compile("a")), HTML),
    "mastodon": (lambda html: read_status({"uri": "a", "account": {}, "content": html}), HTML),
    "feed": (lambda xml: read_feed_or_sitemap(page(f"<rss><channel><item>{xml}"), 10**9), ["<item>", "<a>", "&", "<"]),
    "sitemap": (lambda xml: read_feed_or_sitemap(page(f"<urlset>{xml}"), 10**9), ["<url>", "<![CDATA[", "&", "<loc>"]),
    "robots": (
        lambda text: TrainingRules(f"User-agent: *\nContent-Usage: {text}", "Parakh").refusing_all(URL),
        ["/*", "\nUser-agent: a", "\nContent-Usage: /a train-ai=y", ","],
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_parsers(name):
    parse, pieces = PARSERS[name]
    assert [unit for unit in awkward(pieces) if grows_too_fast(parse, unit, 8000 * SCALE)] == []


@pytest.mark.parametrize(
    ("name", "opening", "pieces"),
    [
        ("a.csv", "text,label\n", ROWS),
        ("a.tsv", "", ROWS),
        ("chat.txt", "15/03/24, 9:05 - Asha: ", CHAT),
        ("a.jsonl", "", ["[", '{"a":', json.dumps({"text": "a"}) + "\n", '"']),
        ("a.html", '<link rel="canonical" href="">', HTML),
    ],
    ids=["csv", "tsv", "chat", "jsonl", "html"],
)
def test_imports(tmp_path, name, opening, pieces):
    def read(text):
        reading = Reading([write(tmp_path / name, opening + text)], ImportOptions(source="s"), Settings())
        return reading.arrivals(reading.files[0])

    assert [unit for unit in awkward(pieces) if grows_too_fast(read, unit, 4000 * SCALE)] == []
