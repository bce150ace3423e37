from io import BytesIO

import pytest
from PIL import Image, ImageDraw

from parakh.curation.images import Images
from parakh.curation.picture_file import examine
from tests.support.pages import drawing, encoded


def distance(one, other):
    return (int(one["phash"], 16) ^ int(other["phash"], 16)).bit_count()


def shape(draw):
    picture = Image.new("RGBA", (200, 200), (0, 0, 0, 0))
    draw(ImageDraw.Draw(picture))
    return examine(encoded(picture, "PNG"))


@pytest.mark.parametrize("colour", ["red", "white", "black"])
def test_a_flat_picture_has_no_hash(colour):
    assert examine(encoded(Image.new("RGB", (100, 100), colour)))["phash"] is None


def test_transparent_pictures_are_hashed_as_they_look():
    circle = shape(lambda pen: pen.ellipse((20, 30, 150, 160), fill="black"))
    rectangle = shape(lambda pen: pen.rectangle((90, 10, 190, 70), fill="black"))
    assert distance(circle, rectangle) > 10


def test_a_turned_picture_is_stored_upright_without_its_metadata():
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "A photographer"})
    turned = examine(encoded(drawing(1).transpose(Image.Transpose.ROTATE_90), exif=exif, comment="A secret"))
    assert distance(turned, examine(encoded(drawing(1)))) <= 2
    assert Image.open(BytesIO(turned["upright"])).size == (320, 240)
    assert b"photographer" not in turned["upright"]
    assert b"secret" not in turned["upright"]


@pytest.mark.parametrize(("mode", "format_"), [("CMYK", "JPEG"), ("RGBA", "PNG"), ("P", "GIF"), ("RGB", "BMP")])
def test_any_mode_becomes_a_plain_picture(mode, format_):
    found = examine(encoded(drawing(1).convert(mode), format_))
    assert Image.open(BytesIO(found["upright"])).mode == "RGB"
    assert distance(found, examine(encoded(drawing(1)))) <= 4


def test_too_many_pixels_are_refused_before_decoding():
    with pytest.raises(ValueError, match="pixels"):
        examine(encoded(Image.new("1", (9000, 9000)), "PNG"))


def test_an_item_keeps_its_readable_distinct_pictures(bench):
    photo = encoded(drawing(1))
    flat = [encoded(Image.new("RGB", (99, 99), colour)) for colour in ("red", "blue")]
    files = [photo, photo[:2000], b"<html>", encoded(drawing(1), "PNG"), encoded(drawing(2).resize((8, 8))), *flat]
    digests = [bench.corpus.pictures.add(content) for content in files]
    bench.add("a", picture_links=[{"sha256": digest} for digest in digests])
    bench.add("b", picture_links=[{"sha256": digests[0], "caption": "Again"}])
    (report,) = bench.run(Images)
    assert (report.processed, report.failed) == (7, 2)
    a, b = bench.items().values()
    assert [picture["sha256"] for picture in a.images] == [digests[0], *digests[-2:]]
    assert (a.reason, b.images[0]["caption"]) == (None, "Again")
