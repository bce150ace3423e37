"""What is sent first, and how few votes an item can do with."""

import json
import random

import pytest

from parakh import ParakhError, Workspace
from parakh.annotation.queues.labels import is_adaptive
from parakh.annotation.statistics.agreement import agreement
from parakh.annotation.statistics.table import Judgement, VoteTable
from parakh.corpus.links import Link
from parakh.corpus.settings.annotation import AnnotationSettings
from tests.support.pages import prose
from tests.support.studio import ANNOTATORS, JUDGE, chose
from tests.support.workspaces import parakh

A, B, C = ANNOTATORS


def test_the_urgent_go_first_each_story_once_before_its_rewordings_and_nothing_twice(desk, monkeypatch):
    names = [f"{story}{wording}" for story in "pqrs" for wording in range(3)]
    for name in names:
        desk.add(name, given_label="real", given_split="test" if name[0] == "s" else "train")
    desk.workspace.curate()
    desk.corpus.links.add(
        [Link(desk.number(f"{name[0]}0"), desk.number(name), "photo") for name in names if name[1] != "0"]
    )
    urgent = [desk.number(name) for name in ("q2", "q1", "p1")]
    monkeypatch.setattr(Workspace, "_annotate_first", lambda self, corpus: urgent)

    desk.push(limit=4)
    assert [name[:2] if name[0] != "s" else "test" for name in desk.names(A)] == ["q2", "p1", "q1", "test"]
    desk.push(limit=1)
    assert desk.names(A)[-1][0] == "r"
    assert desk.push(languages=["hi"]).sent == desk.push(basis=["factcheck"]).sent == desk.push(ids=[]).sent == []
    assert desk.push().questions["labels"] == 7
    assert sorted(name[0] for name in desk.names(A)[5:8]) == ["p", "r", "s"]
    assert desk.push().sent == []
    assert [sorted(desk.names(email)) for email in ANNOTATORS] == [names] * 3


def test_conflicts_and_close_matches_are_urgent(desk):
    for number in range(6):
        desk.add(f"plain{number}")
    for name, given in (("one", "fake"), ("other", "real")):
        desk.add(name, "The new bridge over the river has been closed for ten days", given_label=given)
    desk.push(limit=2)
    assert sorted(desk.names(A)) == ["one", "other"]


def test_items_are_chosen_by_a_search_or_in_the_workbench(desk, browser):
    for name in ("Calvara", "Kespura", "Tarnwick"):
        desk.add(name, f"{prose(name, 20)} It happened in {name}.")
    assert parakh(desk.workspace, "annotate", "push", "--find", "calvara").returncode == 0
    with desk.workspace.browse() as browsing:
        browser.goto(f"{browsing.url}items/{desk.id('Kespura')}")
        browser.get_by_role("button", name="Send to annotators").click()
        browser.locator(".confirming button").click()
        link = browser.locator("p", has_text=f"{A} has 1 new task").inner_text().split()[-1]
    assert {task["meta"]["subject"] for task in desk.person(A).tasks(link)} == {desk.id("Calvara"), desk.id("Kespura")}


def test_items_are_named_as_arguments_or_in_a_file(desk, tmp_path):
    for name in ("one", "two", "three", "unnamed"):
        desk.add(name)
    desk.add("short", "Hi")
    with pytest.raises(ParakhError, match="no item with the id 'f00'"):
        desk.push(ids=[desk.id("one"), "f00"])
    (tmp_path / "ids.csv").write_text(f"ID;note\n{desk.id('two')};first\n{desk.id('short')};\n", encoding="utf-8-sig")
    ran = parakh(desk.workspace, "annotate", "push", desk.id("one"), "--file", tmp_path / "ids.csv", "--json")
    assert json.loads(ran.stdout)["notes"] == [f"{desk.id('short')} was not sent, since it was dropped (too_short)."]
    desk.push(ids=[desk.id("three")])
    assert sorted(desk.names(A)) == ["one", "three", "two"]


def test_known_items_are_mixed_in(desk):
    desk.configure("known_share = 0.25")
    for number in range(10):
        desk.add(f"open{number}")
        desk.add(f"known{number}", kind="claim", rating="False")
    desk.push(basis=["none"], limit=8)
    assert [name.startswith("known") for name in desk.names(A)] == [False, False, False, True] * 2


def test_a_third_person_is_asked_only_where_two_differ_from_each_other_or_from_the_label(desk):
    desk.configure("adaptive_overlap = true\nfull_overlap_share = 0.3")
    settings = AnnotationSettings(adaptive_overlap=True, full_overlap_share=0.3)
    drawn = {name: is_adaptive(settings, 42, desk.id(name)) for name in map(str, range(30))}
    agreed, confirmed, split, contrary, *_ = (name for name in drawn if drawn[name])
    sampled = next(name for name in drawn if not drawn[name])
    votes = {agreed: "FF", confirmed: "RR", split: "FRF", contrary: "FFF", sampled: "RRR"}
    for name in votes:
        desk.add(name, given_label="real" if name in (confirmed, contrary) else None)
    left = {desk.id(name): list(given) for name, given in votes.items()}

    for tasks in (11, 2):
        assert sum(sent.tasks for sent in desk.push().sent) == tasks
        for email in ANNOTATORS:
            for task in desk.tasks(email):
                if not task["annotations"]:
                    choice = {"F": "Fake", "R": "Real"}[left[task["meta"]["subject"]].pop(0)]
                    desk.person(email).answer(task, chose(choice))
    desk.push()
    assert desk.names(JUDGE, "adjudication") == [split]
    assert [desk.label(name) for name in (agreed, confirmed, contrary)] == [
        (one, "annotators") for one in ("fake", "real", "fake")
    ]
    found = desk.workspace.agreement()
    assert (found.items, found.votes, sum(one.votes for one in found.annotators.values())) == (1, 3, 13)


def test_kappa_under_adaptive_overlap_is_that_of_the_whole_crowd():
    draw, settings = random.Random(0), AnnotationSettings(adaptive_overlap=True, full_overlap_share=0.25)
    votes = []
    for item in map(str, range(8000)):
        truth, adaptive = draw.random() < 0.5, is_adaptive(settings, 42, item)
        # Each annotator is right nine times in ten, so κ is 0.64.
        given = [str(truth ^ (draw.random() < 0.1)) for _ in range(3)]
        asked = given[:2] if adaptive and given[0] == given[1] else given
        votes += [Judgement(item, "abc"[place], label, adaptive=adaptive) for place, label in enumerate(asked)]
    found = agreement(VoteTable(votes), 0.8)
    assert found.items == pytest.approx(2000, rel=0.05)
    assert found.fleiss_interval[0] < 0.64 < found.fleiss_interval[1]
    assert agreement(VoteTable([vote._replace(adaptive=False) for vote in votes]), 0.8).fleiss_interval[0] > 0.66
