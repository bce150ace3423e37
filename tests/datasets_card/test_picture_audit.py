import numpy as np
from PIL import ImageDraw

from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Runner
from parakh.corpus.vectors import PICTURE_VECTORS, packed
from parakh.datasets_card.audit.alignment import AlignmentAuditor
from parakh.datasets_card.release import audit as audited
from tests.support.pages import drawing, encoded
from tests.support.released import add, add_many


def severities(audit):
    return {one.check: one.severity for one in audit.findings if one.check.startswith("picture_")}


def test_a_banner_on_the_fakes_pictures_is_serious_with_no_model(workspace):
    for name in range(80):
        picture = drawing(name)
        if name % 2:
            ImageDraw.Draw(picture).rectangle((0, 0, 320, 40), "red")
        add(workspace, name, "fake" if name % 2 else "real", picture=encoded(picture))
    audit = workspace.audit()
    assert severities(audit) == {"picture_content": "serious"} and "images" in audit.leaking_fields


def test_what_pictures_show_and_say_is_found_only_where_it_follows_the_label(workspace):
    add_many(workspace, range(80), pictures=True)
    audit = workspace.audit()
    assert "picture_content" in {one.check for one in audit.shortcuts} and not severities(audit)

    corpus, rng = Corpus(workspace.root), np.random.default_rng(0)
    corpus.db.make_table(PICTURE_VECTORS)
    for item in list(corpus.store.items()):
        digest, is_fake = item.images[0]["sha256"], item.label == "fake"
        vector = packed(rng.normal(is_fake, size=32))
        corpus.db.execute("INSERT INTO picture_vectors VALUES (?, ?, 'model', ?, NULL)", item.number, digest, vector)
        text = f"Morning news {item.number}" + " debunked" * is_fake
        corpus.store.save("enrich", {item.number: {"picture_findings": {digest: {"text": text}}, "details": {}}})
    audit = audited(Runner(corpus))
    assert severities(audit) == {"picture_content": "serious", "picture_text": "serious"}
    assert next(one.words for one in audit.shortcuts if one.check == "picture_text") == ["debunked"]


def test_one_picture_lent_to_every_text_solves_misaligned():
    auditor = AlignmentAuditor()
    for name in map(str, range(20)):
        row = {"id": name, "variant_of": None, "split": "train", "title": None, "text": name}
        auditor.add(row | {"aligned": True, "images": [{"sha256": name}]})
        auditor.add(row | {"aligned": False, "images": [{"sha256": "0"}]})
    audit = auditor.result()
    assert {one.check: one.balanced_accuracy for one in audit.shortcuts} == {"text_alone": 0.5, "picture_alone": 0.975}
    assert severities(audit) == {"picture_alone": "serious"}
