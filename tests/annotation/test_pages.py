"""The labelling pages, in Chromium."""

from tests.support.studio import ANNOTATORS

A = ANNOTATORS[0]


def log_in(browser, desk, email, link):
    browser.goto(link)
    browser.fill("#email", email)
    browser.fill("#password", desk.server.passwords[email])
    browser.click("button[type=submit]")
    browser.wait_for_selector(".main .lsf-htx-richtext")


def submit(browser):
    with browser.expect_response(
        lambda reply: reply.request.method == "POST" and "/annotations" in reply.url and "draft" not in reply.url
    ):
        browser.click("[data-testid=bottombar-submit-button]")


_FIND_WORD = """([element, word]) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.data.includes(word));
    const range = document.createRange(), start = walker.currentNode.data.indexOf(word);
    range.setStart(walker.currentNode, start);
    range.setEnd(walker.currentNode, start + word.length);
    return range.getBoundingClientRect().toJSON();
}"""


def test_an_annotator_marks_a_span_after_an_emoji_and_a_hidden_name_and_votes(desk, browser):
    text = "🙏 सावधान! Tarnwick Herald: सोनलपुर का नया पुल कल रात गिर गया।\n"
    text += "सरकार हर परिवार को 50,000 रुपये देगी 👨‍👩‍👧 यह संदेश सबको भेजें।"
    desk.add(
        "pictured",
        text,
        "tarnwick-herald",
        declared_language="hi",
        picture_links=desk.picture(2, caption="<img src=x onerror=alert(1)>"),
        published_at="2026-08-14",
        given_split="test",
        given_label="real",
    )
    desk.add(
        "plain",
        "कल से शहर के सभी स्कूल बंद रहेंगे <script>alert(1)</script> $text",
        declared_language="hi",
        given_split="train",
    )
    desk.add("claim", "<i>A bridge</i> fell down last night", kind="claim", url="https://desk.example/a")
    desk.workspace.curate()
    desk.give("claim", "clean", text="<i>A bridge</i> fell down last night")
    desk.cite("pictured", claim=0.6)
    desk.push(ids=[desk.id("pictured")])
    desk.push(ids=[desk.id("plain")])
    log_in(browser, desk, A, desk.links[A, "labels", "hi"])

    browser.wait_for_function("document.querySelector('.sheet img')?.naturalWidth === 320")
    assert browser.locator(".sheet img").count() == 1
    assert "<i>A bridge</i> fell" in browser.inner_text(".sheet")
    assert browser.get_attribute("text=Open fact-check 1", "href") == "https://desk.example/a"
    assert browser.locator(".sheet input:checked").count() == 0
    browser.keyboard.press("1")
    box = browser.evaluate(_FIND_WORD, [browser.query_selector(".main .lsf-htx-richtext"), "यह संदेश"])
    browser.mouse.move(box["left"] + 1, middle := box["top"] + box["height"] / 2)
    browser.mouse.down()
    browser.mouse.move(box["right"] - 1, middle, steps=5)
    browser.mouse.up()
    browser.keyboard.press("f")
    browser.keyboard.press("n")
    browser.fill("textarea[name=note]", "कोई आदेश नहीं मिला")
    submit(browser)
    browser.wait_for_selector("text=स्कूल बंद रहेंगे")
    assert "Does the picture fit" not in browser.inner_text(".sheet")
    browser.keyboard.press("c")
    submit(browser)

    assert desk.workspace.pull().votes == 2
    answer = desk.workspace.show(desk.id("pictured")).votes[0]["answer"]
    start = text.index("यह संदेश")
    assert answer == {
        "label": "fake",
        "fits": False,
        "spans": [[start, start + 8, "misleading"]],
        "quotes": ["यह संदेश"],
        "note": "कोई आदेश नहीं मिला",
    }
    assert desk.workspace.show(desk.id("plain")).votes[0]["answer"]["label"] == "cannot_tell"


def test_an_edit_to_a_translation_survives_a_reload(desk, browser):
    desk.add("item", "हादसे में छह लोग घायल हुए और सड़क बंद है", declared_language="hi")
    desk.workspace.curate()
    desk.give("item", "translate", text_en="Five were hurt", translation_status="review")
    desk.push("translations")
    log_in(browser, desk, A, desk.links[A, "translations", "hi"])
    box = browser.get_by_test_id("htx-textbox-content")
    assert box.inner_text() == "Five were hurt"
    assert [one.get_attribute("name") for one in browser.locator(".answer input").all()] == ["Accept", "Reject"]
    browser.get_by_test_id("htx-textbox-edit-button").click()
    browser.get_by_test_id("htx-textbox-input").fill("Six were hurt")
    with browser.expect_response(lambda reply: "draft" in reply.url and "Accept" in (reply.request.post_data or "")):
        browser.click("input[name=Accept]")
    browser.reload()
    browser.wait_for_selector("input[name=Accept]:checked")
    assert box.inner_text() == "Six were hurt"
    submit(browser)
    desk.workspace.pull()
    assert (desk.row("item")["text_en"], desk.row("item")["translation_review"]) == ("Six were hurt", "corrected")


_BRIGHTNESS = """(element, property) => {
    const [red, green, blue] = getComputedStyle(element)[property].match(/[0-9.]+/g).map(Number);
    return (red + green + blue) / 765;
}"""


def test_the_page_works_on_a_phone_in_the_dark_and_says_why_a_task_is_back(desk, browser):
    desk.add("item")
    desk.push()
    desk.answer(A, "item")
    desk.push()
    browser.set_viewport_size({"width": 360, "height": 740})
    browser.add_init_script("localStorage.setItem('preferred-color-scheme', 'Dark')")
    log_in(browser, desk, A, desk.links[A, "labels", "en"])
    assert browser.inner_text(".notice") == "This task is back because your answer was empty."
    browser.click("text=Guidelines")
    assert browser.locator(".ant-collapse").evaluate(_BRIGHTNESS, "backgroundColor") < 0.3
    assert browser.locator(".ant-collapse h4").first.evaluate(_BRIGHTNESS, "color") > 0.7
    for button in ("skip", "submit"):
        box = browser.locator(f"[data-testid=bottombar-{button}-button]").bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 360
    browser.click("input[name=Real]")
    submit(browser)
    assert desk.workspace.pull().votes == 1
