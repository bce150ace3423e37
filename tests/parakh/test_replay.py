"""The main job on real outlets' saved pages, feeds and robots files; every outside link rewritten to loopback."""

import gzip
import html
import json
import re
import socket
from urllib.parse import urlsplit

import datasets
import pytest

from parakh import Workspace
from parakh.corpus.text import normalise, words
from tests.support.pages import drawing, encoded, on_loopback, rss
from tests.support.site import Reply, Site
from tests.support.workspaces import configure, kept


class Mirror(dict):
    """Any address that looks like a picture's gives a drawing: the real pictures were not saved."""

    def get(self, path, default=None):
        if path not in self and re.search(r"\.(jpe?g|png|webp)|photo|image", path, re.IGNORECASE):
            return Reply(encoded(drawing(path)), type="image/jpeg")
        return super().get(path, default)


def saved(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def manifest(folder):
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module", autouse=True)
def no_outside_hosts():
    """The crawler looks every host up first, so a link that escaped rewriting is stopped here."""
    look_up, escaped = socket.getaddrinfo, []

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            escaped.append(host)
            raise PermissionError(host)
        return look_up(host, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", only_loopback)
        yield
    assert not escaped


@pytest.fixture(scope="module")
def replay(eval_data, tmp_path_factory, no_outside_hosts):
    workspace = Workspace.init(tmp_path_factory.mktemp("replay"))
    with Site() as site:
        site.pages = Mirror()
        pages = {}
        for name in ("news_pages", "factcheck_pages"):
            for page in manifest(eval_data / name):
                # A listing may be known by the end of its address, as in "/page/2".
                ending = urlsplit(page["url"]).path.rstrip("/") if page["page_type"] == "index" else ""
                path = f"/{name}/{page['file']}{ending}"
                site[path] = on_loopback(saved(eval_data / name / page["file"]), site)
                pages[site.url(path)] = page
            site[f"/{name}.rss"] = rss(*(url for url in pages if name in url))
        configure(
            workspace,
            {"name": "news", "feeds": [site.url("/news_pages.rss")], "trusted": True},
            {"name": "checkers", "kind": "factcheck", "feeds": [site.url("/factcheck_pages.rss")]},
        )
        run = workspace.run("1.0")
    return workspace, run, pages


def test_articles_are_kept_in_their_language_and_index_pages_are_not(replay):
    workspace, _, pages = replay
    rows = {row["url"]: row for row in workspace.export() if row["kind"] != "claim"}
    assert rows.keys() == pages.keys()
    for url, page in pages.items():
        if page["file"] == "gu/sandesh.com_7952993d.html.gz":
            # An empty home page, known as one only at the root of its site.
            assert rows[url]["reason"] == "too_short"
        else:
            assert (rows[url]["reason"] == "index_page") == (page["page_type"] == "index"), url
        if page["page_type"] == "article" and "/news_pages/" in url:
            assert (rows[url]["language"], rows[url]["label"]) == (page["language"], "real"), url
            # This page shows under 50 words before its paywall, and declares no body.
            teaser = page["file"] == "hi/bhaskar.com_b59fd6f6.html.gz"
            assert rows[url]["reason"] in (("too_short",) if teaser else (None, "duplicate")), url
    assert not workspace.status().failures


def test_every_saved_claim_review_gives_its_claim_and_label(replay, eval_data):
    workspace, _, pages = replay
    claims = {pages[row["url"]]["file"]: row for row in workspace.export() if row["kind"] == "claim"}
    reviews = [json.loads(line) for line in (eval_data / "claimreview/from_pages.jsonl").read_text().splitlines()]
    assert len(claims) == len(reviews) == 19
    labels = {"False": "fake", "Mostly false": "fake", "Misleading": "fake", "True": "real"}
    for review in reviews:
        claim, written = claims[review["page"].removeprefix("factcheck_pages/")], review["claimreview"]
        stated = written["claimReviewed"]
        assert words(claim["text"]) == words(normalise(html.unescape(stated if isinstance(stated, str) else stated[0])))
        rating = written["reviewRating"].get("alternateName") or written["reviewRating"]["name"]
        assert claim["label"] == labels.get(rating.strip().capitalize()), rating


def test_the_release_loads(replay, tmp_path):
    workspace, run, _ = replay
    loaded = datasets.load_dataset(str(run.release.path), cache_dir=str(tmp_path))
    rows = [row for split in loaded.values() for row in split]
    assert sorted(row["id"] for row in rows) == sorted(row["id"] for row in kept(workspace) if row["label"])
    assert {(row["kind"], row["label"]) for row in rows} >= {("claim", 0), ("article", 1)}
    assert "factcheck" not in {row["kind"] for row in rows}
    assert sum(image.width > 0 for row in rows for image in row["images"]) >= 15


def test_every_saved_feed_and_sitemap_lists_its_articles(workspace, site, eval_data):
    discovery = eval_data / "discovery"
    files = [*discovery.glob("feeds/*"), *discovery.glob("sitemaps/*"), discovery / "api/thip_wp_v2_posts.json.gz"]
    sources = []
    for path in files:
        site[f"/{path.name}"] = Reply(on_loopback(saved(path), site), type="application/octet-stream")
        key = {"api": "wordpress"}.get(path.parent.name, path.parent.name)
        sources.append({"name": path.name, key: [site.url(f"/{path.name}")]})
    configure(workspace, *sources)
    found = {check.name: check.addresses[0] for check in workspace.check_sources()}
    assert found.pop("newtral_index.xml").detail == "HTTP 404"
    for path in files:
        marker = {"feeds": rb"<(?:item|entry)[\s>]", "sitemaps": rb"<url>", "api": rb'"date_gmt"'}[path.parent.name]
        listed = len(re.findall(marker, saved(path)))
        assert path.name not in found or found[path.name].entries == listed, path.name


def test_every_saved_robots_file_is_obeyed(workspace, new_site, eval_data):
    sources, forbidden = [], {}
    for path in sorted(eval_data.glob("discovery/robots/*")):
        site = new_site()
        site["/robots.txt"] = on_loopback(saved(path), site)
        group = re.search(
            r"(?ims)^user-agent:\s*\*\s*$(.*?)(?:^user-agent|\Z)", saved(path).decode("utf-8-sig", "replace")
        )
        rules = re.findall(r"(?im)^disallow:[ \t]*(/[\w/.-]+)\s*$", group[1]) if group else []
        site["/latest-stories"] = rss(site.url("/a-story"), *map(site.url, rules[:3]))
        sources.append({"name": path.name, "feeds": [site.url("/latest-stories")]})
        forbidden[site] = rules[:3]
    configure(workspace, *sources)
    workspace.crawl()
    assert sum(map(len, forbidden.values())) > 20
    for site, paths in forbidden.items():
        assert site.asked("/a-story")
        assert not set(paths) & set(site.asked())
