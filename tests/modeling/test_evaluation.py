import numpy as np
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics

import parakh
from parakh import ParakhError
from parakh.detection.tables import evaluation_tables
from parakh.modeling.base.calibration import Calibration
from parakh.modeling.base.metrics import Outcomes, difference, estimate, measure
from parakh.modeling.inputs.dataset import Shortcut, read_dataset
from parakh.modeling.inputs.examples import FAKE, REAL, Example, Sample
from tests.support.browser import loopback_page
from tests.support.releases import SIGNS, planted, variant, write_release


def outcomes(count=400, noise=1.0, seed=0):
    fake = np.random.default_rng(0).random(count) < 0.3
    probabilities = expit(2 * fake - 1 + np.random.default_rng(seed).normal(0, noise, count)).round(2).clip(0.01, 0.99)
    return Outcomes(fake, probabilities >= 0.5, probabilities, np.arange(count).astype(str))


def samples_of(fake):
    return [Sample(Example(), FAKE if one else REAL, "") for one in fake]


def test_metrics_agree_with_scikit_learn():
    found = outcomes()
    fake, called, probabilities = found.fake, found.called_fake, found.probabilities
    expected = {
        "accuracy": metrics.accuracy_score(fake, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(fake, called),
        "precision": metrics.precision_score(fake, called),
        "recall": metrics.recall_score(fake, called),
        "fake_f1": metrics.f1_score(fake, called),
        "macro_f1": metrics.f1_score(fake, called, average="macro"),
        "weighted_f1": metrics.f1_score(fake, called, average="weighted"),
        "g_mean": np.sqrt(metrics.recall_score(fake, called, average=None).prod()),
        "mcc": metrics.matthews_corrcoef(fake, called),
        "roc_auc": metrics.roc_auc_score(fake, probabilities),
        "pr_auc": metrics.average_precision_score(fake, probabilities),
        "brier": metrics.brier_score_loss(fake, probabilities),
        "log_loss": metrics.log_loss(fake, probabilities),
    }
    assert {name: measure(found)[name] for name in expected} == pytest.approx(expected)


def test_calibration_error_is_the_gap_in_each_tenth():
    fake, probabilities = np.array([1, 0, 0, 0, 1, 1], bool), np.array([0.05] * 4 + [0.8, 0.8])
    assert measure(Outcomes(fake, fake, probabilities, fake.astype(str)))["calibration_error"] == pytest.approx(0.2)


def test_intervals_count_stories_and_not_rows():
    once = outcomes()
    accuracy, copied = (estimate(each)["accuracy"] for each in (once, Outcomes.joined([once] * 10)))
    assert accuracy.high - accuracy.low == pytest.approx(
        3.92 * np.sqrt(accuracy.value * (1 - accuracy.value) / 400), 0.15
    )
    assert (copied.low, copied.high) == pytest.approx((accuracy.low, accuracy.high))


def test_the_paired_test_finds_a_real_gap_and_no_other():
    gap, p_value = difference([outcomes(noise=0.5)], [outcomes(noise=2)], "macro_f1")
    assert gap.low > 0
    assert p_value < 0.01
    alike = [difference([outcomes(80, seed=at)], [outcomes(80, seed=at + 50)], "macro_f1")[1] for at in range(1, 31)]
    assert sum(p_value < 0.05 for p_value in alike) <= 4


def test_a_metric_that_one_class_leaves_undefined_is_left_out():
    found = outcomes()
    of_probabilities = {"calibration_error", "brier", "log_loss"}
    assert estimate(found[found.fake]).keys() == {"accuracy", "recall", *of_probabilities}
    assert estimate(found[~found.fake]).keys() == {"accuracy", *of_probabilities}
    assert difference([found[found.fake]], [found[found.fake]], "macro_f1") == (None, None)


def test_an_interval_that_resampling_cannot_give_is_left_out():
    found = outcomes()
    few, all_right = found[np.arange(9)], found[found.fake == found.called_fake]
    assert str(estimate(all_right)["accuracy"]) == "1.000"
    assert {(one.low, one.high) for one in estimate(few).values()} == {(None, None)}
    assert difference([few], [few], "accuracy")[1] is None


def test_a_weight_of_two_counts_as_the_row_twice():
    found = outcomes()
    samples, twice = samples_of(found.fake), np.r_[:400, :100]
    weighted = [sample._replace(weight=1 + (at < 100)) for at, sample in enumerate(samples)]
    assert measure(found, np.bincount(twice).astype(float)) == pytest.approx(measure(found[twice]))
    first = Calibration.fit([5 * found.probabilities], weighted)
    second = Calibration.fit([5 * found.probabilities[twice]], [samples[at] for at in twice])
    assert (*first.weights, first.bias, first.threshold) == pytest.approx(
        (*second.weights, second.bias, second.threshold), abs=0.02
    )


def test_calibration_recovers_true_odds_and_the_threshold_that_serves_macro_f1():
    rng = np.random.default_rng(0)
    odds = rng.normal(-2, 2, 20_000)
    fake = rng.random(len(odds)) < expit(odds)
    calibration = Calibration.fit([4 * odds + 3, rng.normal(size=len(odds))], samples_of(fake))
    assert (*calibration.weights, calibration.bias) == pytest.approx((0.25, 0, -0.75), abs=0.04)
    scores = {cut: metrics.f1_score(fake, expit(odds) >= cut, average="macro") for cut in (0.3, 0.4, 0.45, 0.6)}
    assert metrics.f1_score(fake, expit(odds) >= calibration.threshold, average="macro") > max(scores.values()) - 0.003
    assert calibration.threshold < 0.47


def test_an_evaluation_is_broken_down_and_stands_beside_its_baselines(hemt, tmp_path):
    rows = [row | {"split": "test"} for row in planted("text", count=100, languages=("te", "hi"))]
    for row in rows[:20]:
        row |= {"source": "newcomer", "label": 1 - row["label"]}
    blanked = [variant(row, "blanking", text="सरकार नदी") for row in rows[50:]]
    shortcut = {"best_shortcut": {"check": "length", "balanced_accuracy": 0.7}}
    adversarial = blanked + [variant(row, "invisible", text="\u200b".join(row["text"])) for row in rows]
    result = hemt.evaluate(write_release(tmp_path, rows, shortcut, adversarial=adversarial))
    assert result.accuracy == result.baseline["accuracy"].value == pytest.approx(0.8)
    assert {name: one.metrics["accuracy"].value for name, one in result.slices["source"].items()} == {
        "seen": 1,
        "unseen": 0,
    }
    assert (set(result.slices["language"]), set(result.slices["label_basis"])) == (
        {"hi", "te"},
        {"factcheck", "annotators"},
    )
    assert result.attacks["invisible"].fall.value == 0
    assert (result.attacks["blanking"].rows, result.attacks["blanking"].fall.low > 0.3) == (50, True)
    assert result.shortcut.balanced_accuracy == 0.7
    assert {error.id for error in result.diagnostics.worst_errors} == {row["id"] for row in rows[:20]}
    assert np.trace(result.diagnostics.confusion) == 80


@pytest.mark.parametrize(
    ("days", "periods"),
    [
        (("2023-12-30", "2024-01-02"), ["2023", "2024"]),
        (("2024-03-30", "2024-04-02"), ["2024 Q1", "2024 Q2"]),
        (("2024-01-30", "2024-02-02"), ["2024-01", "2024-02"]),
        (("2024-01-02", "2024-01-30"), []),
    ],
)
def test_scores_are_shown_by_the_longest_period_that_divides_the_rows(linear, tmp_path, days, periods):
    rows = [row | {"split": "test", "published_at": days[at % 2]} for at, row in enumerate(planted("text", count=8))]
    rows[1]["label"] = 1 - rows[1]["label"]
    slices = linear.evaluate(write_release(tmp_path, rows)).slices["time"]
    assert {name: one.metrics["accuracy"].value for name, one in slices.items()} == dict(
        zip(periods, (1, 0.75), strict=False)
    )


def test_each_config_is_quoted_with_its_own_audit(tmp_path):
    def audit(check, accuracy, *leaks):
        return {"best_shortcut": {"check": check, "balanced_accuracy": accuracy}, "leaking_fields": leaks}

    rows, audits = planted("text"), audit("source", 0.95, "source") | {"balanced": audit("length", 0.6)}
    release = write_release(tmp_path / "data", rows, audits, balanced=rows[:100], hi=rows)
    detector = parakh.train("linear", release, tmp_path / "run", config="balanced")
    assert (detector.record.shortcut, detector.record.notes) == (Shortcut("length", 0.6, "balanced"), [])
    results = {config: detector.evaluate(release, config=config) for config in ("balanced", "all", "hi")}
    assert [one.shortcut.config for one in results.values()] == ["balanced", "all", "all"]
    assert ["serious" in "".join(one.notes) for one in results.values()] == [False, True, True]


def test_the_score_on_fair_comes_first(linear, tmp_path):
    rows = planted("text")
    fair = [row | {"label": 1 - row["label"]} if at % 4 else row for at, row in enumerate(rows[:100])]
    result = linear.evaluate(release := write_release(tmp_path / "data", rows, fair=fair))
    assert (result.accuracy, result.fair.rows, result.fair.metrics["accuracy"].value) == (1, 20, 0.25)
    assert [row[:2] for row in next(evaluation_tables(result)).rows] == [("fair", 20), ("whole", 40)]
    assert linear.evaluate(release, config="fair").fair is None
    assert {row.example.source for row in read_dataset(release, "fair").rows} == {None}
    assert parakh.train("linear", release, tmp_path / "run").record.fair_validation["accuracy"].value == 0.25
    assert "macro_f1 on `fair`" in (tmp_path / "run/README.md").read_text()


def test_the_page_fits_a_phone_and_follows_dark_mode(linear, release, tmp_path):
    linear.evaluate(release, html=tmp_path / "scores.html")
    with loopback_page() as page:
        page.set_viewport_size({"width": 390, "height": 800})
        page.emulate_media(color_scheme="dark")
        page.goto((tmp_path / "scores.html").as_uri())
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 22)"
        assert not page.evaluate("[...document.querySelectorAll('div')].some(it => it.scrollWidth > it.clientWidth)")


def test_scoring_the_training_rows_is_pointed_out(linear, release):
    assert "120 of these 120 texts were also in the training data." in linear.evaluate(release, split="train").notes


def test_seeds_compare_models_in_pairs(tiny_hemt, tmp_path):
    release = write_release(tmp_path / "data", planted("picture"))
    settings = tiny_hemt | {"cnn": False, "lstm": False, "graph": False, "epochs": 4, "patience": 4}
    result = parakh.experiment("seeds", ["hemt", "linear"], release, tmp_path / "out", **settings)
    assert {path.name for path in tmp_path.glob("out/hemt*")} == {f"hemt-seed-{seed}" for seed in (42, 123, 2025)}
    first, second = result.lines
    assert second.difference.value == pytest.approx(second.metrics["macro_f1"].value - first.metrics["macro_f1"].value)
    assert (second.finding, second.p_value < 0.01) == ("worse", True)
    assert "worse" in (tmp_path / "out" / "report.html").read_text()


def test_folds_score_each_row_once_and_never_divide_a_story(tmp_path):
    """Each story's label is noise, which only its own other rows could give away."""
    rows = [
        row | {"id": f"{row['id']}-{copy}", "text": f"{row['text']} {row['id']}" * 3}
        for row in planted(count=100)
        for copy in range(3)
    ]
    [line] = parakh.experiment("folds", "linear", write_release(tmp_path / "data", rows), tmp_path / "out").lines
    assert line.rows == 300
    assert line.metrics["accuracy"].value < 0.7
    assert len(list(tmp_path.glob("out/*fold*"))) == 5


def test_the_t_test_pairs_the_folds(tiny, tmp_path):
    release = write_release(tmp_path / "data", planted("text"))
    settings = tiny | {"epochs": 1, "max_tokens": 8}
    cut_short, baseline = parakh.experiment("folds", "encoder", release, tmp_path / "out", folds=3, **settings).lines
    assert (baseline.name, baseline.metrics["macro_f1"].value, baseline.spread) == ("linear baseline", 1, 0)
    t = (1 - cut_short.metrics["macro_f1"].value) / (cut_short.spread / np.sqrt(3))
    assert baseline.t_test_p_value == pytest.approx(2 * stats.t.sf(t, 2), rel=0.2)


def test_the_language_matrix_shows_what_does_not_transfer(tmp_path):
    rows = planted("text", count=400, languages=("hi", "te"))
    rows.append(rows[0] | {"id": "alone", "language": "gu", "text": SIGNS["hi"][0]})
    result = parakh.experiment("languages", "linear", write_release(tmp_path / "data", rows), tmp_path / "out")
    learnt = {(source, target): one.value > 0.9 for source, row in result.matrix.items() for target, one in row.items()}
    assert learnt == {("hi", "hi"): True, ("hi", "te"): False, ("te", "hi"): False, ("te", "te"): True}
    assert result.notes[0].startswith("gu is left out")


def test_ablations_say_which_parts_help(tiny_hemt, tmp_path):
    release = write_release(tmp_path / "data", [row | {"source": None, "social": None} for row in planted("picture")])
    result = parakh.experiment(
        "ablations",
        "hemt",
        release,
        tmp_path / "out",
        **tiny_hemt | {"epochs": 4, "patience": 4, "width": 64, "batch_size": 8},
    )
    findings = {line.name: line.finding for line in result.lines}
    assert findings["without pictures"] == "the part helps"
    assert findings["without the CNN"] == "no clear help"
    assert "without GraphSAGE" not in findings
    assert "GraphSAGE" in result.notes[0]


@pytest.mark.parametrize(
    ("kind", "models", "options", "message"),
    [
        ("ablations", "linear", {}, "no ablations"),
        ("languages", ["linear", "xlmr"], {}, "takes one model"),
        ("folds", "linear", {"folds": 900}, "too few"),
        ("seeds", ["linear", "xlmr"], {"epoch": 1}, "unknown setting 'epoch'"),
    ],
)
def test_an_experiment_that_cannot_be_done_says_why(release, tmp_path, kind, models, options, message):
    with pytest.raises(ParakhError, match=message):
        parakh.experiment(kind, models, release, tmp_path, **options)
