import csv
import json
import math
import random
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import parakh
from parakh.annotation.statistics.agreement import agreement
from parakh.annotation.statistics.table import Judgement, VoteTable
from tests.support import workspaces


def table(rows):
    return VoteTable(
        [Judgement(str(i), f"r{r}", str(label)) for i, row in enumerate(rows) for r, label in enumerate(row)]
    )


def same(ours, theirs):
    return ours is None if math.isnan(theirs) else ours == pytest.approx(theirs, abs=1e-9)


@settings(deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow])
@given(
    st.integers(2, 5).flatmap(
        lambda raters: st.lists(st.tuples(*[st.integers(0, 2)] * raters), min_size=1, max_size=25)
    )
)
def test_the_kappas_match_scikit_learn_and_statsmodels(rows):
    from sklearn.metrics import cohen_kappa_score
    from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

    found, votes = agreement(table(rows), 0.8), np.array(rows)
    with warnings.catch_warnings(action="ignore"):
        fleiss = fleiss_kappa(aggregate_raters(votes)[0])
        assert same(found.pairs[0].cohen_kappa, cohen_kappa_score(votes[:, 0], votes[:, 1]))
    assert same(found.fleiss_kappa, fleiss)
    # With no vote missing, α is Fleiss' κ corrected for the size of the sample.
    assert same(found.krippendorff_alpha, 1 - (1 - fleiss) * (votes.size - 1) / votes.size)


def test_the_published_figures(eval_data):
    folder = eval_data / "labelled" / "annotators"
    diagnoses = parakh.agreement(folder / "classic" / "diagnoses.csv")
    assert (diagnoses.fleiss_kappa, diagnoses.krippendorff_alpha) == pytest.approx((0.43024, 0.43341), abs=1e-5)
    vision = parakh.agreement(folder / "classic" / "vision.csv")
    assert vision.cohen_kappa == pytest.approx(0.59539, abs=1e-5)
    anesthesia = parakh.agreement(folder / "classic" / "anesthesia.csv", dawid_skene=True)
    assert list(anesthesia.dawid_skene.priors.values()) == pytest.approx([0.400, 0.422, 0.112, 0.067], abs=1e-3)
    assert "90 votes were left out" in anesthesia.warnings[-1]


@pytest.mark.parametrize(("name", "alpha", "accuracy"), [("duck", 0.1255, 0.8981), ("product", 0.1575, 0.9397)])
def test_the_figures_of_real_crowds(eval_data, name, alpha, accuracy):
    folder = eval_data / "labelled" / "annotators" / f"crowd-{name}"
    found = parakh.agreement(next(folder.glob("answer.csv*")), dawid_skene=True)
    truth = list(csv.DictReader((folder / "truth.csv").read_text().splitlines()))
    right = np.mean([found.dawid_skene.labels[row["question"]][0] == row["truth"] for row in truth])
    assert (found.krippendorff_alpha, right) == pytest.approx((alpha, accuracy), abs=1e-4)


def test_the_interval_holds_the_true_kappa_about_95_times_in_100():
    draw = random.Random(1)
    # Each annotator is right nine times in ten, so two agree 82% of the time and κ is 0.64.
    studies = (
        [[truth ^ (draw.random() < 0.1) for _ in range(3)] for truth in draw.choices((0, 1), k=150)] for _ in range(100)
    )
    intervals = [agreement(table(rows), 0.8).fleiss_interval for rows in studies]
    assert 89 <= sum(low <= 0.64 <= high for low, high in intervals) <= 99


def test_one_label_gives_an_undefined_kappa_with_its_reason_and_needs_no_workspace(tmp_path):
    (tmp_path / "votes.csv").write_text(
        "item,annotator,label\n" + "".join(f"{i},{r},fake\n" for i in "123" for r in "ab")
    )
    nowhere, arguments = SimpleNamespace(root=tmp_path), ("annotate", "agreement", "--votes", tmp_path / "votes.csv")
    found = json.loads(workspaces.parakh(nowhere, *arguments, "--json").stdout)
    assert [found[key] for key in ("fleiss_kappa", "krippendorff_alpha", "cohen_kappa", "raw_agreement")] == [
        None,
        None,
        None,
        1,
    ]
    assert "every vote is 'fake'" in found["undefined"]
    assert "undefined" in workspaces.parakh(nowhere, *arguments).stdout


def test_a_table_as_people_save_it_is_read_by_language_and_week(tmp_path):
    lines = ["Votes of March", "", "Item ID;Rater;Label;Language;Date"]
    for item, (first, second, language, day) in enumerate(
        [
            ("Fake", "fake ", "hi", 2),
            ("real", "REAL", "hi", 3),
            ("fake", "real", "te", 9),
            ("real", "fake", "te", 10),
            ("real", "", "te", 10),
        ]
    ):
        lines += [f"{item};A;{first};{language};2026-03-{day:02}", f"{item}.0;b;{second};{language};2026-03-{day:02}"]
    (tmp_path / "votes.csv").write_text("\r\n".join(lines), encoding="utf-16")
    found = parakh.agreement(tmp_path / "votes.csv")
    assert {key: scores.fleiss_kappa for key, scores in found.by_language.items()} == {"hi": 1, "te": -1}
    assert {key: scores.cohen_kappa for key, scores in found.by_week.items()} == {"2026-03-02": 1, "2026-03-09": -1}
    assert [warning[:18] for warning in found.warnings] == ["Fleiss' κ is 0.000", "Fleiss' κ in te is"]


def wide_file(tmp_path, *last_rows, header="item,asha,ravi"):
    rows = [*["fake,fake"] * 6, *["cannot tell,cannot tell"] * 3, "fake,cannot tell", "फर्जी,फर्जी", "-1,-1", "1,1"]
    lines = [header, *(f"{number},{row}" for number, row in enumerate([*rows, *last_rows]))]
    (tmp_path / "votes.csv").write_text("\n".join(lines), encoding="utf-8")
    return tmp_path / "votes.csv"


@pytest.mark.parametrize(
    ("label", "typed"),
    [
        *(("fake", typed) for typed in ("Fake.", "ｆａｋｅ", "“FAKE”", "**fake**", "(fake)!", "fa\u200bke", "𝐟𝐚𝐤𝐞")),
        *(("cannot tell", typed) for typed in ("Cannot_Tell", "cannot-tell.", "can not\xa0tell")),
        ("फर्जी", "फर्जी।"),
        *(("1", typed) for typed in ("1.", "1.00", "+1", "१", "１")),
        ("-1", "−1.0"),
    ],
)
def test_a_label_is_the_same_however_it_is_typed(tmp_path, label, typed):
    clean = parakh.agreement(wide_file(tmp_path, f"{label},{label}"))
    assert parakh.agreement(wide_file(tmp_path, f"{label},{typed}")) == clean
    assert set(clean.labels) == {"fake", "cannot tell", "फर्जी", "-1", "1"}


def test_annotators_items_and_languages_are_the_same_however_they_are_typed(tmp_path):
    (tmp_path / "votes.csv").write_text(
        "item,annotator,label,language\n1,asha,+,hi\n1.,ravi,+,hi.\n2,ａｓｈａ,-,ｈｉ\n２,Ravi.,-,HI\n",
        encoding="utf-8",
    )
    found = parakh.agreement(tmp_path / "votes.csv")
    assert (found.items, list(found.annotators), list(found.by_language)) == (2, ["asha", "ravi"], ["hi"])
    assert (found.labels, found.fleiss_kappa) == ({"+": 2, "-": 2}, 1)


def test_what_is_left_out_or_doubtful_in_a_file_is_named(tmp_path):
    clean = parakh.agreement(wide_file(tmp_path))
    rows = ("fake,NA,,", "#N/A,fake,ask Ravi,", "-,fake,,soon")
    found = parakh.agreement(wide_file(tmp_path, *rows, header="item,asha,ravi,remarks,date"))
    assert found.fleiss_kappa == clean.fleiss_kappa
    assert [warning.split("'")[1] for warning in found.warnings] == ["na", "#n/a", "-", "remarks", "soon"]
    assert parakh.agreement(wide_file(tmp_path, "fake,fkae")).warnings[0] == (
        "'fkae' (1) counts as a label of its own. If it means 'fake', correct the file."
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,label\n1,fake\n", "line 2: there is no annotator"),
        ("item,annotator,label\n", "no votes"),
        ("item,who,said\n1,a,fake\n1,b,real\n", "'who' is neither"),
    ],
)
def test_a_table_that_is_not_votes_is_refused(tmp_path, content, message):
    (tmp_path / "votes.csv").write_text(content)
    with pytest.raises(parakh.ParakhError, match=message):
        parakh.agreement(tmp_path / "votes.csv")
