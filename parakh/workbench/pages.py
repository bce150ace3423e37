"""The templates of the report and of `browse`, and what they may call."""

import re
from functools import cache
from io import BytesIO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from PIL import Image, ImageOps

from parakh.corpus.languages import english_name
from parakh.corpus.plain import plain_form
from parakh.corpus.rows import Row
from parakh.workbench import wording
from parakh.workbench.reasons import UNLABELLED, drop_meaning
from parakh.workbench.search.query import FACETS

_CODE = re.compile("`([^`]+)`")
_RIGHT_TO_LEFT = ("Arab", "Hebr")
# A claim's candidate pictures are as they were fetched, and some of Pillow's other decoders start outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


@cache
def templates() -> Environment:
    found = Environment(
        loader=PackageLoader("parakh"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    found.filters |= {
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
        "with_code": with_code,
        "written_in": _written_in,
        "language_name": english_name,
        "drop_meaning": drop_meaning,
        "plain_form": plain_form,
        "shortened": wording.shortened,
    }
    found.tests["web_address"] = lambda url: bool(url) and url.lower().startswith(("http://", "https://"))
    found.globals |= {"FACETS": FACETS, "UNLABELLED": UNLABELLED, "wording": wording}
    return found


def thumbnail(content: bytes, side: int) -> bytes:
    picture: Image.Image = Image.open(BytesIO(content), formats=_FORMATS)
    picture.thumbnail((side, side))
    ImageOps.exif_transpose(picture).convert("RGB").save(file := BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def with_code(sentence: str) -> Markup:
    """One of Parakh's own sentences, with what it has between backticks set as code."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(sentence))))


def _written_in(row: Row) -> Markup:
    """The attributes `lang` and `dir` for a row's text. Urdu that opens with a Latin word still runs leftwards."""
    language = row["language"] or ""
    tag = f"{language}-Latn" if row["script"] == "Latn" and language not in ("", "en") else language
    return Markup('lang="{}" dir="{}"').format(tag, "rtl" if row["script"] in _RIGHT_TO_LEFT else "auto")
