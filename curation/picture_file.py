"""One picture file: decoded, turned upright, freed of metadata and hashed."""

from io import BytesIO

import imagehash
from PIL import ExifTags, Image, ImageOps, ImageStat, UnidentifiedImageError

from parakh.corpus.item import Findings
from parakh.curation.picture_metadata import STRIPPERS

MAX_PIXELS = 64_000_000
# Pillow's other decoders are rare on the web, and some of them start outside programs.
_READ = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "BMP", "TIFF")
# Below this spread of grey levels the bits of a pHash are noise, or all zero.
_FLAT = 2.0


def examine(content: bytes) -> Findings:
    """The picture's format, size and pHash, and `upright`: the file to use in its place."""
    try:
        original = Image.open(BytesIO(content), formats=_READ)
        if original.width * original.height > MAX_PIXELS:
            raise ValueError(f"{original.width} x {original.height} is more than {MAX_PIXELS:,} pixels")
        original.load()
    except UnidentifiedImageError:
        raise ValueError("not a picture in a known format") from None
    except OSError as error:  # Pillow's word for a broken file, and not a fault of the machine
        raise ValueError(str(error)) from None
    picture = _on_white(ImageOps.exif_transpose(original))
    format_ = str(original.format)
    if _can_keep_pixels(original):
        upright = STRIPPERS[format_](content)
    else:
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


def _can_keep_pixels(picture: Image.Image) -> bool:
    is_plain = picture.mode in ("RGB", "L") and not picture.has_transparency_data
    is_upright = picture.getexif().get(ExifTags.Base.Orientation, 1) == 1
    return is_plain and is_upright and picture.format in STRIPPERS and not getattr(picture, "is_animated", False)


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    elif picture.mode.startswith("I;16"):
        picture = picture.point(lambda level: level / 256)
    return picture.convert("RGB")
