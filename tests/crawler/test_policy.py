import asyncio
import json
import socket
import time
from email.utils import formatdate
from itertools import pairwise

import psutil
import pytest

from parakh.crawler.web.guard import GuardedLoop, is_public
from tests.support.files import gzipped
from tests.support.pages import article, drawing, encoded, figure, publish, rss
from tests.support.site import Reply
from tests.support.workspaces import configure, kept, not_fetched


@pytest.fixture
def crawl(workspace, site):
    def run(*links, settings="", **source):
        site["/feed"] = rss(*links)
        configure(workspace, {"feeds": [site.url("/feed")], **source}, crawl=settings)
        return workspace.crawl()["outlet"]

    return run


def redirect(to):
    return Reply(status=302, headers={"Location": to})


def in_turn(*replies):
    remaining = list(replies)
    return lambda hit: remaining.pop(0) if len(remaining) > 1 else remaining[0]


@pytest.mark.parametrize(
    "robots",
    [
        "\ufeffUser-agent: *\nDisallow: /\n",
        "User-agent: *\nAllow: /\n\nUser-agent: parakh\nDisallow: /\n",
        "USER-AGENT: *\r\nDISALLOW: /*e*d$\r\n",
    ],
)
def test_robots_rules_keep_the_crawler_out(crawl, site, workspace, robots):
    site["/robots.txt"] = robots
    assert crawl(*publish(site, 1)).new == 0
    assert not site.asked("/feed")
    assert "forbidden" in not_fetched(workspace)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_robots_file_that_cannot_be_read_means_stay_out_for_now(crawl, site, workspace, status):
    site["/robots.txt"] = Reply("<html>Back soon</html>", status)
    links = publish(site, 2)
    crawl(*links)
    assert set(site.asked()) == {"/robots.txt"}
    assert f"robots.txt could not be read: HTTP {status}" in not_fetched(workspace)["postponed"].detail
    site["/robots.txt"] = Reply(status=403)
    assert crawl(*links).new == 2
    assert not not_fetched(workspace)


def test_an_unreachable_host_is_recorded(workspace):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        configure(workspace, {"feeds": [f"http://127.0.0.1:{unlistening.getsockname()[1]}/feed"]})
        assert "robots.txt could not be read" in workspace.crawl()["outlet"].warnings[0]


def test_a_redirect_obeys_robots_and_a_lifted_rule_is_noticed(crawl, site, workspace):
    site["/robots.txt"] = redirect("/rules")
    site["/rules"] = "User-agent: *\nDisallow: /private"
    site["/go"], site["/private"] = redirect("/private"), article(1)
    assert crawl(site.url("/go")).not_fetched == {"forbidden": 1}
    assert not site.asked("/private")
    site["/rules"] = ""
    crawl(site.url("/go"))
    assert [row["url"] for row in kept(workspace)] == [site.url("/private")]


@pytest.mark.parametrize(("crawl_delay", "delay"), [(0.4, 0.05), (0.05, 0.4)])
def test_the_longer_delay_separates_all_requests(crawl, site, crawl_delay, delay):
    site["/robots.txt"] = f"User-agent: *\nCrawl-delay: {crawl_delay}"
    assert crawl(*publish(site, 3), delay=delay).new == 3
    assert min(later.at - earlier.at for earlier, later in pairwise(site.hits)) >= 0.4


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_waited_for(crawl, site, as_date):
    def busy(hit):
        site["/a"] = article(1)
        return Reply(status=429, headers={"Retry-After": formatdate(time.time() + 2, usegmt=True) if as_date else "1"})

    site["/a"] = busy
    assert crawl(site.url("/a")).new == 1
    first, second = (hit.at for hit in site.hits if hit.path == "/a")
    assert second - first >= 1


def test_a_long_retry_after_outlasts_the_crawl(crawl, site):
    site["/a"] = Reply(status=503, headers={"Retry-After": "3600"})
    assert crawl(site.url("/a")).not_fetched == {"postponed": 1}
    site.hits.clear()
    crawl(site.url("/a"))
    assert not site.hits


def test_retries_back_off_and_a_missing_page_is_not_retried(crawl, site, workspace):
    site["/a"] = in_turn(Reply(status=500), Reply(status=502), article(1))
    site["/feed"] = rss(site.url("/a"), site.url("/missing"))
    configure(workspace, {"feeds": [site.url("/feed")]})
    (workspace.root / "parakh.toml").write_text("[crawl]\nbackoff = 0.2")
    assert workspace.crawl()["outlet"].new == 1
    first, second, third = (hit.at for hit in site.hits if hit.path == "/a")
    assert second - first >= 0.2
    assert third - second >= 0.4
    workspace.crawl()
    assert len(site.asked("/missing")) == 1
    site["/missing"] = article(2)
    assert workspace.crawl(retry_failed=True)["outlet"].new == 1


@pytest.mark.parametrize(
    ("head", "headers", "allowed"),
    [
        ('<meta name="robots" content="index, NoAI">', {}, False),
        ('<meta content="1" name="tdm-reservation">', {}, False),
        ("", {"X-Robots-Tag": "noai"}, False),
        ("", {"X-Robots-Tag": "parakh: noai"}, False),
        ("", {"TDM-Reservation": "1"}, False),
        ("", {"Content-Usage": "search=y, train-ai=n"}, False),
        ("", {"Content-Usage": "bots=n"}, False),
        ("", {"Content-Signal": "ai-train=no"}, False),
        ("", {"Content-Usage": "bots=n, train-ai=y"}, True),
        ("", {"X-Robots-Tag": "otherbot: noai"}, True),
        ('<meta name="tdm-reservation" content="0"><meta name="description" content="On noai">', {}, True),
    ],
)
def test_a_page_that_opts_out_is_not_stored(crawl, site, workspace, head, headers, allowed):
    site["/a"] = Reply(article(1, head), headers=headers)
    assert crawl(site.url("/a")).not_fetched == ({} if allowed else {"opted_out": 1})
    assert (workspace.root / "raw").exists() == allowed


def test_tdmrep_takes_the_first_rule_that_matches(crawl, site):
    rules = [{"location": "/a/0$", "tdm-reservation": 0}, {"location": "/a/*", "tdm-reservation": 1}]
    site["/.well-known/tdmrep.json"] = json.dumps(rules)
    assert crawl(*publish(site, 3)).not_fetched == {"opted_out": 2}
    assert site.asked("/a") == ["/a/0"]


def test_a_content_signal_against_training_is_an_opt_out(crawl, site, workspace):
    site["/robots.txt"] = "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /"
    crawl(*publish(site, 1))
    assert site.asked() == ["/robots.txt"]
    assert "opted_out" in not_fetched(workspace)


@pytest.mark.parametrize(
    ("robots", "fetched"),
    [
        ("User-agent: GPTBot\nContent-Signal: ai-train=no\n\nUser-agent: *\nAllow: /", "012"),
        ("User-agent: *\nContent-Signal: ai-train=no\nUser-agent: Parakh\nContent-Signal: ai-train=yes", "012"),
        ("User-agent: *\nAllow: /\nUser-agent: GPTBot\nContent-Usage: train-ai=n", "012"),
        ("User-agent: GPTBot\nUser-agent: parakh\nContent-Signal: /a/1 search=yes, ai-train=no", "02"),
        ("User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /*/2$\ttrain-ai=y # ours", "2"),
        ("User-agent: *\nContent-Usage: /a/ train-ai=y\nContent-Usage: /a/ train-ai=n", ""),
        ("User-agent: *\nContent-Usage: train-ai=y\nContent-Signal: /a/0 ai-train=no", "12"),
        ("Content-Usage: train-ai=n\n\nUser-agent: Parakh\nAllow: /", ""),
    ],
)
def test_rules_on_training_hold_for_their_group_and_their_path(crawl, site, robots, fetched):
    site["/robots.txt"] = robots
    crawl(*publish(site, 3))
    assert sorted(site.asked("/a")) == [f"/a/{number}" for number in fetched]


@pytest.mark.parametrize(
    "headers",
    [{"Content-Security-Policy": "a " * 30_000}, {f"X-Extra-{n}": "a" for n in range(300)}],
    ids=["long", "many"],
)
def test_large_headers_shut_nothing_out(crawl, site, workspace, headers):
    site["/robots.txt"], site["/a"] = (
        Reply("User-agent: *\nAllow: /", headers=headers),
        Reply(article(1), headers=headers),
    )
    crawl(site.url("/a"))
    assert [row["title"] for row in kept(workspace)] == ["Story 1"]


def test_an_address_is_sent_as_it_was_signed(crawl, site):
    signed = "/w%2C600/https%3A%2F%2Fa.example%2Fp.jpg?sig=a%2Fb%3Ac%2Cd%7E"
    site[signed], site["/go.jpg"] = encoded(drawing(1)), redirect(signed)
    site["/%E0%A4%95%20b"] = article(1, body=figure(signed) + figure("/go.jpg"))
    assert crawl(site.url("/क b")).pictures == 2


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


def test_a_stub_that_forwards_is_followed_under_the_policy(crawl, site, new_site, workspace):
    inner = new_site()
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    pages = {
        "/go": refresh("0;url=/on") + "<p>Redirecting</p>",
        "/by-header": Reply("", headers={"Refresh": "0; url=/other"}),
        "/idle": article(2, refresh("600; url=/")),
        "/loop": refresh("0; url=/round"),
        "/to-private": refresh("0; url=/private"),
        "/to-inner": refresh(f"0; url={inner.url('/a')}"),
    }
    site.pages |= {**pages, "/on": refresh("3; URL='story'"), "/round": refresh("0; /loop")}
    site["/story"], site["/other"] = article(1), article(3)
    assert crawl(*map(site.url, pages)).not_fetched == {"unavailable": 1, "forbidden": 1, "private_address": 1}
    assert {row["url"] for row in kept(workspace)} == set(map(site.url, ("/story", "/other", "/idle")))
    assert not inner.hits


def test_noimageai_keeps_the_text_and_leaves_the_pictures(crawl, site):
    site["/p.jpg"] = encoded(drawing(1))
    site["/q.jpg"] = Reply(encoded(drawing(2)), headers={"X-Robots-Tag": "noimageai"})
    site["/a"] = article(1, '<meta name="robots" content="noimageai">', figure("/p.jpg"))
    site["/b"] = article(2, body=figure("/q.jpg"))
    report = crawl(site.url("/a"), site.url("/b"))
    assert (report.new, report.pictures, report.not_fetched) == (2, 0, {"opted_out": 1})
    assert not site.asked("/p.jpg")


def test_nothing_leads_to_an_unregistered_private_address(crawl, site, new_site, workspace):
    inner = new_site()
    site["/hop"] = redirect(inner.url("/by-redirect"))
    site["/a"] = article(1, body=figure(inner.url("/by-picture.jpg")))
    by_name = f"http://localhost:{inner.server_port}/by-name"
    report = crawl(inner.url("/by-link"), by_name, site.url("/hop"), site.url("/a"), "file:///etc/hostname")
    assert (report.new, report.not_fetched) == (1, {"private_address": 4})
    assert not inner.hits


def test_a_name_that_changes_its_address_is_stopped_at_the_socket(site):
    with asyncio.Runner(loop_factory=GuardedLoop) as runner, pytest.raises(PermissionError):
        runner.run(asyncio.open_connection("127.0.0.1", site.server_port))


@pytest.mark.parametrize("address", ["127.0.0.2", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"])
def test_loopback_in_any_spelling_is_private(address):
    assert not is_public(address)


def test_size_is_capped_before_and_after_decompression(crawl, site):
    site["/big"] = article(1) + " " * 200_000
    site["/bomb"] = Reply(gzipped(b" " * 20_000_000), headers={"Content-Encoding": "gzip"})
    site["/packed"] = Reply(gzipped(article(2)), headers={"Content-Encoding": "gzip"})
    report = crawl(*map(site.url, ("/big", "/bomb", "/packed")), settings="max_page_mb = 0.1")
    assert (report.new, report.not_fetched) == (1, {"too_large": 2})


def test_a_redirect_loop_fails_alone(crawl, site):
    site["/loop"] = redirect("/loop")
    report = crawl(site.url("/loop"), *publish(site, 1))
    assert (report.new, report.not_fetched) == (1, {"unavailable": 1})


def test_the_crawler_names_itself_and_listens_nowhere(crawl, site):
    def listening():
        return {c.laddr for c in psutil.Process().net_connections() if c.status == psutil.CONN_LISTEN}

    before, during = listening(), []
    site["/a"] = lambda hit: during.append(listening()) or article(1)
    crawl(site.url("/a"), settings='contact = "curator@example.org"')
    assert during == [before]
    for hit in site.hits:
        assert hit.headers["User-Agent"].startswith("Parakh/")
        assert "curator@example.org" in hit.headers["User-Agent"]
