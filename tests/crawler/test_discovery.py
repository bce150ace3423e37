import json
import shutil

import pytest
from warcio.archiveiterator import ArchiveIterator

from parakh import ParakhError
from parakh.crawler import frontier
from parakh.crawler.pages import crawl_pages
from tests.support.files import gzipped
from tests.support.pages import article, drawing, encoded, factcheck, figure, publish, rss, sitemap
from tests.support.site import Reply
from tests.support.workspaces import configure, kept, not_fetched


def urls(workspace):
    return sorted(row["url"] for row in kept(workspace))


def test_a_second_crawl_reads_the_sitemap_again_and_fetches_only_the_new_page(workspace, site):
    links = publish(site, 3)
    site["/map"] = sitemap(*links[:2])
    configure(workspace, {"sitemaps": [site.url("/map")]})
    workspace.crawl()
    site["/map"] = sitemap(*links, f"{links[0]}?utm_source=feed#top")
    site.hits.clear()
    workspace.crawl()
    assert site.asked("/a") == ["/a/2"]
    assert urls(workspace) == links


def test_sitemaps_are_judged_by_content_and_a_bad_one_fails_alone(workspace, site):
    links = publish(site, 3)
    site["/a/3?x=1&y=2"] = article(3)
    children = ["/empty.xml", "/sitemap.xml?page=2", "/packed", "/bomb.gz", "/cut.gz", "/list.txt", "/index.xml"]
    site["/index.xml"] = sitemap(*map(site.url, children), index=True)
    site["/empty.xml"] = ""
    site["/sitemap.xml?page=2"] = "\ufeff\n\n" + sitemap(links[0], site.url("/a/3?x=1&y=2"))
    site["/packed"] = Reply(gzipped(sitemap(links[1])), type="application/octet-stream")
    site["/bomb.gz"] = gzipped(b" " * 5_000_000)
    site["/cut.gz"] = gzipped(sitemap(*links))[:40]
    site["/list.txt"] = f"{links[2]}\r\n"
    configure(workspace, {"sitemaps": [site.url("/index.xml")]}, crawl="max_listing_mb = 1")
    assert len(workspace.crawl()["outlet"].warnings) == 3
    assert urls(workspace) == [*links, site.url("/a/3?x=1&y=2")]
    assert {name: problem.count for name, problem in not_fetched(workspace).items()} == {
        "unreadable": 2,
        "too_large": 1,
    }


def test_a_source_counts_as_read_if_any_of_its_listings_is(workspace, site):
    site["/empty"], site["/page"], site["/api/v1/timelines/tag/news"] = rss(), article(1), "[]"
    configure(
        workspace,
        {"name": "partly", "feeds": [site.url("/gone"), site.url("/empty")]},
        {"name": "api", "mastodon": [site.url("/tags/news")]},
        {"name": "broken", "feeds": [site.url("/gone"), site.url("/page")], "mastodon": [site.url("/tags/gone")]},
    )
    for _ in range(2):
        assert [report.read for report in workspace.crawl().values()] == [True, True, False]


def test_an_old_unchanged_sitemap_is_read_once(workspace, site):
    site["/index"] = sitemap((site.url("/2020"), "2020-12-31"), site.url("/undated"), index=True)
    site["/2020"], site["/undated"] = sitemap(*publish(site, 1)), sitemap()
    configure(workspace, {"sitemaps": [site.url("/index")]})
    workspace.crawl()
    workspace.crawl()
    assert (len(site.asked("/2020")), len(site.asked("/undated"))) == (1, 2)


@pytest.mark.parametrize(
    ("written", "read"),
    [("2024/3/15 10:00:00", "2024-03-15T10:00:00"), ("15 March 2024 10:00 IST", "2024-03-15T10:00:00+05:30")],
)
def test_a_feed_dates_a_page_that_does_not_date_itself(workspace, site, written, read):
    site["/feed"] = rss((publish(site, 1)[0], written))
    configure(workspace, {"feeds": [site.url("/feed")]})
    workspace.crawl()
    assert kept(workspace)[0]["published_at"] == read


def test_the_date_range_holds_before_and_after_fetching(workspace, site):
    early, inside, late = publish(site, 3)
    site["/undated"] = article(9, '<meta property="article:published_time" content="2019-05-05T10:00:00Z">')
    site["/feed"] = rss((early, "2024-02-29"), (inside, "2024-03-31"), (late, "2024-04-01"), site.url("/undated"))
    source = {"feeds": [site.url("/feed")], "since": "2024-03-01", "until": "2024-03-31"}
    configure(workspace, source)
    workspace.crawl()
    assert site.asked("/a") == ["/a/1"]
    assert {row["url"]: row["reason"] for row in workspace.export()} == {
        inside: None,
        site.url("/undated"): "outside_dates",
    }
    configure(workspace, {**source, "since": "2019-01-01"})
    workspace.crawl()
    assert urls(workspace) == [early, inside, site.url("/undated")]


def test_a_limit_takes_the_newest_and_leaves_the_rest_for_later(workspace, site):
    links = publish(site, 5)
    site["/feed"] = rss(*((url, f"2024-03-0{day}") for day, url in enumerate([*links, site.url("/gone")], 1)))
    configure(workspace, {"feeds": [site.url("/feed")], "limit": 2})
    workspace.crawl()
    assert urls(workspace) == links[3:]
    workspace.crawl()
    assert urls(workspace) == links[1:]


def wordpress(site, links, per_page=2):
    def answer(hit):
        page, pages = int(hit.query.get("page", 1)), -(-len(links) // per_page)
        if page > pages:
            return Reply('{"code": "rest_post_invalid_page_number"}', 400)
        dates = {"date": "2024-03-15T10:00:00", "date_gmt": "2024-03-15T04:30:00"}
        posts = [{"link": link, **dates} for link in links[(page - 1) * per_page : page * per_page]]
        return Reply(json.dumps(posts), headers={"X-WP-TotalPages": pages}, type="application/json")

    site["/wp-json/wp/v2/posts"] = answer
    return site.url("/wp-json/wp/v2/posts")


def test_wordpress_is_paged_to_the_end_once_and_then_only_as_far_as_is_new(workspace, site):
    links = publish(site, 8)
    configure(workspace, {"wordpress": [wordpress(site, links[1:]) + "?categories=7"]})
    assert workspace.crawl()["outlet"].new == 7
    assert {row["published_at"] for row in kept(workspace)} == {"2024-03-15T10:00:00+05:30"}
    wordpress(site, links)
    site.hits.clear()
    assert workspace.crawl()["outlet"].new == 1
    assert [hit.query["categories"] for hit in site.hits if "wp-json" in hit.path] == ["7", "7"]


def test_a_walk_that_a_limit_cut_short_goes_on_in_the_next_crawl(workspace, site):
    configure(workspace, {"wordpress": [wordpress(site, publish(site, 5))], "limit": 2})
    assert [workspace.crawl()["outlet"].new for _ in range(4)] == [2, 2, 1, 0]


def test_listing_pages_follow_the_pattern_and_the_next_link(workspace, site):
    links = publish(site, 2)
    site["/list"] = '<a href="/a/0">One</a> <a href="/about">About</a> <a rel="next" href="/list2">Older</a>'
    site["/list2"] = (
        '<a href="a/1#comments">Two</a> <a href="javascript:/a/1">x</a> <a rel="next" href="/list">Again</a>'
    )
    configure(workspace, {"listings": [site.url("/list")], "link_pattern": r"^/a/\d+$"})
    workspace.crawl()
    assert urls(workspace) == links
    assert not site.asked("/about")


def test_a_feed_that_moved_on_too_far_gives_a_warning(workspace, site):
    links = publish(site, 5)
    configure(workspace, {"feeds": [site.url("/feed")]})
    warnings = []
    for window in (links[:2], links[1:3], links[3:]):
        site["/feed"] = rss(*window)
        warnings.append(workspace.crawl()["outlet"].warnings)
    assert warnings[:2] == [[], []]
    assert "missed" in warnings[2][0]


def test_a_recent_fact_check_is_revisited_and_its_correction_keeps_the_id(workspace, site):
    first, second = "The old bridge fell into the river", "The school was sold to a circus"
    site["/new"], site["/old"] = factcheck(1, (first, "False"), (second, "False")), factcheck(2)
    site["/feed"] = rss((site.url("/new"), "2024-03-15"), (site.url("/old"), "1900-01-01"))
    configure(workspace, {"kind": "factcheck", "feeds": [site.url("/feed")]}, crawl="revisit_days = 36500")
    workspace.crawl()
    assert workspace.crawl()["outlet"].changed == 0
    workspace.curate()
    before = {row["text"]: row for row in kept(workspace, "claim")}
    assert [row["label"] for row in before.values()] == ["fake", "fake"]

    site["/new"] = factcheck(1, (first, "True"))
    assert workspace.crawl()["outlet"].changed == 1
    workspace.curate()
    assert [(row["id"], row["label"]) for row in kept(workspace, "claim")] == [(before[first]["id"], "real")]
    assert workspace.show(before[second]["id"]).item["reason"] == "withdrawn"
    assert "replaced" in [event.event for event in workspace.show(before[first]["id"]).events]
    assert len(site.asked("/old")) == 1

    site["/new"] = factcheck(1, (first, "True"), head='<meta name="robots" content="noai">')
    workspace.crawl()
    assert not kept(workspace, "claim")


def test_raw_responses_are_valid_warc(workspace, site):
    body = article("हिंदी").encode()
    site["/a"] = Reply(gzipped(body), headers={"Content-Encoding": "gzip", "Set-Cookie": "secret=1"})
    site["/feed"] = rss(site.url("/a"))
    configure(workspace, {"feeds": [site.url("/feed")]})
    workspace.crawl()
    with next(workspace.root.glob("raw/*.warc.gz")).open("rb") as file:
        records = [
            (r.rec_headers["WARC-Target-URI"], r.http_headers.get_header("Set-Cookie"), r.content_stream().read())
            for r in ArchiveIterator(file, check_digests="raise")
        ]
    assert records == [(site.url("/a"), None, body)]


def test_a_picture_is_fetched_once_and_one_that_failed_is_fetched_later(workspace, site):
    site["/p.jpg"], site["/q.jpg"], site["/broken.jpg"] = encoded(drawing(1)), Reply(status=500), "not a picture"
    site["/a"] = article(1, body=figure("/p.jpg") + figure("/q.jpg"))
    site["/b"] = article(2, body=figure("/p.jpg") + figure("/broken.jpg"))
    site["/feed"] = rss(site.url("/a"), site.url("/b"))
    configure(workspace, {"feeds": [site.url("/feed")]})
    workspace.crawl()
    site["/q.jpg"] = encoded(drawing(2))
    workspace.crawl()
    workspace.curate()
    assert sorted(len(row["images"]) for row in kept(workspace)) == [1, 2]
    assert len(site.asked("/p.jpg")) == 1
    assert ["broken.jpg" in failure.error for failure in workspace.status().failures] == [True]


def test_lost_picture_files_are_fetched_again(workspace, site):
    site["/p.jpg"], site["/q.jpg"], site["/r.jpg"] = (encoded(drawing(seed)) for seed in range(3))
    site["/a"], site["/feed"] = article(1, body="".join(figure(f"/{n}.jpg") for n in "pqr")), rss(site.url("/a"))
    configure(workspace, {"feeds": [site.url("/feed")]})
    workspace.crawl()
    missing, damaged, _ = files = sorted(workspace.root.glob("images/*/*"))
    contents = [file.read_bytes() for file in files]
    missing.unlink()
    damaged.write_bytes(b"")
    assert [workspace.crawl()["outlet"].pictures for _ in range(2)] == [2, 0]
    assert [file.read_bytes() for file in files] == contents
    assert not workspace.status().failures


def test_a_page_that_was_lost_before_its_extraction_is_fetched_again(workspace, site):
    site["/feed"] = rss(*publish(site, 2))
    configure(workspace, {"feeds": [site.url("/feed")]})
    with workspace._writing() as runner:
        crawl_pages(runner.corpus, runner.corpus.sources.values(), runner.progress)
    shutil.rmtree(workspace.root / "raw")
    workspace.crawl(retry_failed=True)
    assert [bool(row["text"]) for row in kept(workspace)] == [True, True]


def test_the_addresses_of_a_problem_are_listed_a_page_at_a_time(workspace, site):
    site["/feed"] = rss(*publish(site, 1), *(site.url(f"/gone/{number}") for number in range(3)))
    configure(workspace, {"feeds": [site.url("/feed")]})
    workspace.crawl()
    with workspace._reading() as corpus:
        (problem,) = frontier.problems(corpus.db)
        rows = frontier.not_fetched(corpus.db, *problem[:3], limit=5, offset=1)
    assert [row[:2] for row in rows] == [(site.url(f"/gone/{number}"), "HTTP 404") for number in (1, 2)]


def test_pages_are_extracted_as_they_come(workspace, site, monkeypatch):
    site["/feed"] = rss(*publish(site, 20))
    configure(workspace, {"feeds": [site.url("/feed")]})
    monkeypatch.delattr("parakh.crawler.warc.read")
    with workspace._writing() as runner:
        crawl_pages(runner.corpus, runner.corpus.sources.values(), runner.progress, runner)
    assert {row["url"]: row["title"] for row in kept(workspace)} == {
        site.url(f"/a/{n}"): f"Story /a{n}" for n in range(20)
    }


def test_a_page_that_was_stored_with_a_tracking_parameter_does_not_come_again(workspace, site):
    site["/feed"] = rss(address := f"{publish(site, 1)[0]}?ref_src=feed")
    configure(workspace, {"feeds": [site.url("/feed")]})
    with workspace._reading() as corpus:
        frontier.Frontier(corpus.db, "outlet", "page").succeed(address, "its hash")
    assert workspace.crawl()["outlet"].new == 0


def test_adding_a_site_finds_what_lists_its_articles(workspace, site):
    links = publish(site, 1)
    site["/"] = (
        '<link rel="alternate" type="application/rss+xml" href="/rss"><link rel="https://api.w.org/" href="/wp-json/">'
        '<link rel="alternate" type="application/atom+xml" href="/stale">'
    )
    site["/robots.txt"] = f"Sitemap: {site.url('/map')}"
    site["/rss"], site["/map"] = rss(*links), sitemap(*links)
    posts = wordpress(site, links)
    workspace.add_source(site.url("/"), name="found", languages=["en"])
    (source,) = workspace.sources()
    assert (source.feeds, source.sitemaps, source.wordpress) == ([site.url("/rss")], [site.url("/map")], [posts])
    with pytest.raises(ParakhError, match="already has a source named 'found'"):
        workspace.add_source(site.url("/"), name="found")


def test_checking_reports_rules_opt_outs_and_licence_and_stores_nothing(workspace, site, new_site):
    licence = "https://creativecommons.org/licenses/by/4.0/"
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.01\nDisallow: /map"
    site["/a"] = article(1, f'<link rel="license" href="{licence}"><meta name="robots" content="noimageai">')
    site["/feed"] = rss(site.url("/a"))
    off = new_site()
    configure(
        workspace,
        {"feeds": [site.url("/feed")], "sitemaps": [site.url("/map")]},
        {"name": "off", "enabled": False, "feeds": [off.url("/feed")]},
    )
    (check,) = workspace.check_sources()
    assert (check.reachable, check.opt_outs, check.site_licence) == (True, ["noimageai"], licence)
    assert [(a.robots, a.entries, a.crawl_delay) for a in check.addresses] == [
        ("allowed", 1, 0.01),
        ("forbidden", 0, 0.01),
    ]
    assert not off.hits
    assert not workspace.check_sources("off")[0].reachable
    assert not list(workspace.export())
