"""Damaged input to the parsers that are ours. Each gives a result or its documented error, and nothing else.

HYPOTHESIS_EXAMPLES=20000 makes a long run of these.
"""

import json
import os
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from parakh import ParakhError
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.text import normalise, sentences
from parakh.corpus.verdicts import read_verdict
from parakh.crawler.extraction.page import extract_page
from parakh.crawler.forwarding import forwards_to
from parakh.crawler.importing.python_lists import read_list
from parakh.crawler.listings import read_feed_or_sitemap, read_wordpress
from parakh.crawler.outcomes import FetchError
from parakh.crawler.warc import RawPage
from parakh.crawler.web.training_rules import TrainingRules
from parakh.curation.amounts import amounts
from parakh.curation.variants.attacks import ATTACKS, attack
from tests.support import pages
from tests.support.files import as_bytes, columnar, ods, write, xlsx, zipped

fuzzed = settings(
    max_examples=int(os.environ.get("HYPOTHESIS_EXAMPLES", "150")),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
KEYS = """
    @type @graph claimReviewed reviewRating alternateName itemReviewed appearance url author name datePublished image
    headline articleBody text label id id_str full_text user created_at data includes media claims claimReview
    textualRating messages date link date_gmt account content record post uri tweet type message chats list
""".split()  # noqa: SIM905
PIECES = [*"0123456789 ,.-+@()[]/\n₹०९੭²", "लाख", "नहीं", "क़ि", "\u200d", "🙏", "at", "gmail", "com", "false", "www."]
scalars = st.one_of(
    st.sampled_from(
        [None, True, -1, 1e300, 2**70, "", "ClaimReview", "NewsArticle", "fake", "2024-13-45", "http://[", "\ud800"]
    ),
    st.text(max_size=20),
)
documents = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6)
)


@st.composite
def damaged(draw, *samples):
    content = as_bytes(draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(0, 4))):
        at, length = draw(st.integers(0, len(content))), draw(st.integers(0, 12))
        content = (
            content[:at]
            + draw(st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"<", b"&#0;", b"["]))
            + content[at + length :]
        )
    return content


@fuzzed
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text())
def test_text_rules(text):
    text = normalise(text)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
    assert read_verdict(text) == read_verdict(f" {text} ")
    assert not amounts(text).missing_from(amounts(text))
    assert Scrubber(b"salt", ())(text).count("\n") == text.count("\n")
    assert all(len(attack(name, text, 0).split()) == len(text.split()) for name in ATTACKS)


@fuzzed
@given(documents)
def test_structured_data_in_a_page(document):
    page = pages.article(1, head=f'<script type="application/ld+json">{json.dumps(document)}</script>')
    assert pages.prose("1-2", 40) in extract_page(page, "https://example.org/news/story-1").text


@fuzzed
@given(
    damaged(pages.rss(("https://example.org/a", "2024-03-15")), pages.sitemap(("https://example.org/a", "2024")))
    | documents.map(lambda one: json.dumps(one).encode())
)
def test_listings(content):
    page = RawPage("https://example.org/feed", [], content)
    for read in (lambda: read_feed_or_sitemap(page, 10_000), lambda: read_wordpress(page)):
        with suppress(FetchError):
            assert all(entry.url.startswith("http") for entry in read().entries)


@fuzzed
@given(
    st.tuples(
        st.just("csv"), damaged('id,text,label,date,followers\n1,"एक, दो",fake,15/03/2024,1.2K\n2,three,real,,7\n')
    )
    | st.tuples(st.sampled_from(["json", "jsonl"]), documents.map(lambda one: json.dumps(one).encode()))
)
def test_imports(workspace, tmp_path, file):
    (path := tmp_path / f"file.{file[0]}").write_bytes(file[1])
    accounts_for_every_row(workspace, path)


CHAT = (
    "15/03/24, 9:05 pm - Asha: IMG-1.jpg (file attached)\nदेखो\n16/03/24, 9:06 pm - Ravi left\n",
    "[15 Mar 2024, 21:05:12] Asha: one\n\u200e[16 Mar 2024, 21:05:13] Ravi: two \u200e<attached: 1-PHOTO.jpg>\n",
)
TWEETS = (
    'window.YTD.tweets.part0 = [{"tweet": {"id_str": "1", "full_text": "a", "created_at": "", "retweet_count": "1"}}]'
)
TELEGRAM = {
    "chats": {"list": [{"type": "a", "id": 1, "messages": [{"id": 1, "type": "message", "date": "", "text": ["a"]}]}]}
}
TABLE = [["text", "label"], ["one", "fake"], ["two", "real"]]
SAMPLES = {
    "chat.txt": CHAT,
    "tweets.js": [TWEETS],
    "result.json": [TELEGRAM],
    "rows.tsv": ['1\tfake\t"one\n2\treal\ttwo"\n'],
    "a.zip": [
        zipped(
            {"Fake/1.txt": "one", "a.csv": "text,image\ntwo,a.jpg", "a.jpg": b"", "b.zip": zipped({"c.txt": CHAT[0]})}
        )
    ],
    "a.parquet": [columnar({"text": ["one", "one"], "tags": [["a"], []]})],
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(fuzzed, max_examples=fuzzed.max_examples // 2)
@given(st.data())
def test_damaged_exports_and_archives(workspace, tmp_path, name, data):
    options = {"no_header": True, "text": 3} if name == "rows.tsv" else {}
    accounts_for_every_row(workspace, write(tmp_path / name, data.draw(damaged(*SAMPLES[name]))), **options)


@settings(fuzzed, max_examples=fuzzed.max_examples // 10)
@given(st.sampled_from([xlsx(TABLE), ods(TABLE)]), st.data())
def test_damaged_workbooks(workspace, tmp_path, book, data):
    with ZipFile(BytesIO(book)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = next(name for name in members if name.endswith(("sheet1.xml", "content.xml")))
    members[sheet] = data.draw(damaged(members[sheet]))
    accounts_for_every_row(workspace, write(tmp_path / "a.xlsx", zipped(members)))


def accounts_for_every_row(workspace, path, **options):
    with suppress(ParakhError):
        for file in workspace.import_files(path, source="fuzz", fetch_pictures=False, **options).files:
            assert file.rows == file.added + file.updated + file.unchanged + file.bad + file.skipped.total()


@fuzzed
@given(st.lists(st.text()))
def test_a_saved_list_is_read_back(texts):
    assert read_list(repr(texts)) == read_list(json.dumps(texts)) == texts


@fuzzed
@given(damaged("User-agent: *\nContent-Usage: /a* train-ai=n\n", '<meta http-equiv="refresh" content="0;url=/b">'))
def test_rules_on_training_and_refreshes(content):
    assert TrainingRules(content.decode(errors="replace"), "Parakh").refusing("https://example.org/a") in (
        None,
        "content-usage",
    )
    assert (forwards_to(RawPage("https://example.org/a", [], content)) or "http").startswith("http")
