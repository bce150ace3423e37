"""Users' own detectors, from files outside the package."""

import json
import pickle
import re
import shutil
import sys
from pathlib import Path

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import parakh
from parakh import ParakhError
from tests.support.releases import SIGNS

FAKE, REAL = (f"सरकार बिजली {sign} गाँव" for sign in SIGNS["hi"])
PIPELINE = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


def detector():
    words = TfidfVectorizer(tokenizer=str.split, token_pattern=None)
    return make_pipeline(words, LogisticRegression(C=10))
"""
CLASS = """
class detector:
    def fit(self, texts, labels):
        fake, real = ({word for text, label in zip(texts, labels) if label == one for word in text.split()}
                      for one in (1, 0))
        self.words = fake - real

    def predict(self, texts):
        return [bool(self.words & set(text.split())) for text in texts]
"""
[NETWORK] = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/detectors.md").read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("mine", None)


def pipeline(classifier):
    return make_pipeline(CountVectorizer(analyzer=lambda text: text.split()), classifier)


@pytest.mark.parametrize("code", [PIPELINE, CLASS, NETWORK], ids=["pipeline", "class", "network"])
def test_a_detector_named_on_the_command_line_loads_only_when_trusted(command, release, tiny, tmp_path, code):
    (tmp_path / "mine.py").write_text(code.replace("SideBySide", "detector"))
    settings = [f"--set={key}={value}" for key, value in (tiny | {"epochs": 10, "patience": 10}).items()] * (
        code is NETWORK
    )
    command("train", "mine:detector", release, "--out", "run", *settings)
    del sys.modules["mine"]
    for arguments in (("evaluate", "run", release), ("predict", "run", "--text", FAKE), ("explain", "run", release)):
        assert "--trust-code" in command(*arguments, fails=True).err
    assert "mine" not in sys.modules
    scores = json.loads(command("evaluate", "run", release, "--trust-code", "--json").out)
    assert (scores["model"], scores["accuracy"] > 0.9) == ("mine:detector", True)
    assert f"Weight for fake\n{SIGNS['hi'][0]}" in command("explain", "run", "--text", FAKE, "--trust-code").out


@pytest.mark.parametrize("classifier", [MultinomialNB(), LinearSVC(), DecisionTreeClassifier()], ids=str)
def test_any_pipeline_is_trained_as_a_copy_and_predicts_the_same_when_loaded(release, tmp_path, classifier):
    detector = parakh.train(given := pipeline(classifier), release, tmp_path)
    assert not hasattr(given[-1], "classes_")
    assert [one.label for one in detector.predict_all([FAKE, REAL])] == ["fake", "real"]
    assert parakh.load_detector(tmp_path, trust_code=True).predict(FAKE) == detector.predict(FAKE)
    with pytest.raises(ParakhError, match="another model"):
        parakh.train(pipeline(LogisticRegression()), release, tmp_path)


def test_pipelines_take_part_in_experiments(release, tmp_path):
    models = [pipeline(MultinomialNB()), pipeline(LinearSVC())]
    lines = parakh.experiment("folds", models, release, tmp_path, folds=2).lines
    assert [line.name for line in lines[:2]] == ["sklearn.pipeline:Pipeline", "sklearn.pipeline:Pipeline 2"]


def test_nothing_is_unpickled_or_imported_unasked(linear, release, tmp_path, monkeypatch):
    own = parakh.train(pipeline(MultinomialNB()), release, tmp_path / "own").folder
    members = [str(own), str(linear.folder)]
    both = parakh.train("ensemble", release, tmp_path / "both", runs=members, trust_code=True).folder
    assert parakh.load_detector(both, trust_code=True).predict(FAKE).label == "fake"

    def edited(run, name, **changes):
        plan = shutil.copytree(run, tmp_path / name) / "settings.json"
        plan.write_text(json.dumps(json.loads(plan.read_text()) | changes))
        return plan.parent

    (tmp_path / "mine.py").write_text("")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pickle, "loads", lambda _: pytest.fail("unpickled"))
    for run in (own, both, edited(own, "disguised", model="linear"), edited(linear.folder, "naming", model="mine:x")):
        with pytest.raises(ParakhError, match="trust_code=True"):
            parakh.load_detector(run)
    with pytest.raises(ParakhError, match="trust_code=True"):
        parakh.train("ensemble", release, tmp_path / "other", runs=members)
    assert "mine" not in sys.modules


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("absent:detector", "No module named 'absent'"),
        (CountVectorizer(), "is not a detector"),
        (LogisticRegression(), "cannot be trained on a list of texts"),
    ],
)
def test_what_is_no_detector_is_refused_with_the_cause(release, tmp_path, model, message):
    with pytest.raises(ParakhError, match=message):
        parakh.train(model, release, tmp_path)
