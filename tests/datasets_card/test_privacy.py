"""Personal details, planted in every string that a release's schema has."""

import struct
import zlib
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from parakh.corpus.fields import Field
from parakh.corpus.folder import Corpus
from parakh.curation.picture_file import examine
from parakh.datasets_card.columns import released_fields
from tests.support.pages import drawing, encoded
from tests.support.released import add, everything_in, read
from tests.support.workspaces import configure

SECRETS = ("hunter2", "tok3n", "9123456780", "asha.m", "7890", "ashamehta")
DETAILS = "asha.m@example.org, 9123456780, 3456 7890 1234, @ashamehta, https://me:hunter2@a.example/?key=tok3n"
ADDRESSES = (
    "https://me:hunter2@a.example/p?access_token=tok3n&mail=asha.m@example.org#phone=9123456780",
    "https://a.example/call/9123456780",
    "https://x.com/ashamehta/status/12",
    "https://toots.example/users/ashamehta/statuses/12/activity",
    "https://www.facebook.com/people/ashamehta/100012345678901/",
)


def planted(field, address):
    if field.element:
        return [planted(field.element, address)]
    if field.members:
        return {name: planted(member, address) for name, member in field.members.items()}
    if field.type is not str or field.privacy == "fixed":
        return field.type(1)
    return address if field.privacy in ("address", "identifier") else DETAILS


def strings_of(type_, name=""):
    if pa.types.is_list(type_):
        return strings_of(type_.value_type, name)
    if pa.types.is_struct(type_):
        return [one for field in type_ for one in strings_of(field.type, f"{name}.{field.name}".lstrip("."))]
    return [name] * pa.types.is_string(type_)


@pytest.mark.parametrize("address", ADDRESSES)
def test_no_string_of_a_release_lets_a_personal_detail_through(workspace, address):
    configure(workspace, {"name": "posts", "share": "text"}, settings='[release]\nextra_columns = ["note"]')
    id_, cited = add(workspace, 1, "fake", picture=1), add(workspace, 2, None, kind="claim", rating="False")
    workspace.curate()
    corpus = Corpus(workspace.root)
    item, fields = corpus.store.item(id_), released_fields(corpus)
    unplanted = {"id", "source", "language", "images", "image_details", "pair", "share", "fingerprint", "variant_of"}
    values = {
        name: planted(field, address)
        for name, field in fields.items()
        if name not in unplanted and hasattr(item, name) and field.privacy != "fixed"
    }
    values["evidence"][0] |= {"id": cited, "firm": False, "close": False}
    values["extra"] |= {"private": DETAILS}
    values["images"] = [item.images[0] | {"url": address, "caption": DETAILS}]
    values["picture_findings"] = {item.images[0]["sha256"]: {"text": DETAILS, "notes": []}}
    corpus.store.save("override", {item.number: values})

    folder = workspace.release("1", public=True).path
    assert [secret for secret in SECRETS if secret in everything_in(folder).lower()] == []
    row = next(row for row in read(folder) if row["id"] == id_)
    assert row["extra"] == {"note": row["title"]} and "[EMAIL]" in row["title"]
    # A string that is added later must be planted above, or be named here as one that only Parakh writes.
    written_by_parakh = {
        *("id", "kind", "published_at", "script", "translation_status", "verdict", "label_basis", "group", "split"),
        *("pair", "variant_of", "augmentation", "share", "fingerprint", "images.path", "source", "language"),
        *("image_details.sha256", "image_details.phash", "evidence.id", "evidence.verdict"),
    }
    schema = pq.read_schema(next(folder.glob("data/*/*.parquet")))
    planted_in = {*values, "image_details"}
    assert [
        name
        for name in strings_of(pa.struct(schema))
        if name not in written_by_parakh and name.split(".")[0] not in planted_in
    ] == []


def test_a_string_with_no_privacy_treatment_cannot_be_released():
    assert [Field(type=type_).is_releasable for type_ in (int, list[float], str, list[str])] == [
        True,
        True,
        False,
        False,
    ]
    assert Field(type=list[str], privacy="text").is_releasable


def jpeg_segment(code, body):
    return bytes((0xFF, code)) + struct.pack(">H", len(body) + 2) + body


def png_chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


@pytest.mark.parametrize(
    "options", [{"format": "JPEG"}, {"format": "JPEG", "progressive": True}, {"format": "PNG"}, {"format": "WEBP"}]
)
def test_a_picture_keeps_its_pixels_and_nothing_else(options):
    drawing(1).save(file := BytesIO(), **options)
    plain = file.getvalue()
    if options["format"] == "JPEG":
        marked = plain[:2] + b"".join(jpeg_segment(code, b"ashamehta") for code in (0xEB, 0xEC, 0xE2, 0xFE)) + plain[2:]
    elif options["format"] == "PNG":
        marked = plain[:33] + png_chunk(b"caBX", b"ashamehta") + png_chunk(b"tEXt", b"By\0ashamehta") + plain[33:]
    else:
        chunk = b"C2PA" + struct.pack("<I", 10) + b"ashamehta\0"
        marked = b"RIFF" + struct.pack("<I", len(plain) - 8 + len(chunk)) + plain[8:] + chunk
    upright = examine(marked + b"ashamehta")["upright"]
    assert b"ashamehta" not in upright
    assert Image.open(BytesIO(upright)).tobytes() == Image.open(BytesIO(plain)).tobytes()
    assert examine(encoded(drawing(1)))["upright"] == encoded(drawing(1))
