from tests.support.pages import prose
from tests.support.released import add, add_many
from tests.support.workspaces import parakh

MARKUP = '"><script>document.title = "run"</script>'


def test_the_report_is_one_page_in_which_text_stays_text(workspace, browser):
    add_many(workspace, range(60), pictures=True)
    for number in range(3):
        add(workspace, f"copy {number}", "fake", f"{prose('copied', 10)} <svg onload=alert(1)> a@example.org")
    add(workspace, "hindi", "real", "किसानों को मुफ़्त बिजली मिलेगी <x-y>", declared_language="hi")
    workspace.curate()
    add(workspace, "dropped", "real", MARKUP, drop=MARKUP)
    assert parakh(workspace, "report").returncode == 0

    requests = []
    browser.on("request", lambda request: requests.append(request.url))
    browser.goto((workspace.root / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [browser.url]
    assert browser.locator("h2").all_inner_texts() == [
        "Funnel",
        "Balance",
        "Audit",
        "Duplicates",
        "Agreement",
        "Samples",
    ]
    shown = browser.inner_text("body")
    assert all(text in shown for text in (MARKUP, "3 × ", "<svg onload=alert(1)> [EMAIL]", "बिजली मिलेगी <x-y>"))
    assert browser.locator("script").count() == 0
    assert browser.evaluate("[...document.images].map(image => image.naturalWidth)") == [320] * 4


def test_the_report_explains_its_counts_shows_a_findings_rows_and_fits_a_phone(workspace, browser):
    for number in range(60):
        add(workspace, number, ("fake", "real")[number % 2], prose(number, 20) + " https://a.example/x" * (number % 2))
    add(workspace, "rated", None, kind="claim", rating="Eyebrows")
    add(workspace, "short", "real", "Hello")
    browser.set_viewport_size({"width": 390, "height": 800})
    browser.goto(workspace.report().as_uri())
    shown = browser.inner_text("body")
    assert all(text in shown for text in ("“Eyebrows”", "It has fewer words than", "Why kept items have no label"))
    assert browser.locator(".finding", has_text="Having a URL").first.locator("li").count() == 3
    assert browser.evaluate("document.documentElement.scrollWidth") == 390
    sizes = browser.locator("main *").evaluate_all("all => all.map(one => parseFloat(getComputedStyle(one).fontSize))")
    assert min(sizes) >= 11


def test_an_empty_workspace_has_a_report_too(workspace):
    assert "No kept item has a label yet" in workspace.report().read_text()
