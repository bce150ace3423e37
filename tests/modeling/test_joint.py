"""Detectors on a text and a picture in one space."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoProcessor

import parakh
from parakh.corpus.errors import ParakhError
from parakh.modeling.inputs.examples import Example, Picture
from parakh.modeling.neural.encoders.joint import JointEncoder
from parakh.modeling.runs.registry import recipe
from tests.support.checkpoints import tiny_siglip
from tests.support.releases import COLOURS, picture, planted, variant, write_release

HINDI, TRANSLATION = "सरकार किसानों बिजली योजना", "बारिश"


def cosines_of(model, processor):
    """Of the translation with a red picture and a blue one, by transformers alone."""
    images = [Picture.of(picture(colour)).open() for colour in COLOURS]
    given = processor(text=[TRANSLATION], images=images, padding="max_length", max_length=64, return_tensors="pt")
    output = model(given.input_ids, given.pixel_values)
    return (output.text_embeds @ output.image_embeds.T)[0]


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    """It has learnt that the translation goes with red."""
    folder = tiny_siglip(tmp_path_factory.mktemp("siglip"))
    model, processor = AutoModel.from_pretrained(folder), AutoProcessor.from_pretrained(folder)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(20):
        optimiser.zero_grad()
        cosines_of(model, processor).diff().backward()
        optimiser.step()
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def swapped(tmp_path_factory):
    """The label is in the picture. In the pairs, a red picture fits and a blue one does not."""
    rng = Random(2)
    rows = [row | {"text_en": TRANSLATION if at % 7 else None} for at, row in enumerate(planted("picture"))]
    red = [row | {"aligned": True} for row in rows if row["label"] == 0]
    blue = [variant(row, "swap", aligned=False, images=[{"bytes": picture(COLOURS[1], rng)}]) for row in red]
    return write_release(tmp_path_factory.mktemp("swapped"), rows, misaligned=red + blue)


def fits(detector, **fields):
    rows = [{"text": HINDI, "picture": picture(colour), **fields} for colour in COLOURS]
    return [one.picture_fit for one in detector.predict_all(rows)]


def test_the_cosine_is_the_checkpoints_own_and_is_taken_only_with_english(siglip):
    shown = Picture.of(picture(COLOURS[0]))
    own, _ = cosines_of(AutoModel.from_pretrained(siglip), AutoProcessor.from_pretrained(siglip)).tolist()
    hindi = Example(HINDI, "hi", picture=shown)
    examples = [replace(hindi, text_en=TRANSLATION), Example(TRANSLATION, "en", picture=shown), hindi, Example(HINDI)]
    cosines, present = JointEncoder(siglip, recipe("joint", "cpu", {"precision": "fp32"}).settings).cosines(examples)
    np.testing.assert_allclose(cosines, [own, own, 0, 0], atol=1e-5)
    assert present.tolist() == [True, True, False, False]


def test_joint_learns_the_label_and_the_fit_and_says_nothing_of_an_untranslated_text(tmp_path, swapped, siglip):
    trained = parakh.train("joint", swapped, tmp_path, joint_encoder=siglip)
    detector = parakh.load_detector(tmp_path)
    result = detector.evaluate(swapped)
    assert result.accuracy > 0.9 and result.misaligned.by_picture_fit.value > 0.9
    own, other = fits(detector, text_en=TRANSLATION)
    assert own > 0.5 > other and fits(trained, text_en=TRANSLATION) == [own, other]
    assert fits(detector) == [None, None]


def test_joint_needs_pictures(tmp_path, siglip):
    with pytest.raises(ParakhError, match="no pictures to learn from"):
        parakh.train("joint", write_release(tmp_path / "data", planted("text")), tmp_path / "run", joint_encoder=siglip)


def test_clip_reads_siglip_by_default(tmp_path, swapped, siglip):
    assert recipe("clip").settings.encoder == recipe("joint").settings.joint_encoder
    detector = parakh.train("clip", swapped, tmp_path, encoder=siglip, head_learning_rate=5e-3)
    assert detector.evaluate(swapped).accuracy > 0.9


def test_hemt_takes_the_fit_from_the_joint_encoder_and_falls_back_on_its_own_head(tmp_path, swapped, tiny_hemt, siglip):
    settings = tiny_hemt | {"cnn": False, "lstm": False, "graph": False, "epochs": 1, "joint_encoder": siglip}
    parakh.train("hemt", swapped, tmp_path / "hemt", **settings)
    detector = parakh.load_detector(tmp_path / "hemt")
    joint = parakh.train("joint", swapped, tmp_path / "joint", joint_encoder=siglip, precision="fp32")
    assert fits(detector, text_en=TRANSLATION) == pytest.approx(fits(joint, text_en=TRANSLATION), abs=1e-3)
    assert None not in fits(detector)
    plain, translated = (
        detector.predict_all([{"text": HINDI, "picture": picture(COLOURS[0]), "text_en": english}])[0]
        for english in (None, TRANSLATION)
    )
    assert plain.probability_fake != translated.probability_fake


def test_auto_tries_joint_where_there_are_pictures_and_passes_on_its_fit(tmp_path, swapped, siglip, monkeypatch):
    from parakh.modeling.ensembles.auto import Auto

    listed = Auto._candidates
    monkeypatch.setattr(
        Auto, "_candidates", lambda *parts: [one for one in listed(*parts) if one.name in ("linear", "joint")]
    )
    detector = parakh.train("auto", swapped, tmp_path / "a", joint_encoder=siglip)
    assert detector.record.leaderboard[0].name == "joint"
    own, other = fits(detector, text_en=TRANSLATION)
    assert own > other
    texts = write_release(tmp_path / "data", planted("text"))
    for name, dataset, settings in (("b", texts, {}), ("c", swapped, {"picture_encoder": siglip})):
        board = parakh.train("auto", dataset, tmp_path / name, **settings).record.leaderboard
        assert [one.name for one in board] == ["linear"]
