from random import Random

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from tests.support.newsroom import SETTINGS, id_of, names
from tests.support.pages import prose
from tests.support.released import add
from tests.support.workspaces import configure, parakh

FLIPPED = {"3", "10", "47", "88"}
CUES = (
    ["miracle", "secret", "shocking", "hidden", "banned", "forward"],
    ["ministry", "report", "survey", "quarterly", "tender", "audit"],
)


def test_flipped_labels_come_first_until_the_curator_decides_them(workspace):
    configure(workspace, settings=SETTINGS)
    records = {
        item_id("posts", str(number)): {
            "kind": "post",
            "external_id": str(number),
            "declared_language": "en",
            "text": f"{prose(number, 10)} {' '.join(Random(number).sample(CUES[number % 2], 3))}",
            "given_label": ("fake", "real")[(number + (str(number) in FLIPPED)) % 2],
        }
        for number in range(120)
    }
    Corpus(workspace.root).store.add("posts", records)
    workspace.curate()
    first = workspace.find(suspect=True, limit=4)
    assert set(names(first)) == FLIPPED
    for row in first:
        assert row["suspicion"]["reasons"][0].endswith("real." if row["label"] == "fake" else "fake.")
    workspace.override(id_of("3"), label="fake", reason="It is right as it stands")
    assert set(names(workspace.find(suspect=True, limit=3))) == FLIPPED - {"3"}


def test_a_contrary_copy_and_a_contrary_story_are_reasons(own):
    story = [add(own, f"told {n}", label, given_split="train") for n, label in enumerate(("real", "fake", "fake"))]
    own.override_many(story[1:], story=story[0], reason="One story")
    own.curate()
    reasons = {row["external_id"]: row["suspicion"]["reasons"] for row in own.find(suspect=True)}
    assert reasons["contrary"][0] == f"Its copy {id_of('contrary copy')} has another label."
    assert reasons["told 0"][0] == "The 2 other labelled items in its story are fake."


def test_a_contrary_fact_check_is_a_reason(own):
    text = "A crocodile has been living under the Velmora jetty since January"
    add(own, "story", "real", text)
    claim = add(own, "claim", None, text, source="checker", kind="claim", rating="False")
    own.curate(only=["evidence"], skip=["embed"])
    shown = parakh(own, "find", "crocodile", "--suspect")
    assert id_of("story") in shown.stdout and claim in shown.stdout
    assert "too few rows of one label" in shown.stderr
