import gzip
import json
import re
import subprocess
import sys
import tomllib
from collections import Counter
from io import BytesIO
from itertools import combinations
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import feedparser
import imagehash
import pytest
from lxml import etree, html
from PIL import Image
from protego import Protego

from parakh import Workspace
from parakh.corpus.errors import ParakhError
from parakh.corpus.text import normalise, words
from parakh.corpus.verdicts import read_verdict
from parakh.crawler.extraction.page import extract_page
from parakh.demo.drawing import draw_jpeg
from parakh.demo.outlets import load_outlets
from parakh.demo.web import serve_demo_web

OUTLETS = load_outlets()
POSTS = [(outlet, post) for outlet in OUTLETS for post in outlet.posts]
fetch = build_opener(ProxyHandler({})).open


def read(url):
    with fetch(url) as response:
        return response.read()


def origin_of(sources_toml):
    return re.search(r"http://127\.0\.0\.1:\d+", sources_toml)[0]


@pytest.fixture(scope="module")
def sources_toml():
    with serve_demo_web() as text:
        yield text


@pytest.fixture
def origin(sources_toml):
    return origin_of(sources_toml)


def listed_by(source):
    for url in source.get("feeds", []):
        yield from (entry.link for entry in feedparser.parse(read(url)).entries)
    for url in source.get("sitemaps", []):
        news = gzip.decompress(read(etree.fromstring(read(url)).findtext(".//{*}loc")))
        yield from (location.text for location in etree.fromstring(news).iter("{*}loc"))
    for url in source.get("wordpress", []):
        with fetch(url) as response:
            assert response.headers["X-WP-TotalPages"] == "2"
        yield from (post["link"] for page in (1, 2) for post in json.loads(read(f"{url}?per_page=100&page={page}")))
    for url in source.get("listings", []):
        links = html.fromstring(read(url)).xpath("//a/@href")
        yield from (link for link in links if re.search(source["link_pattern"], link))


def test_each_source_lists_all_its_pages(sources_toml, origin):
    sources = tomllib.loads(sources_toml)["source"]
    for source, outlet in zip(sources, OUTLETS, strict=True):
        assert set(listed_by(source)) == {f"{origin}/{outlet.slug}/{post.path}" for post in outlet.posts}
        assert source["trusted"] == (source["kind"] == "news")
    assert {outlet.discovery for outlet in OUTLETS} == {"rss", "atom", "sitemap", "wordpress", "listing"}


def test_pages_are_marked_as_fiction_stay_on_loopback_and_extract_as_written(origin):
    for outlet, post in POSTS:
        if post.fault in ("missing", "garbage"):
            continue
        url = f"{origin}/{outlet.slug}/{post.path}"
        markup = read(url).decode()
        page = extract_page(markup, url)
        verdict = [post.review.rating] if post.review else []
        assert post.fiction in markup
        assert all(link.startswith(origin) for link in html.fromstring(markup).xpath("//@href | //@src"))
        assert page.text == normalise("\n".join([*post.paragraphs, *verdict]))
        assert (page.title, page.published_at) == (normalise(post.title), post.published.isoformat())
        assert [picture.caption for picture in page.pictures] == [normalise(post.caption)]
        assert [review.rating for review in page.reviews] == list(map(normalise, verdict))
        assert not page.is_index


def test_home_pages_are_index_pages(origin):
    homes = [f"{origin}/{outlet.slug}/" for outlet in OUTLETS]
    assert [home for home in homes if not extract_page(read(home).decode(), home).is_index] == []


def test_every_language_has_full_articles_and_both_labels():
    articles = [post for outlet, post in POSTS if outlet.kind == "news" and len(words(" ".join(post.paragraphs))) >= 55]
    counts = Counter(post.language for post in articles if not post.syndicated)
    assert {language for language in counts if counts[language] >= 5} == {"en", "gu", "hi", "mr", "te"}
    verdicts = Counter((post.language, read_verdict(post.review.rating)) for _, post in POSTS if post.review)
    assert all(verdicts[language, verdict] for language in counts for verdict in ("true", "mixed", "false"))
    assert verdicts["en", None] == 1


def test_faults(origin):
    faulty = {post.fault: (f"{origin}/{outlet.slug}/", post) for outlet, post in POSTS}
    url = {fault: home + post.path for fault, (home, post) in faulty.items()}
    robots = Protego.parse(read(f"{origin}/robots.txt").decode())
    assert [fault for fault in url if not robots.can_fetch(url[fault], "parakh")] == ["forbidden"]
    assert b'content="noai' in read(url["noai"])
    with pytest.raises(HTTPError, match="404"):
        read(url["missing"])
    with pytest.raises(UnicodeDecodeError):
        read(url["garbage"]).decode()
    home, post = faulty["broken_picture"]
    jpeg = read(f"{home}pictures/{post.picture}.jpg")
    with pytest.raises(OSError):
        Image.open(BytesIO(jpeg)).load()


def test_pictures_from_different_seeds_do_not_look_alike():
    hashes = [imagehash.phash(Image.open(BytesIO(draw_jpeg(seed)))) for seed in {post.picture for _, post in POSTS}]
    assert min(one - other for one, other in combinations(hashes, 2)) > 12


def test_a_port_can_be_chosen_and_a_busy_one_is_named():
    with serve_demo_web() as first:
        port = urlsplit(origin_of(first)).port
        with pytest.raises(ParakhError, match=str(port)), serve_demo_web(port):
            pass
    with serve_demo_web(port) as second:
        assert second == first


def test_the_demo_tells_its_story_in_one_screen(tmp_path, monkeypatch):
    monkeypatch.delenv("PARAKH_MODELS")
    command = [sys.executable, "-m", "parakh", "demo"]
    told = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert len(told.splitlines()) <= 24 and max(map(len, told.splitlines())) <= 100
    scores = {name: float(score) for name, score in re.findall(r"(all|fair) +([01]\.\d\d)", told)}
    assert scores["all"] > scores["fair"]
    assert int(re.search(r"gives the label (\d+)%", told)[1]) >= 70
    assert all((tmp_path / line.strip()).is_file() for line in told.splitlines()[-2:])
    articles = [row for row in Workspace(tmp_path / "parakh-demo").export() if row["kind"] == "article"]
    assert any(row["evidence"][0]["close"] for row in articles if row["evidence"])
    assert any(row["topic"] for row in articles)
