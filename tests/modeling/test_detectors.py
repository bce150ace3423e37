"""The papers' detectors and their baselines, trained on planted signals."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import parakh
from parakh.corpus.errors import ParakhError
from parakh.detection.tables import evaluation_tables
from parakh.modeling.base.model import TrainingData
from parakh.modeling.inputs.dataset import read_dataset
from parakh.modeling.inputs.examples import Example, Picture, Sample
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models import emfnd, social, social_classifiers
from parakh.modeling.models.emfnd import BaseModels, sentiment
from parakh.modeling.models.emfnd_members import MetaClassifier
from parakh.modeling.neural import resampling
from parakh.modeling.neural.vectors import Features
from parakh.modeling.runs.registry import model_class, model_spec, recipe
from tests.support.checkpoints import tiny_clip, tiny_detector, tiny_layers
from tests.support.releases import COLOURS, picture, planted, write_release

SMALL = {
    "emfnd": {"width": 32, "gru_width": 8, "xl_width": 32, "xl_segment": 5, "meta_epochs": 2},
    "social": {"width": 32, "classifier_epochs": 12},
    "f2ind": {"width": 32},
}


@pytest.fixture(scope="module")
def settings(tiny):
    def of(model, **changes):
        if model == "handmade":
            return changes
        return tiny | {"train_layers": 0, "batch_size": 16, "blend": False} | SMALL.get(model, {}) | changes

    return of


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(social_classifiers, "_GRID", {"svc__C": [0.01, 10], "svc__gamma": [1]})


@pytest.fixture(scope="module")
def samples(release):
    return [Sample(row.example, row.label, row.group) for row in read_dataset(release).rows[:90]]


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    def bare(row):
        return row | {"social": None, "source": None}

    rows = {"text": list(map(bare, planted("text"))), "picture": planted("picture"), "followers": planted("followers")}
    return {signal: write_release(tmp_path_factory.mktemp(signal), found) for signal, found in rows.items()}


def built(model, settings, samples):
    return model_class(model).build(recipe(model, "cpu", settings).settings, Profile.of(samples))


@pytest.mark.parametrize(
    ("model", "signal", "changes"),
    [
        *((model, signal, {}) for model in (*SMALL, "handmade", "forest", "svm") for signal in ("text", "picture")),
        ("emfnd", "followers", {"stacking_folds": 0}),
        ("social", "followers", {}),
        ("social", "followers", {"classifier": "fnn", "classifier_epochs": 40}),
        ("social", "followers", {"classifier": "cnn", "classifier_epochs": 6}),
        ("svm", "text", {"max_rows": 100}),
        ("late", "picture", {}),
        ("cnn-lstm", "text", {}),
        ("f2ind", "picture", {"text": "none", "anfis": False}),
        ("f2ind", "text", {"text": "bilstm"}),
    ],
)
def test_a_planted_signal_is_learnt_and_a_reloaded_run_says_the_same(
    tmp_path, releases, settings, model, signal, changes
):
    longer = {} if model == "handmade" else {"epochs": 6, "patience": 6}
    detector = parakh.train(model, releases[signal], tmp_path, **settings(model, **longer | changes))
    rows = [row for row in read_dataset(releases[signal]).rows if row.split == "test"]
    outcomes = detector._run.scorer.outcomes(rows)
    assert (outcomes.called_fake == outcomes.fake).mean() >= 0.85
    again = parakh.load_detector(tmp_path)._run.scorer.outcomes(rows)
    np.testing.assert_allclose(again.probabilities, outcomes.probabilities, atol=1e-5)
    assert {path.suffix for path in tmp_path.glob("[!.]*")} == {".json", ".md", ".safetensors"}
    assert not list(tmp_path.glob("checkpoint*"))


def test_clip_learns_from_pictures_and_refuses_another_checkpoint(tmp_path, releases, tiny):
    clip = tiny_clip(tmp_path / "clip")
    detector = parakh.train("clip", releases["picture"], tmp_path / "run", encoder=clip, head_learning_rate=5e-3)
    assert detector.evaluate(releases["picture"]).accuracy > 0.9
    assert parakh.load_detector(tmp_path / "run").predict("सरकार नदी " * 100) == detector.predict("सरकार नदी " * 100)
    with pytest.raises(ParakhError, match="not a CLIP checkpoint"):
        parakh.train("clip", releases["picture"], tmp_path / "other", encoder=tiny["encoder"])


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        *(("emfnd", change) for change in ({}, *model_spec("emfnd").ablations.values())),
        ("social", {"classifier": "cnn"}),
        *(("f2ind", {"text": text}) for text in ("mean", "lstm", "bilstm")),
    ],
)
def test_padding_and_batch_order_change_no_score(samples, settings, model, changes):
    written = replace(Picture.of(picture(COLOURS[0])), text="सरकार नदी " * 9)
    examples = [Example(), Example("नदी " * 40), Example("गाँव", picture=written), *(one.example for one in samples[:4])]
    network = built(model, settings(model, by_length=False, **changes), samples)
    alone = np.concatenate([network.scores([example]) for example in examples])
    assert np.ptp(alone) > 1e-3
    np.testing.assert_allclose(network.scores(examples[::-1])[::-1], alone, atol=1e-4)


def test_emfnd_as_its_paper_has_it_gives_every_weight_a_gradient(tmp_path, samples, settings):
    checkpoints = {f"{name}_encoder": tiny_layers(tmp_path / name, name) for name in ("distilbert", "xlnet", "t5")}
    checkpoints["object_encoder"] = tiny_detector(tmp_path / "detr", 5)
    small = settings("emfnd", coattention_layers=2, xl_layers=2, train_layers="all", precision="bf16") | checkpoints
    network = emfnd.Emfnd.build(recipe("emfnd", "paper", small).settings, Profile.of(samples))
    base = network.base.train()
    with base.autocast():
        output = base([sample.example for sample in samples[:6]])
    base.losses(output, torch.tensor([sample.label for sample in samples[:6]])).sum().backward()
    idle = {name for name, weights in base.named_parameters() if weights.requires_grad and weights.grad is None}
    # XLNet's weights for segments and masked tokens serve only its pretraining.
    assert {name.rpartition(".")[2] for name in idle} == {"mask_emb", "r_s_bias", "seg_embed"}
    assert np.isfinite(network.scores([samples[1].example])).all()
    with pytest.raises(ParakhError, match="must be a checkpoint of xlnet"):
        built("emfnd", settings("emfnd", xlnet_encoder=checkpoints["distilbert_encoder"]), samples)


def test_emfnds_vote_is_the_mean_and_mu_weighs_the_two_losses(samples, settings):
    base = built("emfnd", settings("emfnd", mu=0.7), samples).base
    shown = next(sample.example for sample in samples if sample.example.picture)
    output = base([shown, replace(shown, picture=None)])
    members = output.vectors.view(2, 5, 2)[:, :4]
    torch.testing.assert_close(output.logits.exp(), members.exp().mean(1))
    text, image = -members[..., 1].mean(1), -output.picture_logits.log_softmax(1)[0, 1]
    torch.testing.assert_close(
        base.losses(output, torch.tensor([1, 1])), torch.stack([0.7 * text[0] + 0.3 * image, text[1]])
    )


@pytest.mark.parametrize("switch", ["sentiment", "social", "knowledge", "pictures"])
def test_each_switch_of_emfnd_cuts_off_its_input(samples, settings, switch):
    red, blue = (Picture.of(picture(colour)) for colour in COLOURS)
    example = Example("सरकार नदी", "hi", "A wonderful day", red, social={"followers": 10})
    change = {
        "sentiment": {"text_en": "A horrible tragedy"},
        "social": {"social": {"followers": 10**6}},
        "knowledge": {"picture": replace(red, text="बिजली योजना")},
        "pictures": {"picture": blue},
    }[switch]
    on, off = (
        np.ptp(
            built("emfnd", settings("emfnd", **{switch: state}), samples).scores([example, replace(example, **change)])
        )
        for state in (True, False)
    )
    assert on > 1e-5
    assert off < 1e-6


def test_vader_gives_its_published_scores():
    assert sentiment("VADER is smart, handsome, and funny.") == (0.746, 0.0, 0.254, 0.8316)


@pytest.mark.parametrize("folds", [1, 3])
def test_t5_learns_only_from_votes_on_stories_that_the_voters_never_saw(monkeypatch, samples, settings, folds):
    train = [sample._replace(group=f"story-{at // 2}") for at, sample in enumerate(samples[:70])]
    taught, voted, stacked = {}, [], []
    votes = BaseModels.votes

    def fit(self, data):
        taught[self] = {sample.group for sample in (*data.train, *data.variants)}

    def watched(self, rows):
        assert not taught[self] & {sample.group for sample in rows}
        voted.append(votes(self, rows))
        return voted[-1]

    monkeypatch.setattr(BaseModels, "fit", fit)
    monkeypatch.setattr(BaseModels, "votes", watched)
    monkeypatch.setattr(MetaClassifier, "fit", lambda _, data: stacked.extend(data.train))
    network = built("emfnd", settings("emfnd", stacking_folds=folds), train)
    network.fit(TrainingData(train, [sample._replace(group="validation") for sample in samples[70:]], variants=train))
    np.testing.assert_array_equal([sample.example.values for sample in stacked], np.concatenate(voted[:-1]))
    assert len(stacked) == 70 if folds == 3 else 0 < len(stacked) == 70 - 2 * len(taught[network.base])


def test_emfnd_reports_its_members_and_similarities(tmp_path, settings):
    rows = planted("text", "picture", count=100)
    for row in rows:
        row["image_details"] = [{"text": row["text"] if row["label"] else "सड़क बाज़ार"}]
    release = write_release(tmp_path / "data", rows)
    overrides = settings("emfnd", epochs=1, resampling="smote", stacking_folds=2, adversarial_weight=0.1)
    detector = parakh.train("emfnd", release, tmp_path / "run", **overrides)
    result = detector.evaluate(release)
    assert list(result.members) == ["Bi-GRU", "Transformer-XL", "DistilBERT", "XLNet", "soft vote"]
    assert list(result.similarities) == ["textual", "contextual", "post-training"]
    textual = result.similarities["textual"]
    assert textual.fake_median < textual.real_median == pytest.approx(1, abs=1e-3)
    assert textual.p_value < 0.001
    assert {"Member", "Similarity"} <= {table.headings[0] for table in evaluation_tables(result)}
    explanation = detector.explain("सरकार चमत्कारी नदी", method="attention")
    assert 0 < sum(word.weight for word in explanation.words) <= 1
    assert "XLNet" in explanation.remarks[0]


def test_f2ind_explains_itself_by_its_rules_and_gives_a_missing_picture_no_attention(tmp_path, release, settings):
    detector = parakh.train("f2ind", release, tmp_path, **settings("f2ind", epochs=6))
    explanation = detector.explain("सरकार चमत्कारी नदी", samples=16)
    assert explanation.label == "fake"
    assert explanation.remarks[0].startswith("Rule ") and "then fake" in explanation.remarks[0]
    shares = detector._run.model([Example("नदी"), Example("नदी", picture=Picture.of(picture(COLOURS[0])))])
    without, shown = shares.modality_attention["picture"].tolist()
    assert without == 0 < shown < 1


def test_a_model_of_pictures_alone_needs_pictures(tmp_path, releases, settings):
    with pytest.raises(ParakhError, match="reads only pictures"):
        parakh.train("f2ind", releases["text"], tmp_path, **settings("f2ind", text="none"))


@pytest.mark.parametrize("method", ["random", "smote", "borderline-smote", "svm-smote", "adasyn"])
def test_resampling_adds_only_to_the_rarer_class_and_copes_with_odd_data(method):
    vectors = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32)
    labels = (np.arange(100) >= 25).astype(int)
    more = resampling.resampled(Features(vectors + labels[:, None].astype(np.float32), labels), method, 1)
    assert np.bincount(more.labels).tolist() == [pytest.approx(75, abs=8), 75]
    apart = Features(vectors + 100 * labels[:, None].astype(np.float32), labels)
    for table in (apart, Features(vectors[24:], labels[24:]), Features(vectors[23:28], labels[23:28])):
        assert (resampling.resampled(table, method, 1).labels == 1).sum() == (table.labels == 1).sum()


@pytest.mark.parametrize("classifier", ["svm", "fnn"])
def test_no_resampled_row_has_seen_held_out_data(monkeypatch, samples, settings, classifier):
    """A row is known by its followers, which are among its vector's last five columns."""
    numbered = [
        Sample(replace(one.example, social={"followers": at}), int(at % 3 > 0), f"story-{at // 3}")
        for at, one in enumerate(samples)
    ]
    train, given = numbered[:60], []
    network = built("social", settings("social", epochs=1, classifier=classifier, classifier_epochs=1), train)
    followers = network.profile.figures([one.example for one in numbered])[:, 0] / 5**0.5

    def watched(table, *options):
        given.append({int(np.abs(followers - value).argmin()) for value in table.vectors[:, -5]})
        return resampling.resampled(table, *options)

    for module in (social, social_classifiers):
        monkeypatch.setattr(module, "resampled", watched)
    network.fit(TrainingData(train, numbered[60:]))
    *searched, final = given
    assert final == set(range(60))
    held_out = {frozenset(final - rows) for rows in searched if rows < final}
    assert len(held_out) == (5 if classifier == "svm" else 0)
    assert all(rows < final and len(rows) == 48 for rows in searched)
    assert all(len(rows) == 3 * len({at // 3 for at in rows}) for rows in held_out)


def test_the_six_tests_are_one_command(tmp_path, releases, settings):
    result = parakh.experiment("ablations", "social", releases["followers"], tmp_path, **settings("social", epochs=1))
    lines = {line.name.partition(":")[0]: line for line in result.lines}
    assert list(lines) == ["social", "test 1", "test 2", "test 3", "test 4", "test 6", "linear baseline"]
    assert (lines["test 1"].finding, lines["test 2"].finding) == ("worse", "no clear difference")
