import random

import pytest

from parakh import Workspace
from parakh.corpus.item import Item
from parakh.corpus.runner import Runner
from parakh.curation.evidence.stance import Wording
from parakh.curation.neural import embedder
from parakh.curation.override import Correction, override
from parakh.demo.outlets import load_outlets
from parakh.pipeline import curate
from tests.support.pages import drawing, encoded

CLAIM = "The bank will deduct 350 rupees from every account of people who skip voting"
HINDI = "वोट न डालने वालों के बैंक खाते से 350 रुपये कटेंगे"
POST = f"{CLAIM} #Velmora"
OTHERS = ("A crocodile lives under the Velmora jetty", "Marsh water cures short sight in a week")
BODY = "The rule starts next month. Branches across the state have received their orders."


def search(bench, only="evidence"):
    with Runner(bench.corpus) as runner:
        return {report.step: report for report in curate(runner, only=[only])}.get("evidence")


def add_claims(bench, rating="False"):
    for text in OTHERS:
        bench.add(text, text, kind="claim", rating="False")
    return bench.add("claim", CLAIM, kind="claim", rating=rating, url="https://example.org/check")


def makes(text, claim=CLAIM, **fields):
    return Wording.of(Item(1, "a", "test", **{"kind": "post", **fields}, text=text)).says_only(Wording(claim))


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        (CLAIM, CLAIM),
        (f"🚨 {CLAIM.upper()}!!! 🙏🇮🇳 https://example.org/x #BigNews #relief @someone", CLAIM),
        (f'RT @someone: "{CLAIM.replace("bank", "#bank")}."', f"{CLAIM}."),
        (f"{CLAIM} #breakingnews #voting #Election2029 #TamilNadu #RBI #covid19 #pune #ShareMax #भारत", CLAIM),
        ("#Velmora schools are shut for 1,000 days", "Velmora schools are shut for 1000 days"),
        (f"{HINDI.replace('350', '३५०')}। #वायरल", HINDI),
        ("गाँव में पाँच दिन बिजली बन्द रहेगी", "गांव में पांच दिन बिजली बंद रहेगी"),
        ("The ferry doesn't run on Mondays", "The ferry does not run on Mondays"),
    ],
)
def test_these_say_the_claim_and_nothing_more(text, claim):
    assert makes(text, claim)


@pytest.mark.parametrize(
    "text",
    [
        *(CLAIM.replace(*edit) for edit in [("350", "500"), ("350", "-350"), ("350", "3.50"), ("will", "won't")]),
        *(CLAIM.replace(*edit) for edit in [("from", "to"), ("deduct", "add"), ("will", "will #never"), ("The ", "")]),
        *(f"{CLAIM} {added}" for added in ("?", "❌", "😂", "🤡", "🧢", "/s", "and jail them", "- said nobody, ever")),
        *(f"{CLAIM} {added}" for added in ("#FakeNews", "#fakenewsalert", "#NotTrue", "#झूठ", "@PIBFactCheck")),
        *(f"{CLAIM} {added}" for added in ("#yeahright", "#AprilFools", "#bankisfine", "#Wrong", "#बेतुका", ";)", "(!)")),
        *(f"{CLAIM} {added}" for added in ("#MayorResigns", "#AndTheirHomesToo", "#said_nobody", "#Bakwas", "#LOL")),
        f"{CLAIM} https://example.org/fact-check/bank",
        f"{CLAIM}. இந்த செய்தி தவறானது",
        f"Poppycock: {CLAIM}",
        f"~{CLAIM}~",
    ],
)
def test_anything_else_sets_no_label(text):
    assert not makes(text)


def test_an_article_under_the_claim_says_more_than_the_claim():
    assert not makes(BODY, kind="article", title=CLAIM)


@pytest.mark.parametrize("claim_first", [True, False])
def test_a_firm_match_labels_and_groups_whichever_came_first(bench, claim_first):
    steps = [lambda: add_claims(bench), lambda: bench.add("post", POST)]
    for step in steps if claim_first else reversed(steps):
        step()
        search(bench)
    post, claim = bench.items()["post"], bench.items()["claim"]
    assert (post.label, post.label_basis, post.group, post.split) == ("fake", "factcheck", claim.group, claim.split)
    expected = {"id": claim.id, "claim": CLAIM, "verdict": "false", "url": "https://example.org/check", "firm": True}
    assert expected.items() <= post.evidence[0].items()


def test_a_close_match_shares_the_group_keeps_its_own_label_and_is_a_conflict(bench):
    claim = add_claims(bench)
    bench.add("denial", f"{CLAIM}. Codswallop, says my cousin at the branch.", given_label="real")
    bench.add("hindi", HINDI)
    bench.add("debunk", f"{BODY} " * 4, kind="article", title=f"Fact check: {CLAIM}")
    bench.add("unrelated", "Pupils counted forty kinds of bird on Sunday")
    search(bench)
    items = bench.items()
    for name, label in (("denial", "real"), ("hindi", None), ("debunk", None)):
        assert (items[name].evidence[0]["id"], items[name].label, items[name].group) == (
            claim,
            label,
            items["claim"].group,
        )
    assert items["unrelated"].evidence == []
    assert items["unrelated"].group != items["claim"].group
    assert Workspace(bench.root).status().conflicts == [(items["denial"].id, claim)]
    Workspace(bench.root).override(items["denial"].id, label="real", reason="It denies the claim")
    assert Workspace(bench.root).status().conflicts == []


def test_an_appearance_takes_the_label_and_passes_it_to_the_copy_that_stays(bench):
    claim = add_claims(bench)
    bench.add("first", "Look what they do to our savings now")
    bench.add("appearance", "Look what they do to our savings now", appearance_of=claim)
    bench.add("debunk", "This forward about savings is fake", appearance_of=claim)
    search(bench)
    items = bench.items()
    assert [(items[name].reason, items[name].label) for name in ("first", "appearance", "debunk")] == [
        (None, "fake"),
        ("duplicate", "fake"),
        (None, None),
    ]


def test_a_claim_that_is_taken_down_labels_nothing(bench):
    claim = add_claims(bench)
    bench.add("post", POST)
    search(bench)
    Workspace(bench.root).take_down(claim)
    assert (bench.items()["post"].label, bench.items()["post"].reason) == (None, None)


def test_a_shared_photo_is_evidence(bench):
    links = [{"sha256": bench.corpus.pictures.add(encoded(drawing(1), quality=quality))} for quality in (50, 90)]
    claim = bench.add("claim", CLAIM, kind="claim", rating="False", picture_links=links[:1])
    bench.add("post", "Look at this lovely sunset", picture_links=links[1:])
    search(bench)
    assert [(found["id"], found["firm"]) for found in bench.items()["post"].evidence] == [(claim, False)]


def test_the_text_in_a_picture_finds_its_claim_and_sets_no_label(bench):
    claim = add_claims(bench)
    digest = bench.corpus.pictures.add(encoded(drawing(1)))
    bench.add("post", "Look at this lovely sunset", picture_links=[{"sha256": digest}])
    search(bench)
    post = bench.items()["post"]
    assert not post.evidence
    bench.corpus.store.save("enrich", {post.number: {"picture_findings": {digest: {"text": CLAIM}}, "details": {}}})
    search(bench)
    post = bench.items()["post"]
    assert [(found["id"], found["firm"]) for found in post.evidence] == [(claim, False)] and post.label is None


def test_fact_checks_that_disagree_give_no_label(bench):
    add_claims(bench)
    bench.add("other desk", CLAIM, source="other", kind="claim", rating="True")
    bench.add("post", POST)
    search(bench)
    assert bench.items()["post"].label is None


def test_a_correction_to_a_fact_check_reaches_its_posts_even_without_a_search(bench):
    claim = add_claims(bench)
    bench.add("post", POST)
    search(bench)
    add_claims(bench, rating="True")
    search(bench, only="split")
    assert bench.items()["post"].label == "real"
    override(bench.corpus, claim, Correction(reason="in doubt", label="none"))
    search(bench)
    assert bench.items()["post"].label is None


def test_purge_leaves_no_trace(bench):
    claim = bench.add("claim", f"{CLAIM} in Zzyzxville", kind="claim", rating="False")
    bench.add("stays", "The bank will deduct rupees from accounts", kind="claim", rating="False")
    bench.add("post", CLAIM)
    search(bench)
    assert len(bench.items()["post"].evidence) == 2
    Workspace(bench.root).purge(claim)
    assert [found["claim"] for found in bench.items()["post"].evidence] == [bench.items()["stays"].text]
    assert not any(b"Zzyzxville" in path.read_bytes() for path in bench.root.glob("store.sqlite*"))
    search(bench)
    assert bench.items()["post"].label is None


def test_many_runs_give_what_one_gives(bench, tmp_path):
    posts = [post for outlet in load_outlets() for post in outlet.posts]
    records = [(post.review.claim, {"kind": "claim", "rating": "False"}) for post in posts if post.review]
    records += [(post.title, {}) for post in posts]
    random.Random(1).shuffle(records)
    at_once = type(bench)(tmp_path / "at once")
    for one in (bench, at_once):
        one.configure("[evidence]\nkeep = 2\nmin_score = 0.05")
        for place, (text, fields) in enumerate(records):
            one.add(str(place), text, **fields)
            if one is bench and place % 7 == 0:
                search(one)
        search(one)
    found = [[item.evidence for item in one.items().values()] for one in (bench, at_once)]
    assert found[0] == found[1]
    assert sum(map(bool, found[0])) > 50


def test_only_new_texts_are_embedded(bench, monkeypatch):
    embedded, load = [], embedder.load_embedder
    monkeypatch.setattr(embedder, "load_embedder", lambda *model: lambda new: embedded.append(new) or load(*model)(new))
    bench.add("post", POST)
    add_claims(bench)
    search(bench)
    add_claims(bench, rating="True")
    bench.add("new", HINDI)
    search(bench)
    assert search(bench).processed == 0
    assert embedded[1:] == [[HINDI]]


def test_without_an_embedder_words_are_matched_and_meaning_waits(bench):
    (bench.root / "empty").mkdir()
    bench.configure('[checkpoints]\nembedder = "empty"')
    add_claims(bench)
    bench.add("post", POST)
    bench.add("hindi", HINDI)
    with Runner(bench.corpus) as runner:
        pending = {report.step: report.pending for report in curate(runner, only=["evidence"]) if report.pending}
    assert (pending, bench.items()["post"].label) == ({"embed": 5}, "fake")
    bench.configure()
    search(bench)
    items = bench.items()
    assert (items["hindi"].status, items["hindi"].split) == ("kept", items["claim"].split)
