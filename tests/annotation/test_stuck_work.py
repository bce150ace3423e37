"""Whatever was pushed is settled, with a named person, or listed as stuck with its remedy."""

import json
import os
import random
import subprocess
import sys

import pytest

from parakh import ParakhError
from tests.support.released import WITHOUT_MODELS
from tests.support.studio import ANNOTATORS, JUDGE, RESERVE, chose, project_id
from tests.support.workspaces import parakh

A, B, C = ANNOTATORS
ROUNDS = int(os.environ.get("PARAKH_RANDOM_ROUNDS", 2))


def recipients(pushed):
    return sorted((sent.annotator, sent.queue) for sent in pushed.sent)


def test_a_skipped_item_goes_to_someone_else_then_to_the_adjudicator_and_is_then_listed_as_stuck(desk):
    desk.configure(annotators=(*ANNOTATORS, RESERVE))
    desk.add("item")
    desk.push()
    desk.vote("item", "Fake", "Fake")
    desk.answer(C, "item", chose("Fake"), skip=True)
    pulled = desk.workspace.pull()
    assert (pulled.votes, pulled.skips, desk.stuck()["item"].reason) == (2, 1, "waiting for the next push")
    assert recipients(desk.push(limit=0)) == [(RESERVE, "labels")]
    desk.answer(RESERVE, "item", skip=True)
    assert recipients(desk.push(limit=0)) == [(JUDGE, "adjudication")]
    assert (desk.label("item"), desk.stuck()) == ((None, None), {})

    desk.answer(JUDGE, "item", queue="adjudication", skip=True)
    (stuck,) = desk.push(limit=0).stuck
    assert (stuck.ids, stuck.reason) == ([desk.id("item")], "every adjudicator skipped it")
    printed = parakh(desk.workspace, "annotate", "status").stdout
    assert all(part in printed for part in (desk.id("item"), "Add an adjudicator who reads 'en'", "parakh override"))
    desk.workspace.override(desk.id("item"), label="fake", reason="Checked")
    assert desk.stuck() == {}


def test_a_new_annotator_is_not_sent_what_has_gone_to_adjudication(desk):
    desk.add("item")
    desk.push()
    desk.vote("item", "Fake", "Real")
    desk.answer(C, "item", skip=True)
    assert recipients(desk.push(limit=0)) == [(JUDGE, "adjudication")]
    desk.configure(annotators=(*ANNOTATORS, RESERVE))
    assert desk.push().sent == []
    assert [work.annotator for work in desk.workspace.annotation_status().open_work] == [JUDGE]


def test_any_push_passes_on_skips_and_a_leavers_tasks_in_every_queue(desk):
    desk.configure(f"{WITHOUT_MODELS}spot_check = 1\nper_item = 1")
    desk.add("item", given_label="real", given_split="train")
    desk.workspace.curate(only=["augment"])
    desk.give("item", "translate", text_en="Five died", translation_status="review")
    assert recipients(desk.push("translations", "spot-checks")) == [(A, "translations"), (B, "spot-checks")]
    desk.answer(A, "item", queue="translations", skip=True)
    desk.configure(f"{WITHOUT_MODELS}spot_check = 1\nper_item = 1", annotators=(A, C))
    assert recipients(desk.push(limit=0)) == [(A, "spot-checks"), (C, "translations")]
    assert desk.tasks(B, "spot-checks") == []

    links = [desk.links[A, queue, "en"] for queue in ("spot-checks", "translations")]
    assert [by_language["en"] for by_language in desk.serve()[0].other_links.values()] == links
    assert links[0] in [work.link for work in desk.workspace.annotation_status().open_work]


def test_nothing_goes_to_a_member_without_an_account_or_to_too_few_readers(desk):
    newcomer = "newcomer@example.org"
    desk.add("item")
    desk.configure(annotators=(A, B, newcomer))
    pushed = desk.push()
    assert pushed.sent == []
    assert f"no account yet for {newcomer}. Run `parakh annotate serve`" in pushed.notes[0]
    assert "takes 3 with the role annotator who read it" in pushed.notes[1]
    desk.configure(annotators=(A, B, C, newcomer))
    assert [email for email, _ in recipients(desk.push())] == [A, B, C]
    desk.answer(C, "item", skip=True)
    assert desk.push().stuck[0].reason == f"no account yet for {newcomer}"
    desk.serve()
    assert recipients(desk.push()) == [(newcomer, "labels")]

    # The account was made for this workspace alone, so it goes with its owner, even on somebody else's server.
    desk.answer(newcomer, "item", chose("Fake"))
    desk.configure()
    pulled = desk.workspace.pull()
    assert (pulled.votes, pulled.notes) == (1, [f"{newcomer} has left the team, and can no longer log in."])
    assert not desk.person(newcomer).is_admitted()


def test_a_leaver_whose_account_must_stay_can_change_nothing_that_counts(desk):
    desk.add("changed")
    desk.add("deleted")
    desk.push()
    changed, deleted = (desk.vote(name, "Fake", "Fake", "Fake")[0] for name in ("changed", "deleted"))
    desk.configure(annotators=(B, C, RESERVE))
    assert "only whoever runs" in desk.push().pulled.notes[0]
    desk.person(A).call("PATCH", f"annotations/{changed['id']}/", {"result": [chose("Real")]})
    desk.person(A).call("DELETE", f"annotations/{deleted['id']}/")
    assert [one.reason for one in desk.workspace.pull().set_aside] == ["left_team"]
    assert desk.label("changed") == desk.label("deleted") == ("fake", "annotators")


def test_the_whole_team_is_checked_before_any_account_is_made(desk):
    desk.configure(annotators=("first@example.org", "second@example..org", "third@example.org,"))
    with pytest.raises(ParakhError, match=r"not take 'second@example\.\.org' or 'third@example\.org,'"):
        desk.serve()
    assert "first@example.org" not in json.dumps(desk.person(A).call("GET", "users/"))


def test_an_account_that_the_server_refuses_costs_nobody_else_their_password(desk, monkeypatch):
    monkeypatch.setattr("parakh.annotation.team.is_address", bool)
    desk.configure(annotators=("before@example.org", "refused@example..org"), adjudicators=())
    before, refused = desk.serve()
    assert desk.person(before.email).logged_in
    assert (refused.password, "would not make an account" in refused.problem) == (None, True)


def test_asking_what_is_stuck_loads_no_heavy_library():
    script = "import sys, parakh.annotation.progress; print({'numpy', 'httpx', 'jinja2', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


class RandomRound:
    """People vote, skip, come and go. Who holds what is read from the server, not from Parakh's ledger."""

    def __init__(self, desk, seed):
        self.desk, self.draw = desk, random.Random(seed)
        self.settings = f"adaptive_overlap = {json.dumps(seed % 2 == 1)}"
        self.names = [f"item{number}" for number in range(4)]
        self.set_team([A, B, C], [JUDGE])
        for name in self.names:
            desk.add(name, given_label=self.draw.choice([None, "real"]))
        desk.push()

    def set_team(self, annotators, adjudicators):
        self.team = {"labels": annotators, "adjudication": adjudicators}
        self.desk.configure(self.settings, annotators, adjudicators)

    def open_tasks(self):
        return [
            (email, task)
            for queue, members in self.team.items()
            for email in members
            if email in self.desk.server.passwords
            for task in self.desk.tasks(email, queue)
            if not task["annotations"]
        ]

    def work(self):
        for email, task in self.open_tasks():
            choice = self.draw.choice(["Fake", "Fake", "Fake", "Real", "Maybe", "skip", "skip", None, None])
            if choice:
                self.desk.person(email).answer(task, chose(choice), skip=choice == "skip")

    def change_team(self):
        annotators = self.draw.sample([A, B, C, RESERVE, "no-account@example.org"], self.draw.randint(0, 5))
        self.set_team(annotators, self.draw.choice([[JUDGE], [JUDGE], []]))

    def change_item(self):
        name = self.draw.choice(self.names)
        self.desk.add(name, f"{self.desk.row(name)['text']} That is all.")
        self.desk.workspace.curate(only=["split"])

    def lose_work(self):
        for email, task in self.open_tasks()[:1]:
            if self.draw.random() < 0.5:
                self.desk.person(email).call("DELETE", f"tasks/{task['id']}/")
            else:
                self.desk.person(email).call("DELETE", f"projects/{task['project']}/")
                self.desk.links = {k: v for k, v in self.desk.links.items() if project_id(v) != task["project"]}

    def check(self, pushed):
        held, stuck = {task["meta"]["subject"] for _, task in self.open_tasks()}, self.desk.stuck()
        for name in self.names:
            is_settled = self.desk.label(name)[1] in ("annotators", "override")
            assert is_settled or self.desk.id(name) in held or name in stuck, name
            assert not (pushed and is_settled and (name in stuck or self.desk.id(name) in held)), name
        assert not pushed or all(group.reason != "waiting for the next push" for group in stuck.values())


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_no_random_round_strands_an_item_and_the_remedies_settle_them_all(desk, seed):
    played = RandomRound(desk, seed)
    for _ in range(4):
        played.work()
        played.draw.choice([played.change_team, played.change_team, played.change_item, played.lose_work])()
        pushed = played.draw.random() < 0.7 and any(played.team.values())
        desk.push(limit=0) if pushed else desk.workspace.pull()
        played.check(pushed)

    played.set_team([A, B, C, RESERVE], [JUDGE])
    while (pushed := desk.push(limit=0)) and (tasks := played.open_tasks()):
        for email, task in tasks:
            desk.person(email).answer(task, chose("Fake"))
    for group in pushed.stuck:
        assert "parakh override" in group.remedy
        for id_ in group.ids:
            desk.workspace.override(id_, label="fake", reason="Stuck")
    assert desk.stuck() == {}
    assert {desk.label(name)[1] for name in played.names} <= {"annotators", "override"}
