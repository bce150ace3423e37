"""`parakh browse`, in Chromium."""

import json
import re
import subprocess
import time
from html import unescape
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from parakh.corpus.folder import Corpus
from tests.support.newsroom import MARKUP, SETTINGS, id_of, names, rows_by_name
from tests.support.pages import prose, rss
from tests.support.released import add
from tests.support.workspaces import command, configure

expect.set_options(timeout=60_000)


@pytest.fixture
def url(own):
    with own.browse() as browsing:
        yield browsing.url


def ask(url, form=None, **headers):
    """The status and the body."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    connection.request("POST" if form else "GET", f"{parts.path}?{parts.query}", form and urlencode(form), headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode(errors="replace")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def confirm(page, reason="Checked"):
    page.get_by_label("Reason").fill(reason)
    page.keyboard.press("Enter")


def test_the_command_listens_on_loopback_and_refuses_all_but_its_own_pages(own):
    with subprocess.Popen(command(own, "browse"), stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http\S+", server.stdout.readline())[0]
            host = urlsplit(url).netloc
            assert {one.laddr.ip for one in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
            assert ask(url, Origin=f"http://{host}")[0] == 200
            for path in ("", "items", "static/browse.js", "wrong/", "%E0%A4%95/", f"{url.split('/')[3][:-1]}/"):
                assert ask(f"http://{host}/{path}")[0] == 403
            drop = {"id": id_of("urdu"), "action": "drop"}
            for headers in ({"Host": "a.example"}, {"Origin": "http://a.example"}, {"Origin": "null"}):
                assert ask(url, **headers)[0] == ask(f"{url}review", drop, **headers)[0] == 403
            assert ask(f"{url}review", drop | {"id": id_of("nukta")})[0] == 200
        finally:
            server.terminate()
    assert server.returncode == 0
    assert names(own.find(reason="curator")) == ["nukta"]


def test_each_figure_of_the_overview_leads_to_so_many_rows(own, url, site):
    site["/feed"] = rss(site.url("/gone"))
    configure(own, {"feeds": [site.url("/feed")]}, settings=SETTINGS)
    own.crawl()
    links = re.findall(r'<a href="/[^/]+/([^"]+)">(\d+)</a>', ask(url)[1])
    assert {"items", "conflicts", "not-fetched"} <= {path.partition("?")[0] for path, _ in links}
    for path, count in links:
        assert re.search(rf"<h1>{count} ", ask(url + unescape(path))[1]), path
    assert site.url("/gone") in ask(f"{url}not-fetched?source=outlet&role=page&outcome=unavailable")[1]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("items?since=soon", 400, "not a date"),
        ("items?where=colour%3Dred", 400, "no column"),
        ("items?start=-5&sample=x", 200, "57 items"),
        (f"items/{'0' * 20}", 400, "no item"),
        (f"pictures/small/{'.' * 64}", 404, "not found"),
        ("preview/stale", 404, "out of date"),
    ],
)
def test_a_wrong_address_is_explained(url, path, status, words):
    answer = ask(url + path)
    assert answer[0] == status and words in answer[1]


def test_search_narrow_down_export_and_read_an_item(browser, url):
    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto(url)
    browser.get_by_label("Search").fill("pani")
    browser.keyboard.press("Enter")
    expect(browser.locator("h1")).to_have_text("3 items")
    assert set(browser.locator(".row mark").all_inner_texts()) == {"पानी", "paani", "પાણી"}
    assert browser.locator("[data-facet=language] a").all_inner_texts() == ["Hindi\n2", "Gujarati\n1"]
    browser.get_by_role("link", name="Gujarati 1").click()
    expect(browser.locator("h1")).to_have_text("1 item")
    with browser.expect_download() as download:
        browser.get_by_role("link", name="JSON Lines").click()
    assert json.loads(download.value.path().read_bytes())["id"] == id_of("gujarati")
    browser.click(".row .open")
    expect(browser.locator("h1")).to_have_text("Why it is real")
    expect(browser.locator("figure img")).to_have_js_property("naturalWidth", 320)
    assert all(request.startswith(url) for request in requests)


def test_all_that_match_are_previewed_relabelled_and_restored(browser, own, url):
    browser.goto(f"{url}items?source=filler")
    browser.get_by_label("Select this page").check()
    browser.get_by_label("All 40 that match").check()
    press(browser, "Fake")
    expect(browser.locator("main")).to_contain_text("This would reach 40 items")
    expect(browser.get_by_role("row", name="label real fake 20")).to_be_visible()
    assert own.batches() == []
    add(own, "after the preview", "real", source="filler")
    confirm(browser)
    expect(browser.locator("h1")).to_have_text("Label as fake: done")
    assert own.find(source="filler").facets["label"] == {"fake": 40, "real": 1}
    press(browser, "Undo")
    expect(browser.locator("h1")).to_have_text("Undo: done")
    assert own.find(source="filler").facets["label"] == {"fake": 20, "real": 21}


def test_chosen_rows_are_dropped_kept_taken_down_and_given_a_topic(browser, own, url):
    for button, name, reason in (
        ("Drop", "urdu", "curator"),
        ("Keep", "short", None),
        ("Take down", "nukta", "taken_down"),
    ):
        browser.goto(f"{url}items?source=posts")
        browser.check(f"[data-id='{id_of(name)}'] input")
        press(browser, button)
        confirm(browser)
        expect(browser.locator("h1")).to_have_text(f"{button}: done")
        assert rows_by_name(own)[name]["reason"] == reason
    browser.get_by_role("link", name="Changes").click()
    press(browser, "Undo")
    expect(browser.locator("h1")).to_have_text("Undo: done")

    browser.goto(f"{url}items/{id_of('nukta')}")
    browser.get_by_text("Statement, topic, language, story").click()
    browser.get_by_label("The new topic").fill("floods")
    browser.keyboard.press("Enter")
    confirm(browser)
    expect(browser.locator("h1")).to_have_text("Set the topic: done")
    assert names(own.find(topic="floods", status="kept", label="fake")) == ["nukta"]


def test_suspects_are_decided_and_undone_by_keyboard(browser, own, url):
    for number in range(8):
        add(own, f"disputed {number}", ("fake", "real")[number % 2], prose(f"disputed {number // 2}", 30))
    own.curate()
    ids = own.find(suspect=True, label="real").ids
    browser.goto(f"{url}suspects?label=real")
    for key in "fjdukkj":
        browser.keyboard.press(key)
    browser.keyboard.press("r")
    outcomes = browser.locator("output").all_inner_texts()[:3]
    assert outcomes == ["Labelled fake", "Labelled real", ""]
    deadline = time.monotonic() + 20
    while not any(batch.summary == "label real" for batch in own.batches()):
        assert time.monotonic() < deadline, own.batches()
        browser.wait_for_timeout(100)
    made = [(batch.summary, own.find(batch=batch.id).ids) for batch in reversed(own.batches()) if not batch.undone_at]
    assert [(summary, set(reached) & set(ids)) for summary, reached in made] == [
        ("label fake", {ids[0]}),
        ("label real", {ids[1]}),
    ]


def test_a_change_that_must_wait_says_so_and_is_made_afterwards_unless_cancelled(browser, own, url):
    with Corpus(own.root).writing():
        for name in ("urdu", "nukta"):
            browser.goto(f"{url}items/{id_of(name)}")
            press(browser, "Drop")
            confirm(browser)
            expect(browser.locator("main")).to_contain_text("Another command, such as a crawl, is changing")
        press(browser, "Cancel it")
        expect(browser.locator("h1")).to_have_text("Drop: cancelled")
        browser.goto(f"{url}items?q=pani")
        expect(browser.locator("h1")).to_have_text("3 items")
        expect(browser.get_by_role("status")).to_contain_text("1 change must wait")
        assert own.batches() == []
    expect(browser.locator("#activity")).to_be_empty()
    assert names(own.find(reason="curator")) == ["urdu"]


def test_on_every_page_text_stays_text_and_fits_a_phone(browser, own, url):
    fields = {"title": MARKUP, "author": MARKUP, "url": "javascript:document.title='run'", "extra": {MARKUP: MARKUP}}
    id_ = add(own, "markup", "fake", f"Kespura {MARKUP} {'long' * 60}", source="<b>outlet", **fields)
    own.override(id_, topic=MARKUP[:60], reason=MARKUP, by=MARKUP)
    own.curate()
    browser.set_viewport_size({"width": 390, "height": 800})
    browser.emulate_media(color_scheme="dark")
    quoting = (f"items/{id_}", "items?q=kespura", "changes", f"items?{urlencode({'q': MARKUP, 'topic': MARKUP})}")
    for path in (*quoting, "", "suspects", "pairs", "conflicts"):
        assert browser.goto(url + path).status == 200
        assert ("<svg onload" in browser.inner_text("main")) or path not in quoting
        assert browser.locator("main script, [onload], [href^=javascript], bdi b").count() == 0
        assert browser.evaluate("document.documentElement.scrollWidth") == 390, path
    background = browser.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50


def test_a_text_has_its_language_and_direction(browser, url):
    browser.goto(f"{url}items?source=posts")
    for name, expected in (("urdu", ["ur", "rtl"]), ("nukta", ["hi", "ltr"]), ("romanised", ["hi-Latn", "ltr"])):
        text = browser.locator(f"[data-id='{id_of(name)}'] .text")
        assert text.evaluate("text => [text.lang, getComputedStyle(text).direction]") == expected


def test_an_audit_is_run_and_its_give_away_is_marked(browser, own, url):
    for number in range(60):
        add(own, f"linked {number}", "fake", f"{prose(f'linked {number}', 20)} https://a.example/x")
    own.curate()
    browser.goto(url)
    press(browser, "Run the audit")
    browser.locator(".finding", has_text="Having a URL").first.get_by_role("link").click()
    expect(browser.locator(".finding").first).to_contain_text("predicts the label")
    expect(browser.locator(".row .text mark").first).to_have_text("https://a.example/x")
