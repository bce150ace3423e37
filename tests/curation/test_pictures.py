"""`picture_fit`, the misaligned pairs, and photos that join their stories."""

import csv
from collections import Counter

import numpy as np
import pytest
from PIL import ImageOps

from parakh.corpus.folder import Corpus
from parakh.corpus.vectors import PictureVectors, packed
from parakh.curation.neural.picture_model import PictureModel
from parakh.curation.variants.swaps import Pictured, most_alike
from tests.support.checkpoints import tiny_siglip
from tests.support.pages import drawing, encoded
from tests.support.released import add, add_many, read
from tests.support.workspaces import MODEL_STEPS, configure, kept

ONLY_PAIRS = "[augment]\ntraining = []\nadversarial = []\npictures = []\n"
ONE_SPLIT = "[split]\ntrain = 1\nvalidation = 0\ntest = 0\n"
WITHOUT_MODELS = (*MODEL_STEPS, "embed")
HINDI = "सरकार ने किसानों को पैसे देने की नई योजना शुरू की है"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return f'[checkpoints]\npicture_model = "{tiny_siglip(tmp_path_factory.mktemp("siglip"))}"\n'


def by_name(workspace, column):
    return {row["external_id"]: row[column] for row in kept(workspace)}


def pairs_of(workspace, version="1", **options):
    """The rows of `misaligned`, once it is seen that each picture and each text is on both sides."""
    release = workspace.release(version, **options)
    pairs = read(release.path, "misaligned")
    for key in (lambda row: row["image_details"][0]["sha256"], lambda row: row["text"]):
        assert Counter(key(row) for row in pairs if row["aligned"]) == Counter(
            key(r) for r in pairs if not r["aligned"]
        )
    assert [one.balanced_accuracy for one in release.audit.misaligned.shortcuts] == [0.5, 0.5]
    return pairs


def test_only_english_is_scored_and_each_picture_is_embedded_once(workspace, tiny, monkeypatch):
    embedded, pictures = [], PictureModel.pictures
    monkeypatch.setattr(PictureModel, "pictures", lambda model, files: embedded.extend(files) or pictures(model, files))
    configure(workspace, settings=tiny)
    add(workspace, "english", "real", picture=1)
    add(workspace, "no picture", "real")
    add(workspace, "hindi", "fake", HINDI, picture=1, declared_language="hi")
    assert workspace.curate(only=["picture_fit"])[-1].processed == 2
    fits = by_name(workspace, "picture_fit")
    assert 0 < fits.pop("english") < 1 and fits == {"no picture": None, "hindi": None}

    add(workspace, "hindi", "fake", HINDI, picture=1, declared_language="hi", given_text_en="A new scheme for farmers")
    assert workspace.curate(only=["picture_fit"])[-1].processed == 1
    assert 0 < by_name(workspace, "picture_fit")["hindi"] < 1 and len(embedded) == 1
    workspace.purge(by_name(workspace, "id")["english"])
    assert Corpus(workspace.root).db.value("SELECT count(*) FROM picture_vectors") == 1


def test_a_checkpoint_of_another_kind_leaves_the_items_pending(workspace):
    (workspace.root / "model").mkdir()
    (workspace.root / "model" / "config.json").write_text('{"model_type": "bert"}')
    configure(workspace, settings='[checkpoints]\npicture_model = "model"')
    add(workspace, "one", "real", picture=1)
    report = workspace.curate(only=["picture_fit"])[-1]
    assert report.pending == 1 and "not a SigLIP checkpoint" in report.notes[0]
    assert by_name(workspace, "picture_fit") == {"one": None}


def test_the_real_model_prefers_a_captions_own_photo_and_verite_keeps_its_word(workspace, eval_data, tmp_path):
    folder = eval_data / "labelled/verite"
    with (folder / "VERITE.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if (folder / row["image_path"]).exists()][:15]
    with (tmp_path / "VERITE.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    (tmp_path / "images").mkdir()
    for name in {row["image_path"] for row in rows}:
        (tmp_path / name).write_bytes((folder / name).read_bytes())
    configure(workspace, settings=ONLY_PAIRS + ONE_SPLIT)
    workspace.import_files(tmp_path / "VERITE.csv", source="verite", format="verite")
    workspace.curate(only=["picture_fit", "augment"])
    assert {(row["label"], row["aligned"]) for row in kept(workspace)} == {("real", True), ("fake", False)}
    pairs = pairs_of(workspace)
    own, other = ([row["picture_fit"] for row in pairs if row["aligned"] is side] for side in (True, False))
    assert len(own) >= 4 and {row["label"] for row in pairs} == {1}
    assert np.greater.outer(own, other).mean() > 0.9 and np.median(own) > 0.5 > np.median(other)


def test_only_a_real_row_or_a_confirmed_one_is_aligned(workspace, tmp_path):
    configure(workspace, settings=ONLY_PAIRS + ONE_SPLIT + "[stories]\nlink = false", skip=WITHOUT_MODELS)
    ids = add_many(workspace, range(10), pictures=True)
    (tmp_path / "11.jpg").write_bytes(encoded(drawing(11)))
    (tmp_path / "more.csv").write_text("text,label,image,aligned\nThis stock photo shows another town,real,11.jpg,no\n")
    workspace.import_files(tmp_path / "more.csv", source="more", language="en")
    confirmed = add(workspace, "confirmed", "fake", picture=12, aligned=True)
    workspace.curate(only=["augment"])
    pairs = pairs_of(workspace)
    assert {row["id"] for row in pairs if row["aligned"]} == {*ids[1::2], confirmed}
    assert {row["augmentation"] for row in pairs} == {None, "random_picture"}


def test_a_swap_leaves_whole_and_the_others_stay(workspace, tiny):
    configure(workspace, settings=tiny + ONLY_PAIRS + ONE_SPLIT, skip=WITHOUT_MODELS)
    add_many(workspace, range(1, 48, 2), pictures=True)
    workspace.curate(only=["augment"])
    workspace.curate(only=["picture_fit", "augment"])
    swapped = [row for row in pairs_of(workspace) if not row["aligned"]]
    assert Counter(row["augmentation"] for row in swapped) == {"hard_picture": 12, "random_picture": 12}
    assert all(row["picture_fit"] is not None for row in swapped)

    workspace.override(swapped[0]["variant_of"], label="fake", reason="It was staged")
    assert len(pairs_of(workspace, "2")) == 44
    purged = next(row["variant_of"] for row in swapped[1:] if row["augmentation"] == "hard_picture")
    workspace.purge(purged)
    workspace.curate(only=["augment"])
    items = list(Corpus(workspace.root).store.items())
    assert purged not in str(items)
    lent = {pair["id"]: pair["donor_picture"] for item in items for pair in item.misaligned}
    hard = [row for row in swapped if row["augmentation"] == "hard_picture"]
    assert sum(lent.get(row["id"]) == row["image_details"][0]["sha256"] for row in hard) >= len(hard) - 4


def test_the_most_alike_photo_is_of_another_story_and_another_scene():
    def text(name, group, degrees):
        vector = packed(np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]))
        phash = int(np.random.default_rng(degrees).integers(2**63))
        return Pictured(name, 0, group, ("train", "en"), name, [phash], PictureVectors("model", vector, None))

    texts = [
        text("a", "1", 0),
        text("b", "1", 28),
        text("same scene", "2", 14),
        text("c", "3", 330),
        text("d", "4", 70),
    ]
    assert [(one.id, other.id) for one, other in most_alike(texts)] == [("a", "c"), ("b", "d")]


def test_a_cropped_and_mirrored_photo_joins_its_story_and_a_stock_photo_does_not(workspace):
    configure(workspace, settings=ONE_SPLIT + "[enrich]\ntopics = {}\npicture_text = false", skip=["embed"])
    photo, stock = drawing(1, (480, 360)), drawing(2, (480, 360))
    claim = add(workspace, "photo", None, picture=encoded(photo), kind="claim", rating="False")
    add(workspace, "copy", "fake", picture=encoded(ImageOps.mirror(photo.crop((40, 30, 440, 340))), quality=40))
    topics = [
        "Cricket team wins final match against visitors",
        "Doctors warn about dengue during monsoon",
        "Parliament passes budget without any debate",
        "Actress announces wedding in Goa palace",
        "Scientists launch satellite towards the moon",
    ]
    for place, text in enumerate(topics):
        picture = ImageOps.mirror(stock) if place % 2 else stock
        add(workspace, place, "real", text, picture=encoded(picture.crop((place * 20, place * 15, 480, 360))))
    workspace.curate(only=["split"], skip=["embed"])
    assert len(set(by_name(workspace, "group").values())) == 7
    workspace.curate(only=["enrich", "split"], skip=["embed"])
    groups = by_name(workspace, "group")
    assert groups["photo"] == groups["copy"] and len(set(groups.values())) == 6
    assert by_name(workspace, "images")["4"][0]["findings"]["earlier_uses"]
    workspace.curate(only=["evidence"], skip=["embed"])
    assert [found["id"] for found in by_name(workspace, "evidence")["copy"]] == [claim]
