"""How many edited photos the reverse search traces to their original, and how many it takes for another.

python -m benchmarks.reverse_search EVAL_DATA

VERITE's photos alternate between a development part and a held-out part. Each is searched for among all of them.
"""

import argparse
import random
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from parakh.curation.enrichment.keypoints import Description, describe
from parakh.curation.enrichment.reverse_search import PhotoIndex, same_photo

Edit = Callable[[Image.Image, random.Random], Image.Image]


def resized(photo: Image.Image, chance: random.Random) -> Image.Image:
    return ImageOps.scale(photo, chance.uniform(0.4, 0.8))


def recompressed(photo: Image.Image, chance: random.Random) -> Image.Image:
    photo.save(file := BytesIO(), "JPEG", quality=chance.randint(20, 50))
    return Image.open(file)


def cropped(photo: Image.Image, chance: random.Random) -> Image.Image:
    width, height = (round(side * chance.uniform(0.6, 0.95)) for side in photo.size)
    left, top = chance.randint(0, photo.width - width), chance.randint(0, photo.height - height)
    return photo.crop((left, top, left + width, top + height))


def mirrored(photo: Image.Image, chance: random.Random) -> Image.Image:
    return ImageOps.mirror(photo)


def all_four(photo: Image.Image, chance: random.Random) -> Image.Image:
    return recompressed(resized(mirrored(cropped(photo, chance), chance), chance), chance)


EDITS: tuple[Edit, ...] = (resized, recompressed, cropped, mirrored, all_four)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    files = sorted((arguments.data / "labelled/verite/images").glob("*.jpg"))
    started = time.process_time()
    originals = [describe(Image.open(file)) for file in files]
    print(f"{len(files)} photos, {len(files) / (time.process_time() - started):.0f} described a CPU second")
    index = PhotoIndex([one.keypoints.tobytes() for one in originals])

    def search(photo: Description) -> set[int]:
        return {place for place in index.candidates(photo.keypoints, len(files)) if same_photo(photo, originals[place])}

    chosen = range(not arguments.development, len(files), 2)
    # VERITE uses some photos twice. They are listed, to be checked by eye, and count as false all the same.
    twins = {(place, other) for place in chosen for other in search(originals[place]) - {place}}
    print("matches between originals:", [(files[one].stem, files[other].stem) for one, other in sorted(twins)])
    for edit in EDITS:
        chance = random.Random(1)
        found = {place: search(describe(edit(Image.open(files[place]), chance))) for place in chosen}
        traced = sum(place in matches for place, matches in found.items()) / len(chosen)
        others = [{(place, other) for other in matches - {place}} for place, matches in found.items()]
        false, new = (sum(bool(pairs - known) for pairs in others) / len(chosen) for known in (set(), twins))
        print(f"{edit.__name__}: {traced:.1%} traced; {false:.1%} match another file, {new:.1%} one not listed")


if __name__ == "__main__":
    main()
