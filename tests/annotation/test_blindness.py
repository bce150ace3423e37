"""Nothing that an annotator is sent gives away an item's source, its label or a colleague's opinion."""

import json
from urllib.parse import quote, unquote

import pytest

from parakh.annotation.blinding import MASK, Blinder
from parakh.annotation.queues.labels import Labels
from tests.support.released import WITHOUT_MODELS
from tests.support.studio import ANNOTATORS, JUDGE, chose, marked, wrote

A = ANNOTATORS[0]
SOURCES = (
    {"name": "tarnwick-herald-hi", "feeds": ["https://www.heraldonline.example/feed"], "trusted": True},
    {"name": "orrin-desk", "kind": "factcheck", "feeds": ["https://checks.example/feed"]},
)
TELLING = ("tarnwick", "herald", "orrin", "checks.example", "pixcdn", "tipline", "टार्नविक")


def test_no_field_of_any_blind_task_names_or_links_to_a_source(desk, tmp_path, monkeypatch):
    desk.configure(f"{WITHOUT_MODELS}spot_check = 1\npictures = []\n[clean]\nmin_article_words = 5", sources=SOURCES)
    text = "The ferry sails, the Tarnwick Herald has learnt. Call 98765 43210 or see heraldonline.example/ferry"
    photo = "https://img.pixcdn.example/ferry.jpg"
    pictures = desk.picture(1, url=photo, caption="Photo: TarnwickHerald")
    desk.add(
        "story",
        text,
        "tarnwick-herald-hi",
        kind="article",
        title="Ferry is back | TARNWICK HERALD",
        picture_links=pictures,
        url="https://www.heraldonline.example/ferry",
    )
    desk.add(
        "claim",
        "The night ferry has sunk in the lake",
        "orrin-desk",
        kind="claim",
        rating="False",
        url="https://checks.example/1",
    )
    desk.add("tip", source="tipline")
    desk.workspace.curate(only=["augment"])
    desk.cite("story", claim=0.6)
    found = {
        "notes": ["The photo was used before, first by tipline on 2024-03-02."],
        "search_links": [f"https://tineye.com/search?url={quote(photo, safe='')}"],
        "text": "© टार्नविक हेराल्ड www.heraldonline.example",
    }
    desk.give("story", "enrich", picture_findings={desk.row("story")["images"][0]["sha256"]: found}, picture_fit=0.87)
    english = "The ferry sails, says the Tarnwick Herald (heraldonline.example)"
    desk.give("story", "translate", text_en=english, translation_status="review", translation={"reasons": ["figures"]})
    words = [{"start": text.index("Tarnwick"), "end": text.index(" Herald"), "weight": 1}]
    line = {"id": desk.id("story"), "model": "m", "text": text, "language": "en", "label": "real", "probability": 0.9}
    (explained := tmp_path / "explained.jsonl").write_text(json.dumps(line | {"words": words}))

    def with_a_later_field(self, question, item, task=Labels.task):
        made = task(self, question, item)
        return made._replace(fields=made.fields | {"later": f"{item.source} {item.url}"})

    monkeypatch.setattr(Labels, "task", with_a_later_field)
    desk.push("labels", "translations", "spot-checks", explanations=explained)
    tasks = {key: desk.tasks(*key) for key in desk.links}
    assert {queue for _, queue, _ in tasks} == {"labels", "translations", "spot-checks", "explanations"}
    shown = unquote(json.dumps(list(tasks.values()), ensure_ascii=False)).lower()
    assert [name for name in (*TELLING, "fit to the text") if name in shown] == []

    data = desk.task(A, "story")["data"]
    assert MASK.sub("#", data["text"]) == "The ferry sails, the # has learnt. Call 98765 43210 or see #"
    assert data["evidence"] == "1. The night ferry has sunk in the lake"
    assert "duckduckgo.com/?q=The+night+ferry" in data["links"]
    checks = [task["data"] for (_, queue, _), some in tasks.items() if queue == "spot-checks" for task in some]
    assert {
        ("[PHONE]" in one["original"], "[PHONE]" in one["text"]) for one in checks if "learnt" in one["original"]
    } == {(True, True)}

    (reviewer,) = (email for email, queue, _ in tasks if queue == "translations")
    edited = desk.task(reviewer, "story", "translations")["data"]["english"].replace("sails", "sails again")
    desk.answer(reviewer, "story", chose("Accept", "decision"), wrote(edited, "correction"), queue="translations")
    desk.answer(A, "story", chose("Fake"), marked(text.index("has"), text.index(". Call")))
    for email in ANNOTATORS[1:]:
        desk.answer(email, "story", chose("Real"))
    desk.push(limit=0)
    assert desk.row("story")["text_en"] == english.replace("sails", "sails again")
    ruling = desk.task(JUDGE, "story", "adjudication")["data"]
    assert ruling["text"] == text
    assert all(part in ruling["votes"] for part in ("misleading: “has learnt”", "tarnwick-herald-hi", "0.87"))
    assert (len(data["fit_choices"]), ruling["fit_choices"]) == (2, [])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Follow @AltNewsHindi, #alt_news or ALT NEWS.", "Follow @#Hindi, ## or #."),
        ("See https://hindi.altnews.in/a?b=c now", "See # now"),
        ("As The Hindu wrote, the Hindu community met", "As # wrote, the Hindu community met"),
        ("दैनिक भास्कर की खबर, दैनिक भत्ता बढ़ा", "# की खबर, दैनिक भत्ता बढ़ा"),
        ("आज तक ने लिखा", "# ने लिखा"),
        ("Train derails in India, says WhatsApp. Salt news at basaltnews.example", None),
    ],
)
def test_names_are_hidden_however_they_are_written_and_ordinary_words_stay(bench, text, shown):
    outlets = {"alt-news-hi": "www.altnews.in", "hindu-daily": "thehindu.com", "dainik-bhaskar": "india.com"}
    sources = "".join(f'[[source]]\nname = "{name}"\nfeeds = ["https://{host}/"]\n' for name, host in outlets.items())
    bench.configure('[annotation]\nhidden_names = ["आज तक"]', sources)
    for source in ("train", "whatsapp"):
        bench.add("item", source=source)
    hidden = Blinder.of(bench.corpus).hide(text, sparingly=True)
    assert (MASK.sub("#", hidden), len(hidden)) == (shown or text, len(text))


@pytest.mark.parametrize(
    ("variant", "shown"),
    [
        ("Teh Таrnwісk Hеrаld says it rained", "Teh # says it rained"),
        ("It rained, according to the Tarnwik Herlad", "It rained, according to the #"),
    ],
)
def test_a_name_that_a_variant_garbles_is_hidden_too(variant, shown):
    blinder = Blinder(outlets=frozenset({("tarnwick", "herald")}))
    assert MASK.sub("#", blinder.hide(variant, True, made_from="The Tarnwick Herald says it rained")) == shown


def test_open_tasks_from_before_blinding_are_sent_again_once_and_lose_no_vote(desk):
    desk.add("open")
    desk.add("answered")
    desk.push()
    old = desk.task(A, "open")["id"]
    desk.vote("answered", "Fake", "Fake", "Fake")
    desk.corpus.db.execute("UPDATE assignments SET resend = true")  # as the migration leaves them
    assert [sent.tasks for sent in desk.push(limit=0).sent] == [1, 1, 1]
    assert (desk.names(A), desk.label("answered")) == (["answered", "open"], ("fake", "annotators"))
    assert (desk.task(A, "open")["id"] != old, desk.push().sent) == (True, [])


def test_a_task_holds_neither_the_label_nor_the_fact_check_behind_it(desk):
    rated = {"kind": "claim", "rating": "Pants on Fire", "title": "No, it is a hoax"}
    desk.add("same", "The very same claim", url="https://desk.example/pants", **rated)
    desk.add("similar", "A similar claim about it", url="https://desk.example/other", **rated)
    desk.add("post", "The very same claim #today")
    desk.workspace.curate()
    desk.cite("post", same=1, similar=0.9)
    desk.push()
    assert desk.label("post") == ("fake", "factcheck")
    tasks = desk.tasks(A)
    shown = json.dumps([(task["data"], task["meta"]) for task in tasks]).lower()
    assert [word for word in ("fake", "false", "pants", "hoax") if word in shown] == []
    assert [task["predictions"] + task["annotations"] for task in tasks] == [[]] * 3
    data = desk.task(A, "post")["data"]
    assert (data["evidence"], "https://desk.example/other" in data["links"]) == ("1. A similar claim about it", True)
    desk.vote("post", "Fake")
    desk.workspace.pull()
    assert desk.workspace.show(desk.id("post")).votes[0]["evidence_shown"] == [desk.id("similar")]


def test_only_matches_that_are_worth_reading_and_can_be_read_are_listed(desk):
    desk.add("post", "सोनलपुर का नया पुल कल रात गिर गया है", declared_language="hi")
    claims = {
        "own": ("hi", "नया पुल गिरने से दस लोग घायल हो गए हैं"),
        "weak": ("hi", "कल से शहर के सभी स्कूल बंद रहेंगे"),
        "english": ("en", "The new bridge fell down in the night"),
        "foreign": ("gu", "નવો પુલ ગઈકાલે રાત્રે તૂટી પડ્યો છે"),
        "translated": ("te", "కొత్త వంతెన నిన్న రాత్రి కూలిపోయింది"),
        "removed": ("hi", "पुल बनाने वाला ठेकेदार भाग गया है"),
    }
    for name, (language, text) in claims.items():
        desk.add(name, text, kind="claim", declared_language=language)
    desk.workspace.curate()
    desk.give("translated", "translate", text_en="A bridge collapsed", translation_status="accepted")
    desk.give("removed", "override", drop="taken_down")
    desk.cite("post", **dict.fromkeys(claims, 0.6) | {"weak": 0.2})
    desk.push(ids=[desk.id("post"), desk.id("removed")])
    (task,) = desk.tasks(A, language="hi")
    assert task["data"]["evidence"].splitlines() == [
        f"1. {claims['own'][1]}",
        f"2. {claims['english'][1]}",
        "3. A bridge collapsed (translated)",
    ]
