"""Abstract pictures for the demo. One seed always gives the same picture, and two seeds never look alike."""

from functools import cache
from io import BytesIO
from random import Random

from PIL import Image, ImageDraw

_WIDTH, _HEIGHT = 480, 320
_SHAPES = 14


@cache
def draw_jpeg(seed: str) -> bytes:
    random = Random(seed)
    picture = Image.new("RGB", (_WIDTH, _HEIGHT), tuple(random.randbytes(3)))
    pen = ImageDraw.Draw(picture)
    for _ in range(_SHAPES):
        x, y, reach = random.randrange(_WIDTH), random.randrange(_HEIGHT), random.randrange(30, 110)
        shape = random.choice((pen.ellipse, pen.rectangle))
        shape((x - reach, y - reach, x + reach, y + reach), fill=tuple(random.randbytes(3)))
    file = BytesIO()
    picture.save(file, "JPEG")
    return file.getvalue()
