import json
import shutil
from itertools import count

import numpy as np
import pytest
from scipy.special import expit

import parakh
from parakh.corpus.errors import ParakhError
from parakh.modeling.ensembles import auto
from parakh.modeling.ensembles.auto import best_combination
from parakh.modeling.ensembles.ensemble import combined
from parakh.modeling.inputs.examples import Example, Sample
from parakh.modeling.models.late import LateFusion
from tests.support.releases import COLOURS, picture, planted, write_release


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """Half the rows show their label in the text, and the others in the picture."""
    rows = planted("text", "picture", count=400)
    for row in rows[::2]:
        row["images"] = []
    for row in rows[1::2]:
        row["text"] = row["statement"] = " ".join(word for word in row["text"].split() if len(word) < 7)
    return write_release(tmp_path_factory.mktemp("halves"), rows)


@pytest.fixture(scope="module")
def encoders(tiny):
    return {name: tiny[name] for name in ("encoder", "picture_encoder")}


@pytest.fixture(scope="module")
def members(halves, tiny, tmp_path_factory):
    return [
        parakh.train("linear", halves, tmp_path_factory.mktemp("words")),
        parakh.train("late", halves, tmp_path_factory.mktemp("pictures"), **tiny, text="none"),
    ]


@pytest.mark.parametrize("method", ["vote", "stack"])
def test_an_ensemble_beats_its_members_and_outlives_their_folders(tmp_path, halves, members, method):
    copies = [shutil.copytree(one.folder, tmp_path / f"{at}/run") for at, one in enumerate(members)]
    trained = parakh.train("ensemble", halves, tmp_path / "both", runs=list(map(str, copies)), method=method)
    expected = trained.predict("सरकार नदी", picture(COLOURS[0]))
    for copy in copies:
        shutil.rmtree(copy)
    moved = parakh.load_detector((tmp_path / "both").rename(tmp_path / "moved"))
    result = moved.evaluate(halves)
    assert result.macro_f1 > 0.95
    assert [one.value for one in result.members.values()] == [
        one.evaluate(halves, abstain=False).macro_f1 for one in members
    ]
    assert max(one.value for one in result.members.values()) < 0.85
    assert moved.predict("सरकार नदी", picture(COLOURS[0])) == expected
    assert moved.explain("सरकार नदी", picture(COLOURS[0]), samples=16).modalities["picture"] > 0
    assert str(tmp_path) not in (moved.folder / "README.md").read_text()


def test_a_soft_vote_is_the_mean_probability():
    log_odds = np.array([[2.0, -1, 900], [0, -3, 800]])
    scores = combined("vote", np.full(2, 0.5), log_odds)
    np.testing.assert_allclose(expit(scores), expit(log_odds).mean(0))
    assert np.isfinite(scores).all()


def test_an_ensemble_refuses_what_it_cannot_combine(tmp_path, halves, members):
    words = str(members[0].folder)
    rows = planted("text", count=100)
    swapped = [row | {"split": {"train": "validation"}.get(row["split"], "train")} for row in rows]
    first, second = write_release(tmp_path / "first", rows), write_release(tmp_path / "second", swapped)
    elsewhere = parakh.train("linear", second, tmp_path / "elsewhere").folder
    statements = parakh.train("linear", halves, tmp_path / "statements", field="statement").folder
    formatted = parakh.train("linear", halves, tmp_path / "formatted", formatting="keep").folder
    for dataset, runs, cause in [
        (halves, [words, words], "at least two"),
        (halves, [words, str(tmp_path)], "is not a run"),
        (halves, [words, str(statements)], "reads `statement`"),
        (halves, [words, str(formatted)], "formatting=keep and links=host"),
        (first, [words, str(elsewhere)], "trained on most of these validation rows"),
    ]:
        with pytest.raises(ParakhError, match=cause):
            parakh.train("ensemble", dataset, tmp_path / "out", runs=runs)


def test_the_best_combination_takes_what_adds_and_leaves_noise_and_copies():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=1000)
    first, second = (2 * (1 - 2 * labels + rng.normal(size=1000)) for _ in range(2))
    samples = [Sample(Example(), label, str(at)) for at, label in enumerate(labels)]
    method, chosen = best_combination(np.array([rng.normal(size=1000), first, first, second]), samples, 0)
    assert (method, sorted(chosen)) == ("stack", [1, 3])
    assert best_combination(np.array([first, first])[:, :15], samples[:15], 0) == ("vote", [0, 1])


def test_auto_picks_on_validation_and_no_test_row_reaches_a_member(tmp_path, halves, encoders, monkeypatch):
    given, train = [], auto.train
    monkeypatch.setattr(auto, "train", lambda *parts: given.append(parts[1]) or train(*parts))
    detector = parakh.train("auto", halves, tmp_path, candidates="linear,late", **encoders)
    assert {row.split for dataset in given for row in dataset.rows} == {"train", "validation"}
    board = detector.record.leaderboard
    assert [one.name for one in board] == ["late", "linear"]
    assert board[0].log_loss < board[1].log_loss and board[0].weight
    assert parakh.load_detector(tmp_path).evaluate(halves).gain.low > 0


def test_auto_with_no_time_still_gives_a_detector_and_says_why(tmp_path, halves, monkeypatch):
    monkeypatch.setattr(auto, "monotonic", count(step=3600).__next__)
    detector = parakh.train("auto", halves, tmp_path)
    first, *others = detector.record.leaderboard
    assert (first.name, first.weight > 0) == ("linear", True)
    assert {one.remark for one in others} == {"no time was left"}
    assert "hemt" in [one.name for one in others] and "roberta-large" not in [one.name for one in others]


@pytest.mark.parametrize(("seconds_an_epoch", "epochs"), [(1, 8), (900, 3), (2000, None)])
def test_auto_fits_the_epochs_to_the_time(tmp_path, halves, encoders, monkeypatch, seconds_an_epoch, epochs):
    monkeypatch.setattr(LateFusion, "timings", lambda *_: (seconds_an_epoch, 0))
    detector = parakh.train("auto", halves, tmp_path, minutes=60, candidates="linear,late", **encoders)
    plan = tmp_path / "members/late/settings.json"
    assert (json.loads(plan.read_text())["settings"]["epochs"] if plan.exists() else None) == epochs
    assert detector.record.leaderboard[-1].remark.startswith("it needs 80.0 min") == (epochs is None)


def test_auto_stops_a_candidate_that_overruns_and_passes_over_a_missing_checkpoint(
    tmp_path, halves, encoders, monkeypatch
):
    (empty := tmp_path / "empty").mkdir()
    detector = parakh.train("auto", halves, tmp_path / "a", candidates="linear,late", encoder=str(empty))
    assert "cannot be loaded" in detector.record.leaderboard[-1].remark
    clock, fit = [0], LateFusion.fit
    monkeypatch.setattr(auto, "monotonic", lambda: clock[0])
    monkeypatch.setattr(LateFusion, "fit", lambda *parts: clock.insert(0, 10**6) or fit(*parts))
    detector = parakh.train("auto", halves, tmp_path / "b", candidates="linear,late", **encoders)
    assert detector.record.leaderboard[-1].remark == "the time ran out"
    assert [path.name for path in (tmp_path / "b/members").iterdir()] == ["linear"]


def test_a_killed_auto_keeps_its_finished_members(tmp_path, halves, monkeypatch):
    def killed(line):
        if line == "Training handmade.":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        parakh.train("auto", halves, tmp_path, candidates="linear,handmade", notify=killed)
    before = (tmp_path / "members/linear/model.safetensors").stat().st_mtime_ns
    assert len(parakh.train("auto", halves, tmp_path, candidates="linear,handmade").record.leaderboard) == 2
    assert (tmp_path / "members/linear/model.safetensors").stat().st_mtime_ns == before


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"minutes": 0}, "minutes"),
        ({"candidates": "linear,auto"}, "made of runs"),
        ({"candidates": "x"}, "no model 'x'"),
    ],
)
def test_auto_names_a_bad_setting(tmp_path, halves, overrides, cause):
    with pytest.raises(ParakhError, match=cause):
        parakh.train("auto", halves, tmp_path, **overrides)


def test_the_command_line_takes_minutes_and_runs_and_shows_a_leaderboard(command, halves):
    def said(*arguments, fails=False):
        return "".join(command("train", *arguments, fails=fails))

    board = said("auto", halves, "--out", "best", "--minutes", 5, "--set", "candidates=linear,handmade")
    assert "Log loss" in board and "handmade" in board and "The best on validation is" in board
    members = ("--run", "best/members/linear", "--run", "best/members/handmade")
    record = json.loads(said("ensemble", halves, "--out", "both", *members, "--set", "method=vote", "--json"))
    assert [one["weight"] for one in record["leaderboard"]] == [0.5, 0.5]
    assert "unknown setting 'minutes'" in said("linear", halves, "--out", "other", "--minutes", 5, fails=True)
