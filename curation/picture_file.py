"""One picture file: decoded, turned upright, freed of metadata and hashed."""

from io import BytesIO

import imagehash
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from parakh.corpus.item import Findings

MAX_PIXELS = 64_000_000
# Pillow's other decoders are rare on the web, and some of them start outside programs.
_READ = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")
_KEPT_AS_THEY_ARE = ("JPEG", "PNG", "WEBP")
_HARMLESS_INFO = frozenset(
    {"jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "progressive", "progression", "icc_profile", "adobe"}
    | {"adobe_transform", "gamma", "srgb", "chromaticity", "aspect", "loop", "background", "timestamp", "duration"}
)
# Below this spread of grey levels the bits of a pHash are noise, or all zero.
_FLAT = 2.0


def examine(content: bytes) -> Findings:
    """The picture's format, size and pHash; `upright` is a file to use in its place, or None if it will do."""
    try:
        original = Image.open(BytesIO(content), formats=_READ)
    except UnidentifiedImageError:
        raise ValueError("not a picture in a known format") from None
    if original.width * original.height > MAX_PIXELS:
        raise ValueError(f"{original.width} x {original.height} is more than {MAX_PIXELS:,} pixels")
    original.load()
    picture = _on_white(ImageOps.exif_transpose(original))
    format_, upright = original.format, None
    if not _will_do(original):
        format_ = "JPEG" if original.format in ("JPEG", "MPO", "WEBP", "AVIF") else "PNG"
        picture.info = {}
        picture.save(file := BytesIO(), format_, quality=92)
        upright = file.getvalue()
    size = {"width": picture.width, "height": picture.height}
    return {"format": format_, **size, "phash": perceptual_hash(picture), "upright": upright}


def perceptual_hash(picture: Image.Image) -> str | None:
    """The pHash in hex, or None for a picture too flat to have one."""
    small = picture.convert("L").resize((32, 32), Image.Resampling.LANCZOS, reducing_gap=3)
    found = imagehash.phash(small)
    # Plain gradients and stripes leave most of the transform at zero, and then few bits are set.
    return None if ImageStat.Stat(small).stddev[0] < _FLAT or found.hash.sum() < 8 else str(found)


def _will_do(picture: Image.Image) -> bool:
    plain = picture.mode in ("RGB", "L") and not getattr(picture, "is_animated", False)
    return plain and picture.format in _KEPT_AS_THEY_ARE and picture.info.keys() <= _HARMLESS_INFO


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    elif picture.mode.startswith("I;16"):
        picture = picture.point(lambda level: level / 256)
    return picture.convert("RGB")
