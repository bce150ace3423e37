"""`show` and `diff` say why."""

import json
import subprocess
import sys

import pytest

from parakh import ParakhError
from tests.support.newsroom import id_of
from tests.support.released import add
from tests.support.workspaces import parakh


def test_show_opens_with_the_labels_reasons_and_has_no_raw_values(own):
    own.override(id_of("gujarati"), label="fake", reason="The tank was never built", by="Asha")
    shown = parakh(own, "show", id_of("gujarati")).stdout
    heading, first, second = shown.splitlines()[2:5]
    assert heading == "Why it is fake"
    assert first.startswith("  Asha labelled it fake on") and first.endswith("“The tank was never built”")
    assert second == "  It was imported as real, from posts."
    assert not any(raw in shown for raw in ("{", "['", "None"))


def test_show_says_why_an_item_is_dropped_or_has_no_label(newsroom):
    assert f"a copy of {id_of('rumour')}" in newsroom.show(id_of("copy")).why_dropped
    assert [row["id"] for row in newsroom.show(id_of("copy")).story] == [id_of("rumour")]
    assert "[ratings]" in newsroom.show(id_of("rated")).why_labelled[-1]


def test_a_terminal_gets_no_control_codes_from_an_item(own):
    id_ = add(own, "codes", "fake", "Ring \x1b]0;title\x07 the \x1b[2J bell of Kespura")
    for arguments in (("show", id_), ("find", "kespura")):
        assert "Kespura" in (shown := parakh(own, *arguments).stdout) and "\x1b" not in shown


def test_diff_lists_each_changed_row_with_its_reason(own, tmp_path):
    first = own.release("1")
    own.override(id_of("nukta"), label="real", reason="It did flood", by="Asha")
    own.override(id_of("urdu"), drop=True, reason="An advert")
    own.take_down(id_of("copy"), reason="The owner asked")
    own.purge(id_of("formula"))
    add(own, "late", "real")
    add(own, "vaccine", "fake", "Vaccines make electricity free of charge, a nurse now says")
    second = own.release("2")

    found = own.diff("1", "2")
    assert [(one.id, one.before, one.after) for one in found.relabelled] == [(id_of("nukta"), "fake", "real")]
    assert "Asha" in found.relabelled[0].reason and "It did flood" in found.relabelled[0].reason
    removed = {one.id: one.reason for one in found.removed}
    expected = {id_of("urdu"): "An advert", id_of("rumour"): "The owner asked", id_of("formula"): "purged"}
    assert removed.keys() == expected.keys() and all(why in removed[id_] for id_, why in expected.items())
    assert ([one.id for one in found.added], [one.id for one in found.reworded]) == (
        [id_of("late")],
        [id_of("vaccine")],
    )
    assert (found.moved, found.unchanged) == ([], second.rows - 3)
    assert "It did flood" in parakh(own, "diff", "1", "2").stdout
    with pytest.raises(ParakhError, match="which has 1, 2"):
        own.diff("1", "3")

    elsewhere = [sys.executable, "-m", "parakh", "diff", second.path, first.path, "--json"]
    assert {one["id"] for one in json.loads(subprocess.check_output(elsewhere, cwd=tmp_path))["added"]} == set(removed)


def test_diff_lists_the_rows_that_moved_to_another_split(own):
    own.release("1")
    before = own.find(split="train", source="posts", status="kept", language="hi")[0]
    add(own, before["external_id"], before["label"], before["text"], declared_language="hi", given_split="test")
    own.release("2")
    moved = [(one.id, one.before, one.after, one.reason) for one in own.diff("1", "2").moved]
    assert moved == [(before["id"], "train", "test", "Its import gave it another split.")]
