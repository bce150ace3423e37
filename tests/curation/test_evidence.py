import random

import pytest

from parakh.corpus.item import Item
from parakh.corpus.runner import Runner
from parakh.curation.evidence import index
from parakh.curation.evidence.stance import Wording
from parakh.curation.override import Correction, override
from parakh.demo.outlets import load_outlets
from parakh.pipeline import curate
from parakh.purge import purge
from tests.support.pages import drawing, encoded

CLAIM = "The bank will deduct 350 rupees from every account of people who skip voting"
HINDI = "वोट न डालने वालों के बैंक खाते से 350 रुपये कटेंगे"
OTHERS = ("A crocodile lives under the Velmora jetty", "Marsh water cures short sight in a week")
BODY = "The rule starts next month. Branches across the state have received their orders."


def search(bench, only="evidence"):
    with Runner(bench.corpus) as runner:
        return {report.step: report for report in curate(runner, only=[only])}.get("evidence")


def add_claims(bench, rating="False"):
    for text in OTHERS:
        bench.add(text, text, kind="claim", rating="False")
    return bench.add("claim", CLAIM, kind="claim", rating=rating, url="https://example.org/check")


def makes(text, claim=CLAIM, language="en", **fields):
    item = Item(1, "a", "test", **{"kind": "post", **fields}, text=text, language=language)
    return Wording.of(item).makes(Wording(claim, language), 0.9)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (CLAIM, {}),
        (f"BREAKING 🚨 {CLAIM.upper()}!!! Share with everyone https://example.org/x #alert", {}),
        (BODY, {"kind": "article", "title": CLAIM}),
        (f"{CLAIM}. {BODY}", {"kind": "article"}),
    ],
)
def test_these_make_the_claim(text, fields):
    assert makes(text, **fields)


@pytest.mark.parametrize(
    "text",
    [
        CLAIM.replace("350", "500"),
        CLAIM.replace("will", "will not"),
        CLAIM.replace("will", "won't"),
        CLAIM.replace("bank", "temple"),
        CLAIM.replace("skip voting", "enjoy swimming"),
        f"{CLAIM}?",
        f"Fake news: {CLAIM}",
        f"{CLAIM}. This is a hoax.",
        f"A viral message claims that {CLAIM}",
        f"{CLAIM}. यह खबर फर्जी है।",
        f"{CLAIM}. இந்த செய்தி தவறானது",
    ],
)
@pytest.mark.parametrize("kind", ["post", "article"])
def test_these_only_resemble_report_or_deny_it(text, kind):
    assert not makes(text, kind=kind)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (f"Minister says {CLAIM}", BODY),
        (f"“{CLAIM}”", "Readers sent us this message. We asked around."),
        ("A message worries savers", f"According to a WhatsApp forward, {CLAIM}. Many have called their branch."),
        (CLAIM, "So runs a message. Officials have not planned anything of the kind."),
        (CLAIM, f"{BODY} {BODY} {BODY} In the end the bank told us that it cannot deduct a rupee."),
        (CLAIM, f"{BODY} {BODY} {BODY} Our check found the story to be baseless."),
        ("Ferry returns", f"{BODY} {BODY} {CLAIM}."),
    ],
)
def test_an_article_that_reports_the_claim_does_not_make_it(title, text):
    assert not makes(text, kind="article", title=title)


def test_a_quoted_headline_reports_the_claim_though_the_fact_checker_quoted_it_too():
    assert not makes(BODY, f'"{CLAIM}"', kind="article", title=f'"{CLAIM}"')
    assert makes(BODY, f'"{CLAIM}"', kind="article", title=CLAIM)


@pytest.mark.parametrize("kind", ["post", "article"])
def test_a_debunking_headline_that_was_stored_as_a_claim_labels_nothing(kind):
    headline = "Fact check: a film clip is passed off as the flood at Velmora"
    assert not makes(headline, headline, kind=kind)


def test_indic_negation_and_spelling():
    assert makes(f"सावधान! {HINDI.replace('350', '३५०')}।", HINDI, "hi")
    assert not makes(HINDI.replace("कटेंगे", "नहीं कटेंगे"), HINDI, "hi")


@pytest.mark.parametrize("claim_first", [True, False])
def test_a_firm_match_labels_and_groups_whichever_came_first(bench, claim_first):
    steps = [lambda: add_claims(bench), lambda: bench.add("post", f"Warning! {CLAIM}. Tell your family today.")]
    for step in steps if claim_first else reversed(steps):
        step()
        search(bench)
    post, claim = bench.items()["post"], bench.items()["claim"]
    assert (post.label, post.label_basis, post.group, post.split) == ("fake", "factcheck", claim.group, claim.split)
    expected = {"id": claim.id, "claim": CLAIM, "verdict": "false", "url": "https://example.org/check", "firm": True}
    assert expected.items() <= post.evidence[0].items()


def test_other_languages_and_debunks_give_evidence_and_no_label(bench):
    claim = add_claims(bench)
    bench.add("hindi", HINDI)
    bench.add("romanised", "vote nahi dalne walon ke bank khate se 350 rupaye katenge")
    bench.add("debunk", f"{BODY} " * 4, kind="article", title=f"Fact check: {CLAIM}")
    bench.add("unrelated", "Pupils counted forty kinds of bird on Sunday")
    search(bench)
    items = bench.items()
    for name in ("hindi", "romanised", "debunk"):
        assert (items[name].evidence[0]["id"], items[name].label) == (claim, None)
        assert items[name].group != items["claim"].group
    assert items["unrelated"].evidence == []


def test_a_shared_photo_is_evidence(bench):
    links = [{"sha256": bench.corpus.pictures.add(encoded(drawing(1), quality=quality))} for quality in (50, 90)]
    claim = bench.add("claim", CLAIM, kind="claim", rating="False", picture_links=links[:1])
    bench.add("post", "Look at this lovely sunset", picture_links=links[1:])
    search(bench)
    assert [(found["id"], found["firm"]) for found in bench.items()["post"].evidence] == [(claim, False)]


def test_fact_checks_that_disagree_give_no_label(bench):
    add_claims(bench)
    bench.add("other desk", CLAIM, source="other", kind="claim", rating="True")
    bench.add("post", f"Warning! {CLAIM}")
    search(bench)
    assert bench.items()["post"].label is None


def test_a_corrected_or_overridden_fact_check_stops_labelling_even_without_a_search(bench):
    claim = add_claims(bench)
    bench.add("post", f"Warning! {CLAIM}")
    search(bench)
    add_claims(bench, rating="True")
    search(bench, only="split")
    assert bench.items()["post"].label is None
    search(bench)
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
    purge(bench.corpus, claim)
    assert [found["claim"] for found in bench.items()["post"].evidence] == [bench.items()["stays"].text]
    assert not any(b"Zzyzxville" in path.read_bytes() for path in bench.root.glob("store.sqlite*"))
    assert bench.corpus.db.value("SELECT count(*) FROM evidence_index") == 2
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
    embedded, load = [], index.load_embedder
    monkeypatch.setattr(index, "load_embedder", lambda *model: lambda new: embedded.append(new) or load(*model)(new))
    bench.add("post", CLAIM)
    search(bench)
    assert embedded == []
    add_claims(bench)
    search(bench)
    add_claims(bench, rating="True")
    bench.add("new", HINDI)
    search(bench)
    assert search(bench).processed == 0
    assert embedded[1:] == [[HINDI]]


def test_items_wait_for_an_embedder(bench):
    (bench.root / "empty").mkdir()
    bench.configure('[checkpoints]\nembedder = "empty"')
    add_claims(bench)
    bench.add("post", CLAIM)
    report = search(bench)
    assert (report.pending, len(report.notes), bench.items()["post"].evidence) == (4, 1, [])
    bench.configure()
    assert search(bench).pending == 0
    assert bench.items()["post"].evidence[0]["firm"]
