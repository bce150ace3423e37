"""Whether a picture seems to have a verdict drawn on it. Its page's markup cannot show that."""

from io import BytesIO

import numpy as np
from PIL import Image

_SIDE = 400  # pixels
_MOST_PIXELS = 40_000_000
_LEAST_INK = 0.002  # of the picture
_LEAST_EDGE = 0.25  # of the ink
_LEAST_LENGTH = 80  # the square of the edge over the area, which is about 13 for a disc


def looks_stamped(content: bytes) -> bool:
    """Stamps are letters, frames or crosses in a strong red or green. So are some signs: a person can pass those."""
    try:
        with Image.open(BytesIO(content)) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                return False
            picture.thumbnail((_SIDE, _SIDE))
            red, green, blue = np.asarray(picture.convert("RGB"), np.int16).transpose(2, 0, 1)
    except OSError, ValueError, Image.DecompressionBombError:
        return False  # the `images` step says what is wrong with it
    for ink in (red - np.maximum(green, blue) > 140, green - np.maximum(red, blue) > 90):
        inner = ink[1:-1, 1:-1] & ink[:-2, 1:-1] & ink[2:, 1:-1] & ink[1:-1, :-2] & ink[1:-1, 2:]
        area, edge = int(ink.sum()), int(ink.sum() - inner.sum())
        # Strokes are thin, unlike a patch of colour, and long, unlike a speck.
        if area > _LEAST_INK * ink.size and edge > _LEAST_EDGE * area and edge**2 > _LEAST_LENGTH * area:
            return True
    return False
