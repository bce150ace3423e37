"""What a picture file says of its own making. It can be forged, so it only ever gives a note."""

from contextlib import suppress
from datetime import datetime
from io import BytesIO

import regex

from parakh.corpus.text import normalise

_SOFTWARE, _EXIF_FOLDER, _TAKEN = 0x0131, 0x8769, 0x9003
_XMP_TOOL = regex.compile(rb'CreatorTool(?:="|>)([^"<]{1,100})')
# Cameras and phones name their firmware in the same field.
_EDITORS = regex.compile(
    r"(?i)photoshop|lightroom|illustrator|firefly|gimp|canva|picsart|snapseed|pixlr|paint|affinity|pixelmator|photopea"
    r"|corel|facetune|faceapp|fotor|photoscape|meitu|luminar|midjourney|dall.e|stable diffusion|comfyui"
)


def read_exif(content: bytes) -> tuple[str | None, str | None]:
    """The software that wrote the file, and when the photo was taken, in the camera's own time."""
    from PIL import Image

    exif = Image.open(BytesIO(content)).getexif()
    tool = _XMP_TOOL.search(content, endpos=200_000)
    named = [_text(value) for value in (exif.get(_SOFTWARE), tool and tool[1]) if value]
    software = next(filter(is_editor, named), next(iter(named), None))
    with suppress(ValueError):
        taken = regex.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", _text(exif.get_ifd(_EXIF_FOLDER).get(_TAKEN, "")))
        return software or None, datetime.fromisoformat(taken[:19]).isoformat()
    return software or None, None


def is_editor(software: str) -> bool:
    return bool(_EDITORS.search(software))


def _text(value: object) -> str:
    return " ".join(normalise(value.decode(errors="replace") if isinstance(value, bytes) else str(value)).split())[:100]
