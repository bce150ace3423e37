"""Push, vote, pull and adjudicate, against a real Label Studio."""

import json

import pytest

from parakh import ParakhError
from tests.support.pages import drawing, encoded
from tests.support.released import WITHOUT_MODELS, add_many, read
from tests.support.studio import ANNOTATORS, JUDGE, RESERVE, chose, marked, project_id, rated, wrote
from tests.support.workspaces import parakh

A, B, C = ANNOTATORS


def vote(desk, name, *choices):
    return [desk.answer(email, name, chose(choice)) for email, choice in zip(ANNOTATORS, choices, strict=False)]


def label(desk, name):
    return desk.row(name)["label"], desk.row(name)["label_basis"]


def evidence(id_, claim, firm, url):
    return {"id": id_, "claim": claim, "verdict": "false", "source": "desk", "url": url, "score": 0.9, "firm": firm}


def give(desk, name, layer, findings):
    desk.corpus.store.save(layer, {desk.corpus.store.item(desk.id(name)).number: findings})


def test_from_push_to_a_release_with_labels_and_rationales(desk, tmp_path):
    from datasets import load_dataset

    for name in ("agreed", "split", "doubted", "hopeless"):
        desk.add(name, given_label="real")
    desk.add("checked", kind="claim", rating="False")
    assert desk.push().questions == {"labels": 5, "adjudication": 0}
    assert len(set(desk.links.values())) == 3

    for email in ANNOTATORS:
        desk.answer(email, "agreed", chose("Fake"), marked(4, 9))
    desk.answer(A, "split", chose("Fake"), marked(0, 3), wrote("<b>the date</b> is wrong"))
    desk.answer(B, "split", chose("Real"), marked(5, 8, "Supporting"))
    desk.answer(C, "split", chose("Real"))
    vote(desk, "doubted", "Real", "Real", "Cannot tell")
    vote(desk, "hopeless", "Cannot tell", "Cannot tell", "Cannot tell")
    vote(desk, "checked", "Real", "Real", "Real")
    assert desk.workspace.pull().votes == 15
    assert label(desk, "agreed") == ("fake", "annotators")
    assert label(desk, "checked") == ("fake", "factcheck")
    before = desk.workspace.agreement()
    assert before.fleiss_kappa == pytest.approx((11 / 15 - 81 / 225) / (1 - 81 / 225))
    assert "below the target of 0.8" in before.warnings[0]
    assert (before.annotators[A].known_accuracy, before.annotators[A].median_seconds) == (0, 4)
    assert desk.workspace.annotation_status().to_adjudicate == 4

    desk.push(limit=0)
    assert sorted(desk.names(JUDGE, "adjudication")) == ["checked", "doubted", "hopeless", "split"]
    shown = desk.task(JUDGE, "split", "adjudication")["data"]
    assert "note: <b>the date</b> is wrong" in shown["votes"]
    assert "example.org" not in json.dumps(shown)
    assert "rated it: False" in desk.task(JUDGE, "checked", "adjudication")["data"]["votes"]
    for name, choice in {"split": "Fake", "doubted": "Real", "hopeless": "Cannot tell", "checked": "Real"}.items():
        desk.answer(JUDGE, name, chose(choice), queue="adjudication")
    desk.answer(B, "split", chose("Fake"))
    assert [one.reason for one in desk.workspace.pull().set_aside] == ["after_adjudication"]
    assert desk.workspace.agreement() == before
    assert label(desk, "hopeless") == (None, None)

    loaded = load_dataset(str(desk.workspace.release("1").path), cache_dir=tmp_path / "cache")
    rows = {row["external_id"]: row for split in loaded.values() for row in split}
    assert {name: (row["label"], row["label_basis"]) for name, row in rows.items()} == {
        "agreed": (0, "annotators"),
        "split": (0, "annotators"),
        "doubted": (1, "annotators"),
        "checked": (1, "annotators"),
    }
    assert [(span["start"], span["end"]) for span in rows["agreed"]["rationales"]] == [(4, 9)] * 3
    assert [(span["start"], span["end"]) for span in rows["split"]["rationales"]] == [(0, 3)]
    assert "example.org" not in json.dumps(rows)


def test_a_task_holds_neither_the_label_nor_the_fact_check_behind_it(desk):
    desk.add("claim", kind="claim", rating="Pants on Fire", url="https://desk.example/pants", title="No, it is a hoax")
    desk.add("post")
    desk.workspace.curate()
    similar = evidence("e2", "A similar claim", False, "https://desk.example/other")
    give(
        desk,
        "post",
        "evidence",
        {"evidence": [evidence("e1", "The same claim", True, "https://desk.example/same"), similar]},
    )
    desk.push()
    assert label(desk, "post") == ("fake", "factcheck")
    tasks = desk.tasks(A)
    shown = json.dumps([(task["data"], task["meta"]) for task in tasks]).lower()
    assert [word for word in ("fake", "false", "pants", "hoax", "same") if word in shown] == []
    assert "a similar claim" in shown
    assert [task["predictions"] + task["annotations"] for task in tasks] == [[], []]
    vote(desk, "post", "Fake")
    desk.workspace.pull()
    assert desk.workspace.show(desk.id("post")).votes[0]["evidence_shown"] == ["e2"]


def test_what_needs_people_most_goes_first_and_nothing_goes_twice(desk):
    for number in range(12):
        desk.add(f"plain{number}", given_label="real", given_split="train")
    desk.add("tested", given_label="real", given_split="test")
    desk.add("uncertain", given_label="real", given_split="train")
    for name, given in (("one", "fake"), ("other", "real")):
        desk.add(
            name, "The new bridge over the river has been closed for ten days", given_label=given, given_split="train"
        )
    desk.workspace.curate()
    give(desk, "uncertain", "evidence", {"evidence": [evidence("e", "A similar claim", False, None)]})
    desk.push(limit=4)
    first = desk.names(A)
    assert (sorted(first[:2]), first[2:]) == (["one", "other"], ["uncertain", "tested"])
    assert desk.push(languages=["hi"]).sent == desk.push(basis=["factcheck"]).sent == []
    assert desk.push().questions["labels"] == 12
    assert desk.push().sent == []
    assert [len(set(desk.names(email))) for email in ANNOTATORS] == [len(desk.tasks(A))] * 3 == [16] * 3


def test_known_items_are_mixed_in(desk):
    desk.configure("known_share = 0.25")
    for number in range(10):
        desk.add(f"open{number}")
        desk.add(f"known{number}", kind="claim", rating="False")
    desk.push(basis=["none"], limit=8)
    assert [name.startswith("known") for name in desk.names(A)] == [False, False, False, True] * 2


def test_a_language_with_too_few_readers_is_not_sent(desk):
    desk.configure(annotators=(A, B))
    desk.add("item")
    pushed = desk.push()
    assert pushed.sent == []
    assert "takes 3 with the role annotator who read it, and `annotation.team` has 2" in pushed.notes[0]


def test_a_skipped_item_goes_to_someone_else_and_at_last_to_the_adjudicator(desk):
    desk.configure(annotators=(*ANNOTATORS, RESERVE))
    desk.add("item")
    desk.push()
    vote(desk, "item", "Fake", "Fake")
    desk.answer(C, "item", chose("Fake"), skip=True)
    pushed = desk.push()
    assert (pushed.pulled.votes, pushed.pulled.skips) == (2, 1)
    assert [sent.annotator for sent in pushed.sent] == [RESERVE]
    desk.answer(RESERVE, "item", skip=True)
    assert [sent.annotator for sent in desk.push().sent] == [JUDGE]
    assert label(desk, "item") == (None, None)


def test_unsound_votes_are_set_aside_and_asked_again(desk):
    for name in ("unknown", "empty", "stranger", "edited", "tampered", "rewritten"):
        desk.add(name)
    desk.push()
    desk.answer(A, "unknown", chose("Maybe"))
    desk.answer(A, "empty")
    desk.person(B).answer(desk.task(A, "stranger"), chose("Fake"))
    (edited,) = vote(desk, "edited", "Fake")
    desk.person(B).call("PATCH", f"annotations/{edited['id']}/", {"result": [chose("Real")]})
    task = desk.task(A, "tampered")
    desk.person(B).call("PATCH", f"tasks/{task['id']}/", {"data": task["data"] | {"text": "Something else"}})
    vote(desk, "tampered", "Fake")
    vote(desk, "rewritten", "Fake")
    desk.add("rewritten", "The outlet has since corrected this story, and it now says the opposite")

    pulled = desk.workspace.pull()
    assert {one.subject: one.reason for one in pulled.set_aside} == {
        desk.id("unknown"): "unknown_label",
        desk.id("empty"): "no_label",
        desk.id("stranger"): "wrong_author",
        desk.id("edited"): "edited_by_another",
        desk.id("tampered"): "text_changed",
        desk.id("rewritten"): "text_changed",
    }
    assert pulled.votes == 0
    assert desk.workspace.agreement().annotators == {}
    assert {sent.annotator: sent.tasks for sent in desk.push().sent} == {A: 6, B: 1, C: 1}
    assert len(desk.tasks(B)) == 6
    assert desk.task(B, "rewritten")["data"]["text"].startswith("The outlet has since")


def test_every_version_of_a_vote_is_kept_and_the_authors_last_one_counts(desk):
    desk.add("item")
    desk.push()
    first, _, third = vote(desk, "item", "Real", "Fake", "Fake")
    desk.workspace.pull()
    assert desk.workspace.pull().votes == desk.workspace.pull(everything=True).votes == 0
    desk.person(A).call("PATCH", f"annotations/{first['id']}/", {"result": [chose("Fake")]})
    assert desk.workspace.pull().votes == 1
    desk.person(B).call("PATCH", f"annotations/{first['id']}/", {"result": [chose("Real")]})
    desk.workspace.pull()
    history = [one for one in desk.workspace.show(desk.id("item")).votes if one["author"] == A]
    assert [(one["counts"], one["set_aside"]) for one in history] == [
        (False, None),
        (True, None),
        (False, "edited_by_another"),
    ]
    assert label(desk, "item") == ("fake", "annotators")

    desk.person(C).call("DELETE", f"annotations/{third['id']}/")
    assert [one.reason for one in desk.workspace.pull().set_aside] == ["deleted"]
    assert label(desk, "item") == (None, None)


def test_a_deleted_project_or_task_loses_no_pulled_vote(desk):
    desk.add("done")
    desk.add("open")
    desk.push()
    vote(desk, "done", "Real", "Real", "Real")
    desk.workspace.pull()
    desk.person(A).call("DELETE", f"projects/{project_id(desk.links[A, 'labels', 'en'])}/")
    for name in ("done", "open"):
        desk.person(B).call("DELETE", f"tasks/{desk.task(B, name)['id']}/")
    assert desk.workspace.pull().deleted_projects == [f"{A}, en labels"]
    desk.push()
    assert desk.names(A) == desk.names(B) == ["open"]
    assert label(desk, "done") == ("real", "annotators")


def test_a_purged_item_leaves_the_server_with_its_picture(desk):
    picture = encoded(drawing(1))
    desk.add("gone", picture_links=[{"sha256": desk.corpus.pictures.add(picture)}])
    desk.add("stays")
    desk.push()
    address = desk.task(A, "gone")["data"]["pictures"].split('"')[1]
    assert desk.person(A).http.get(address).content[:2] == picture[:2]
    vote(desk, "gone", "Fake")
    desk.workspace.purge(desk.id("gone"))
    desk.push()
    assert [desk.names(email) for email in ANNOTATORS] == [["stays"]] * 3
    assert not desk.person(A).http.get(address).is_success


def test_dawid_skene_outvotes_an_annotator_who_guesses(desk):
    desk.configure('consensus = "dawid-skene"\noverlap = 4\nmin_posterior = 0.9', (*ANNOTATORS, RESERVE))
    truth = {f"item{number}": ("Fake", "Real")[number % 2] for number in range(8)}
    for name in truth:
        desk.add(name)
    desk.push()
    for place, (name, choice) in enumerate(truth.items()):
        vote(desk, name, choice, choice, choice)
        desk.answer(RESERVE, name, chose(("Fake", "Real")[place // 4]))
    assert desk.push().questions["adjudication"] == 0
    assert {name: desk.row(name)["label"].title() for name in truth} == truth


def test_reviews_change_the_translations(desk):
    for name in ("accept", "correct", "reject", "untouched", "sound"):
        desk.add(name)
    desk.workspace.curate()
    for name in ("accept", "correct", "reject", "untouched", "sound"):
        status = "accepted" if name == "sound" else "review"
        checked = {"engine": "imported", "scores": {"chrf": 9}, "reasons": ["figures"]}
        give(desk, name, "translate", {"text_en": "Five died", "translation_status": status, "translation": checked})
    assert [sent.tasks for sent in desk.push("translations").sent] == [2, 1, 1]
    answers = {"accept": ("Accept", "Five died"), "correct": ("Correct", "Six died"), "reject": ("Reject", "Five died")}
    for email in ANNOTATORS:
        for name in desk.names(email, "translations"):
            choice, text = answers.get(name, ("Correct", "Five died"))
            desk.answer(email, name, chose(choice, "decision"), wrote(text, "correction"), queue="translations")
    assert [one.reason for one in desk.workspace.pull().set_aside] == ["no_correction"]
    fields = ("translation_status", "translation_review", "text_en")
    assert {name: tuple(map(desk.row(name).get, fields)) for name in (*answers, "untouched")} == {
        "accept": ("accepted", "accepted", "Five died"),
        "correct": ("accepted", "corrected", "Six died"),
        "reject": ("pending", "rejected", None),
        "untouched": ("review", None, "Five died"),
    }
    assert desk.push("translations").questions == {"translations": 0}


def test_ratings_of_explanations_are_reported(desk, tmp_path):
    words = [{"start": 5, "end": 8, "weight": 0.4}, {"start": 2, "end": 4, "weight": -0.1}]
    line = {
        "model": "hemt",
        "text": "🙏 यह झूठ है",
        "language": "hi",
        "label": "fake",
        "probability": 0.9,
        "words": words,
    }
    (file := tmp_path / "explained.jsonl").write_text(json.dumps(line))
    desk.push(explanations=file)
    assert desk.push(explanations=file).sent == []
    for email, stars in zip(ANNOTATORS, (5, 4, 2), strict=True):
        (task,) = desk.tasks(email, "explanations", "hi")
        assert task["data"]["text"] == "🙏 यह 【झूठ】 है"
        desk.person(email).answer(task, chose("Yes", "plausible"), rated("meaningful", stars), rated("trustworthy", 3))
    desk.workspace.pull()
    status = json.loads(parakh(desk.workspace, "annotate", "status", "--json").stdout)
    assert status["explanation_ratings"] == {
        "hemt": {"ratings": 3, "plausible": 1, "meaningful": 2 / 3, "trustworthy": 0}
    }


def test_an_import_whose_reply_was_lost_is_not_repeated(desk, monkeypatch):
    from parakh.annotation.studio.client import Studio

    def cut_off(studio, project, tasks, add=Studio.add_tasks):
        add(studio, project, tasks)
        add(studio, project, tasks[:1])  # as when an earlier attempt lands late
        raise ParakhError("no reply")

    for number in range(6):
        desk.add(f"item{number}")
    with monkeypatch.context() as patch, pytest.raises(ParakhError):
        patch.setattr(Studio, "add_tasks", cut_off)
        desk.push(limit=4)
    assert {sent.annotator: sent.tasks for sent in desk.push(limit=4).sent} == {B: 4, C: 4}
    served = {one.email: one.links["en"] for one in desk.serve()}
    assert [len(desk.person(email).tasks(served[email])) for email in ANNOTATORS] == [4, 4, 4]


def test_either_kind_of_token_works_and_a_wrong_one_is_named(desk, monkeypatch):
    desk.add("item")
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", desk.person(JUDGE).call("POST", "token/")["token"])
    assert len(desk.push().sent) == 3
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0" * 40)
    ran = parakh(desk.workspace, "annotate", "pull")
    assert (ran.returncode, "refused the token" in ran.stderr, "0" * 40 in ran.stderr) == (1, True, False)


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


def test_an_annotator_marks_a_span_after_an_emoji_and_votes_in_the_browser(desk, browser, tmp_path):
    text = "🙏 सावधान! सोनलपुर का नया पुल कल रात गिर गया।\nसरकार हर परिवार को 50,000 रुपये देगी 👨‍👩‍👧 यह संदेश सबको भेजें।"
    link = {"sha256": desk.corpus.pictures.add(encoded(drawing(2))), "caption": "<img src=x onerror=alert(1)>"}
    desk.add(
        "pictured",
        text,
        declared_language="hi",
        picture_links=[link],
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
    desk.workspace.curate()
    give(
        desk,
        "pictured",
        "evidence",
        {"evidence": [evidence("e", "<i>A bridge</i> fell", False, "https://desk.example/a")]},
    )
    desk.push()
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
    browser.screenshot(path=tmp_path / "labelling.png")
    submit(browser)
    browser.wait_for_selector("text=स्कूल बंद रहेंगे")
    assert "Does the picture fit" not in browser.inner_text(".sheet")
    browser.keyboard.press("c")
    browser.screenshot(path=tmp_path / "text-only.png")
    submit(browser)

    assert desk.workspace.pull().votes == 2
    answer = desk.workspace.show(desk.id("pictured")).votes[0]["answer"]
    start = text.index("यह संदेश")
    assert answer == {
        "label": "fake",
        "fits": False,
        "spans": [[start, start + 8, "misleading"]],
        "note": "कोई आदेश नहीं मिला",
    }
    assert desk.workspace.show(desk.id("plain")).votes[0]["answer"]["label"] == "cannot_tell"


def test_a_translation_is_corrected_in_the_browser(desk, browser, tmp_path):
    desk.add("item", "हादसे में छह लोग घायल हुए और सड़क बंद है", declared_language="hi")
    desk.workspace.curate()
    give(
        desk,
        "item",
        "translate",
        {"text_en": "Five were hurt", "translation_status": "review", "translation": {"reasons": ["figures"]}},
    )
    desk.push("translations")
    log_in(browser, desk, A, desk.links[A, "translations", "hi"])
    assert browser.input_value("textarea[name=correction]") == "Five were hurt"
    browser.fill("textarea[name=correction]", "Six were hurt")
    browser.click("input[name=Correct]")
    browser.screenshot(path=tmp_path / "translation.png")
    submit(browser)
    desk.workspace.pull()
    assert desk.row("item")["text_en"] == "Six were hurt"


def test_a_variant_that_fails_its_spot_check_leaves_the_release(desk):
    desk.configure(f"{WITHOUT_MODELS}spot_check = 1\nper_item = 1\npictures = []")
    add_many(desk.workspace, range(2), pictures=True, given_split="train")
    desk.workspace.curate(only=["augment"])
    assert desk.push("spot-checks").questions == {"spot-checks": 4}
    tasks = [(email, task) for email, queue, _ in desk.links for task in desk.tasks(email, queue)]
    mismatched = [task["data"] for _, task in tasks if "another story's picture" in task["data"]["rule"]]
    assert [data["pictures"] not in ("", data["original_pictures"]) for data in mismatched] == [True, True]
    for index, (email, task) in enumerate(tasks):
        desk.person(email).answer(task, chose("Keep" if index else "Reject", "decision"))
    desk.workspace.pull()
    folder = desk.workspace.release("1").path
    released = {
        row["id"] for config in ("augmented", "misaligned") for row in read(folder, config) if row["variant_of"]
    }
    assert released == {task["meta"]["subject"] for _, task in tasks[1:]}
