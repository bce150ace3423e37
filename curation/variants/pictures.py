"""The changes that a picture suffers as it is passed around."""

from collections.abc import Callable
from io import BytesIO
from random import Random

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from parakh.corpus.item import Findings
from parakh.curation.picture_file import perceptual_hash

_LONGEST_SIDE = 1024


def edited(content: bytes, method: str, seed: int) -> tuple[bytes, Findings]:
    """A JPEG file, and the fields of its `Picture` that have changed."""
    random = Random(seed)
    picture = Image.open(BytesIO(content)).convert("RGB")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture = _EDITS[method](picture, random)
    picture.save(file := BytesIO(), "JPEG", quality=random.randint(15, 45) if method == "recompression" else 90)
    fields = {"format": "JPEG", "width": picture.width, "height": picture.height, "phash": perceptual_hash(picture)}
    return file.getvalue(), fields


def _rotated(picture: Image.Image, random: Random) -> Image.Image:
    return picture.rotate(random.choice((-1, 1)) * random.uniform(3, 15), Image.Resampling.BILINEAR)


def _flipped(picture: Image.Image, random: Random) -> Image.Image:
    return ImageOps.mirror(picture) if random.random() < 0.8 else ImageOps.flip(picture)


def _noisy(picture: Image.Image, random: Random) -> Image.Image:
    pixels = np.asarray(picture)
    noise = np.random.default_rng(random.getrandbits(32)).standard_normal(pixels.shape, np.float32)
    return Image.fromarray((pixels + random.uniform(4, 12) * noise).clip(0, 255).astype(np.uint8))


def _relit(picture: Image.Image, random: Random) -> Image.Image:
    brighter = ImageEnhance.Brightness(picture).enhance(random.uniform(0.7, 1.3))
    return ImageEnhance.Contrast(brighter).enhance(random.uniform(0.7, 1.3))


def _zoomed(picture: Image.Image, random: Random) -> Image.Image:
    width, height = (side * random.uniform(0.7, 0.9) for side in picture.size)
    left, top = random.uniform(0, picture.width - width), random.uniform(0, picture.height - height)
    return picture.resize(picture.size, box=(left, top, left + width, top + height))


_EDITS: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    "rotation": _rotated,
    "flip": _flipped,
    "noise": _noisy,
    "brightness_contrast": _relit,
    "crop_zoom": _zoomed,
    "recompression": lambda picture, _: picture,
}
