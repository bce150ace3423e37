import json
import time
from datetime import UTC, datetime

import pytest

from parakh.corpus.errors import ParakhError
from tests.support.pages import article, drawing, encoded, figure
from tests.support.site import Reply
from tests.support.workspaces import configure

KEY = "AIza-a-secret-key"
SEARCH = "/v1alpha1/claims:search"
STATUSES = "/api/v1/accounts/7/statuses"
XRPC = "/xrpc/app.bsky."
AUTHOR = {"did": "did:plc:a", "handle": "asha.example", "createdAt": "2024-03-01T00:00:00Z"}


def answer(value, status=200, **headers):
    return Reply(json.dumps(value), status, {k.replace("_", "-"): v for k, v in headers.items()}, "application/json")


def texts(workspace):
    return sorted(row["text"] for row in workspace.export())


def status(number, **more):
    account = {"acct": "asha", "followers_count": 12, "created_at": "2024-03-01T00:00:00.000Z"}
    own = {"id": str(number), "uri": f"tag:{number}", "content": f"<p>खबर &amp; {number}</p>", "account": account}
    return {**own, "created_at": f"2024-03-{number + 1:02}T10:00:00.000Z", "visibility": "public", **more}


def mastodon(site, statuses):
    def page(hit):
        older = [s for s in reversed(statuses) if int(s["id"]) < int(hit.query.get("max_id", 99))]
        return answer(older[:2])

    site["/api/v1/accounts/lookup?acct=asha"] = answer({"id": "7"})
    site[STATUSES] = site["/api/v1/timelines/tag/news"] = page
    return page


def test_mastodon_is_paged_once_and_then_only_for_what_is_new(workspace, site):
    mastodon(site, statuses := [status(number) for number in range(1, 6)])
    configure(workspace, {"kind": "social", "mastodon": [site.url("/@asha")]})
    assert workspace.crawl()["outlet"].new == 5
    site.hits.clear()
    statuses.append(status(6, reblog=status(1), content=""))
    assert workspace.crawl()["outlet"].new == 1
    assert len(site.asked(STATUSES)) == 1
    boost = list(workspace.export())[-1]
    assert boost["text"] == "खबर & 1"
    assert boost["social"] == {
        "account": "asha",
        "followers": 12,
        "account_age_days": 6,
        "shared_from": "asha",
        "shared_post": "tag:1",
    }


def test_a_limit_and_dates_bound_each_crawl_and_leave_no_gap(workspace, site):
    mastodon(site, statuses := [status(number) for number in range(1, 9)])
    configure(workspace, {"mastodon": [site.url("/tags/news")], "limit": 3, "since": "2024-03-03"})
    assert workspace.crawl()["outlet"].new == 3
    statuses += [status(9), status(10)]
    assert [workspace.crawl()["outlet"].new for _ in range(3)] == [3, 3, 0]
    assert texts(workspace) == sorted(f"खबर & {number}" for number in range(2, 11))


def test_a_spent_mastodon_allowance_is_waited_out(workspace, site):
    page, reset = mastodon(site, [status(1)]), []

    def limited(hit):
        if reset:
            return page(hit) if hit.at >= reset[0] else answer({"error": "Too many requests"}, 429)
        reset.append(time.time() + 0.3)
        when = datetime.fromtimestamp(reset[0], UTC).isoformat()
        return answer([status(2), {"id": "2"}], X_RateLimit_Remaining="0", X_RateLimit_Reset=when)

    site[STATUSES] = limited
    configure(workspace, {"mastodon": [site.url("/@asha")]}, crawl="retries = 0")
    report = workspace.crawl()["outlet"]
    assert (report.new, report.not_fetched) == (2, {})
    assert "it has no 'account'" in report.warnings[0]


def test_a_server_that_wants_a_login_is_left_alone(workspace, site):
    site["/api/v1/timelines/tag/news"] = answer({"error": "This API requires an authenticated user"}, 401)
    workspace.add_source(site.url("/tags/news"), name="tag", kind="social")
    (workspace.root / "sources.toml").write_text((workspace.root / "sources.toml").read_text() + "delay = 0\n")
    assert "only after a login" in workspace.crawl()["tag"].warnings[0]
    assert "only after a login" in workspace.check_sources()[0].addresses[0].detail
    with pytest.raises(ParakhError, match="neither an account"):
        workspace.add_source(site.url("/about"), name="other", kind="social")


def skeet(site, key):
    record = {"text": f"post {key}", "createdAt": "2024-03-11T00:00:00Z", "langs": ["hi"]}
    embed = {"$type": "app.bsky.embed.images#view", "images": [{"fullsize": site.url("/p.jpg"), "alt": "A bridge"}]}
    return {
        "uri": f"at://did:plc:a/app.bsky.feed.post/{key}",
        "author": AUTHOR,
        "record": record,
        "embed": embed,
        "likeCount": 4,
    }


def bluesky(site):
    site["/p.jpg"] = encoded(drawing(1))
    site[f"{XRPC}actor.getProfile"] = answer({**AUTHOR, "followersCount": 30})
    return {"kind": "social", "bluesky": ["@asha.example"], "bluesky_api": site.url()}


def test_bluesky_goes_on_from_its_cursor_after_a_rate_limit(workspace, site):
    configure(workspace, bluesky(site))
    first = answer({"feed": [{"post": skeet(site, "a")}], "cursor": "next"})
    second = answer({"error": "RateLimitExceeded"}, 429, RateLimit_Remaining="0", RateLimit_Reset=9_000_000_000)
    site[f"{XRPC}feed.getAuthorFeed"] = lambda hit: second if "cursor" in hit.query else first
    assert "asks for a pause" in workspace.crawl()["outlet"].warnings[0]
    site.hits.clear()
    workspace.crawl()
    assert not site.hits

    with workspace._reading() as corpus:
        corpus.db.execute("DELETE FROM pauses")
    theirs = {**skeet(site, "b"), "author": {"did": "did:plc:b", "handle": "ravi.example"}}
    second = answer({"feed": [{"post": theirs, "reason": {"by": AUTHOR, "indexedAt": "2024-03-12T00:00:00Z"}}]})
    report = workspace.crawl()["outlet"]
    assert (report.new, report.pictures) == (1, 1)
    own, repost = (row["social"] for row in workspace.export())
    assert own == {"account": "asha.example", "followers": 30, "likes": 4, "account_age_days": 10}
    assert (repost["account"], repost["shared_from"]) == ("asha.example", "ravi.example")


def google_claim(number):
    review = {"url": f"https://checker.example/{number}", "textualRating": "झूठ", "languageCode": "hi"}
    return {"text": f"दावा संख्या {number}", "claimant": "Someone", "claimReview": [review]}


@pytest.fixture
def google(workspace, site, monkeypatch):
    monkeypatch.setenv("GOOGLE_FACTCHECK_API_KEY", KEY)
    source = {"kind": "factcheck", "languages": ["hi"], "google_queries": ["चुनाव"], "google_api": site.url()}
    configure(workspace, source, crawl="retries = 1")
    return site


def test_google_is_paged_past_empty_replies_and_resumed_after_its_quota(workspace, google):
    pages = {
        None: answer({"claims": [google_claim(1)], "nextPageToken": "b"}),
        "b": answer({"nextPageToken": "c"}),
        "c": answer({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}, 429),
    }
    google[SEARCH] = lambda hit: pages[hit.query.get("pageToken")]
    assert "quota" in workspace.crawl()["outlet"].warnings[0]
    assert google.hits[-1].query == {"query": "चुनाव", "languageCode": "hi", "pageSize": "100", "pageToken": "c"}
    assert [hit.path for hit in google.hits if KEY in hit.headers.values()] == google.asked(SEARCH)
    google.hits.clear()
    pages["c"] = answer({"claims": [google_claim(2)]})
    assert workspace.crawl()["outlet"].new == len(google.asked(SEARCH)) == 1
    pages[None] = answer({})
    assert workspace.crawl()["outlet"].warnings == []
    workspace.curate(only=["label"])
    assert [(row["kind"], row["label"]) for row in workspace.export()] == [("claim", "fake")] * 2


def test_a_google_token_is_sent_with_the_parameters_that_gave_it(workspace, google):
    sources = workspace.root / "sources.toml"
    without_dates = sources.read_text()
    first = answer({"claims": [google_claim(1)], "nextPageToken": "b:c"})
    google[SEARCH] = lambda hit: answer({}, 429) if "pageToken" in hit.query else first
    for since in ("2024-01-02", "2024-01-01"):  # as if a day had passed
        sources.write_text(f"{without_dates}since = {since}\n")
        workspace.crawl()
    queries = [hit.query for hit in google.hits if "query" in hit.query]
    assert len({query["maxAgeDays"] for query in queries}) == 1
    assert [query.get("pageToken") for query in queries] == [None] + ["b:c"] * 4


@pytest.mark.parametrize("refusal", [400, 403, 302])
def test_the_key_reaches_no_file_report_or_other_host(workspace, google, new_site, refusal):
    other = new_site()
    sources = workspace.root / "sources.toml"
    sources.write_text(f'{sources.read_text()}sites = ["{other.url()}"]\n')
    google[SEARCH] = answer({"error": {"message": f"Bad key {KEY}"}}, refusal, Location=other.url(SEARCH))
    report = workspace.crawl()["outlet"]
    assert f"HTTP {refusal}" in report.warnings[0]
    assert KEY not in repr(report)
    assert not other.hits
    assert not any(KEY.encode() in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())


def test_a_missing_key_is_named(workspace, google, monkeypatch):
    monkeypatch.delenv("GOOGLE_FACTCHECK_API_KEY")
    assert "set GOOGLE_FACTCHECK_API_KEY" in workspace.crawl()["outlet"].warnings[0]
    assert not google.hits


def test_appearances_are_fetched_from_registered_sites_only(workspace, new_site, tmp_path):
    blog, toots, sky, stranger = (new_site() for _ in range(4))
    blog["/story"], blog["/p.jpg"] = article(1, body=figure("/p.jpg")), encoded(drawing(2))
    blog["/members"], blog["/login"] = Reply(status=302, headers={"Location": "/login"}), article(2)
    toots["/api/v1/statuses/3"] = answer(status(3))
    sky[f"{XRPC}feed.getAuthorFeed"] = answer({"feed": []})
    sky[f"{XRPC}feed.getPosts"] = lambda hit: answer({"posts": [skeet(sky, hit.query["uris"].rpartition("/")[2])]})
    sources = {"sites": [blog.url()]}, {"name": "toots", "kind": "social", "sites": [toots.url()]}
    configure(workspace, *sources, {"name": "sky", **bluesky(sky)})
    addresses = [blog.url("/story"), blog.url("/members"), toots.url("/@asha/3"), stranger.url("/x")]
    addresses.append("https://bsky.app/profile/asha.example/post/k")
    claims = [
        {"claim": "The bridge has fallen", "appearances": addresses},
        {"claim": "It fell down", "appearances": addresses[:1]},
    ]
    (path := tmp_path / "claims.json").write_text(json.dumps([{**claim, "rating": "False"} for claim in claims]))
    workspace.import_files(path, source="archive")

    assert {name: report.new for name, report in workspace.crawl().items()} == {"outlet": 1, "toots": 1, "sky": 1}
    workspace.crawl()
    workspace.curate(only=["split"])
    claim, _, *posts = rows = list(workspace.export())
    assert {row["source"]: len(row["images"]) for row in posts} == {"outlet": 1, "toots": 0, "sky": 1}
    assert {(row["kind"], row["appearance_of"]) for row in posts} == {("post", claim["id"])}
    assert len({row["group"] for row in rows if row["status"] == "kept"}) == 1
    assert (len(blog.asked("/story")), stranger.hits) == (1, [])
