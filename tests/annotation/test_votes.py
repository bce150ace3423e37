"""Push, vote, pull and adjudicate, against a real Label Studio."""

import json

import pytest

from parakh import ParakhError
from tests.support.released import WITHOUT_MODELS, add_many, read
from tests.support.studio import ANNOTATORS, JUDGE, RESERVE, chose, marked, project_id, rated, wrote
from tests.support.workspaces import parakh

A, B, C = ANNOTATORS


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
    desk.vote("doubted", "Real", "Real", "Cannot tell")
    desk.vote("hopeless", "Cannot tell", "Cannot tell", "Cannot tell")
    desk.vote("checked", "Real", "Real", "Real")
    assert desk.workspace.pull().votes == 15
    assert desk.label("agreed") == ("fake", "annotators")
    assert desk.label("checked") == ("fake", "factcheck")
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
    assert desk.label("hopeless") == (None, None)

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


def test_invalid_votes_are_set_aside_and_asked_again(desk):
    for name in ("unknown", "empty", "stranger", "edited", "tampered", "rewritten"):
        desk.add(name)
    desk.push()
    desk.answer(A, "unknown", chose("Maybe"))
    desk.answer(A, "empty")
    desk.person(B).answer(desk.task(A, "stranger"), chose("Fake"))
    (edited,) = desk.vote("edited", "Fake")
    desk.person(B).call("PATCH", f"annotations/{edited['id']}/", {"result": [chose("Real")]})
    task = desk.task(A, "tampered")
    desk.person(B).call("PATCH", f"tasks/{task['id']}/", {"data": task["data"] | {"text": "Something else"}})
    desk.vote("tampered", "Fake")
    desk.vote("rewritten", "Fake")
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
    assert {sent.annotator: sent.tasks for sent in desk.push(limit=0).sent} == {A: 6, B: 1, C: 1}
    assert [desk.task(A, name)["data"]["notice"] for name in ("empty", "edited", "rewritten")] == [
        "This task is back because your answer was empty.",
        "This task is back because someone else changed your answer.",
        "This task is back because the text has changed since you answered.",
    ]
    assert desk.task(B, "rewritten")["data"]["notice"] == ""
    assert len(desk.tasks(B)) == 6
    assert desk.task(B, "rewritten")["data"]["text"].startswith("The outlet has since")


def test_every_version_of_a_vote_is_kept_and_the_authors_last_one_counts(desk):
    desk.add("item", "The 🙏 post says पुल गिरा and that nobody was told about it")
    desk.push()
    first, _, third = desk.vote("item", "Real", "Fake", "Fake")
    desk.workspace.pull()
    assert desk.workspace.pull().votes == desk.workspace.pull(everything=True).votes == 0
    desk.person(A).call("PATCH", f"annotations/{first['id']}/", {"result": [chose("Fake"), marked(16, 24)]})
    assert desk.workspace.pull().votes == 1
    desk.person(B).call("PATCH", f"annotations/{first['id']}/", {"result": [chose("Real")]})
    desk.workspace.pull()
    history = [one for one in desk.workspace.show(desk.id("item")).votes if one["author"] == A]
    assert [(one["summary"], one["status"], one["counts"]) for one in history] == [
        ("Real", "superseded", False),
        ("Fake; misleading: “पुल गिरा”", "counts", True),
        ("Real", "edited_by_another", False),
    ]
    assert desk.label("item") == ("fake", "annotators")

    desk.person(C).call("DELETE", f"annotations/{third['id']}/")
    assert [one.reason for one in desk.workspace.pull().set_aside] == ["deleted"]
    assert desk.label("item") == (None, None)
    desk.add("item", "The outlet has since corrected this story, and it now says the opposite")
    desk.workspace.curate()
    (marking,) = [one for one in desk.workspace.show(desk.id("item")).votes if one["marked"]]
    assert (marking["marked"], marking["status"]) == ([{"kind": "misleading", "words": "पुल गिरा"}], "text_changed")


def test_a_deleted_project_or_task_loses_no_pulled_vote(desk):
    desk.add("done")
    desk.add("open")
    desk.push()
    desk.vote("done", "Real", "Real", "Real")
    desk.workspace.pull()
    desk.person(A).call("DELETE", f"projects/{project_id(desk.links[A, 'labels', 'en'])}/")
    for name in ("done", "open"):
        desk.person(B).call("DELETE", f"tasks/{desk.task(B, name)['id']}/")
    assert desk.workspace.pull().deleted_projects == [f"{A}, en labels"]
    desk.push()
    assert desk.names(A) == desk.names(B) == ["open"]
    assert desk.label("done") == ("real", "annotators")


def test_dawid_skene_outvotes_an_annotator_who_guesses(desk):
    desk.configure('consensus = "dawid-skene"\noverlap = 4\nmin_posterior = 0.9', (*ANNOTATORS, RESERVE))
    truth = {f"item{number}": ("Fake", "Real")[number % 2] for number in range(8)}
    for name in truth:
        desk.add(name)
    desk.push()
    right = {desk.id(name): choice for name, choice in truth.items()}
    guessed = {id_: ("Fake", "Real")[place // 4] for place, id_ in enumerate(right)}
    for email in (*ANNOTATORS, RESERVE):
        for task in desk.tasks(email):
            desk.person(email).answer(task, chose((guessed if email == RESERVE else right)[task["meta"]["subject"]]))
    assert desk.push().questions["adjudication"] == 0
    assert {name: desk.row(name)["label"].title() for name in truth} == truth


def test_reviews_change_the_translations(desk):
    for name in ("accept", "correct", "reject", "untouched", "good"):
        desk.add(name)
    desk.workspace.curate()
    for name in ("accept", "correct", "reject", "untouched", "good"):
        status = "accepted" if name == "good" else "review"
        checked = {"engine": "imported", "scores": {"chrf": 9}, "reasons": ["figures"]}
        desk.give(name, "translate", text_en="Five died", translation_status=status, translation=checked)
    assert [sent.tasks for sent in desk.push("translations").sent] == [2, 1, 1]
    answers = {"accept": ("Accept", "Five died"), "correct": ("Accept", "Six died"), "reject": ("Reject", "Five died")}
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
    pushed = desk.push(limit=0)
    again = desk.task(pushed.sent[0].annotator, "untouched", "translations")
    assert "back because you marked the translation as corrected" in again["data"]["notice"]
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
    abstention = line | {"text": "qwzx", "label": None, "probability": None, "words": []}
    (file := tmp_path / "explained.jsonl").write_text(f"{json.dumps(line)}\n{json.dumps(abstention)}")
    assert "no label on 1 of the lines" in desk.push(explanations=file).notes[0]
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


def test_a_variant_that_fails_its_spot_check_leaves_the_release(desk):
    desk.configure(f"{WITHOUT_MODELS}spot_check = 1\nper_item = 1\npictures = []")
    add_many(desk.workspace, (1, 3), pictures=True, given_split="train")  # real ones, whose pictures fit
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
