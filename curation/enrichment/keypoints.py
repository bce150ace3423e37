"""Describes a photo by its blobs of light and dark, which survive resizing, recompression, a crop and a mirror."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.fft import dctn

KEYPOINT = np.dtype([("code", "<u8"), ("doubtful", "u1", 3), ("mirrored", "?"), ("place", "<f2", 2), ("size", "<f2")])
"""`place` is (y, x) and, like `size`, a share of the photo's longer side. `doubtful` are the key's least sure bits."""
KEY_BITS = 22
"""The low bits of a code: its coarsest features, by which it is looked up."""

_SIDE = 160
_THUMBNAIL = 48
_KEYPOINTS = 64
_STEP = 2 ** (1 / 3)
_SIZES = 1.6 * _STEP ** np.arange(11)
_PATCH, _REACH = 12, 3.5
_LEAST_CONTRAST = 0.6
_FREQUENCIES = sorted(((y, x) for y in range(_PATCH) for x in range(_PATCH)), key=lambda at: np.hypot(*at))
# The first is the brightness and the second tells left from right. (0, 2) and (2, 0) only say "this is a blob".
_ROWS, _COLUMNS = np.array([at for at in _FREQUENCIES[2:] if at not in ((0, 2), (2, 0))][:64]).T


class Description(NamedTuple):
    keypoints: NDArray[Any]
    thumbnail: NDArray[np.uint8]

    def to_bytes(self) -> tuple[bytes, bytes]:
        return self.keypoints.tobytes(), bytes([len(self.thumbnail)]) + self.thumbnail.tobytes()

    @classmethod
    def from_bytes(cls, keypoints: bytes, thumbnail: bytes) -> Description:
        return cls(np.frombuffer(keypoints, KEYPOINT), np.frombuffer(thumbnail[1:], np.uint8).reshape(thumbnail[0], -1))


def describe(picture: Image.Image) -> Description:
    picture.draft("L", (2 * _SIDE, 2 * _SIDE))
    grey = picture.convert("L")
    blurred = [ndimage.gaussian_filter(_resized(grey, _SIDE).astype(np.float32), _SIZES[0])]
    for size in _SIZES[:-1]:
        blurred.append(ndimage.gaussian_filter(blurred[-1], size * np.sqrt(_STEP**2 - 1), truncate=3))
    scales = np.stack(blurred)
    return Description(_keypoints(scales, _blobs(np.abs(np.diff(scales, axis=0)))), _resized(grey, _THUMBNAIL))


def _resized(picture: Image.Image, side: int) -> NDArray[np.uint8]:
    width, height = (max(3, round(side * length / max(picture.size))) for length in picture.size)
    return np.asarray(picture.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3))


def _blobs(contrast: NDArray[Any]) -> NDArray[np.float64]:
    """The level, y and x of the strongest peaks, to a fraction of a step."""
    highest = contrast
    for axis in range(3):
        stacked = highest.swapaxes(0, axis)
        # The greatest of three. `clip` serves as the second maximum, since mypy takes minutes over nested ones.
        outer: NDArray[Any] = np.maximum(stacked[:-2], stacked[2:])
        highest = np.asarray(outer.clip(stacked[1:-1])).swapaxes(0, axis)
    peaks = np.argwhere((contrast[1:-1, 1:-1, 1:-1] == highest) & (highest > _LEAST_CONTRAST)) + 1
    margin = np.minimum(peaks[:, 1:], contrast.shape[1:] - peaks[:, 1:]).min(axis=1)
    peaks = peaks[margin > 0.7 * _REACH * _SIZES[peaks[:, 0]]]
    # Large blobs outlast a small copy, so they are preferred.
    strength = contrast[*peaks.T] * np.sqrt(_SIZES[peaks[:, 0]])
    peaks = peaks[np.argsort(-strength, kind="stable")[:_KEYPOINTS]]
    exact = peaks.astype(np.float64)
    for axis, step in enumerate(np.eye(3, dtype=int)):
        before, at, after = (contrast[*(peaks + way * step).T] for way in (-1, 0, 1))
        exact[:, axis] += (after - before) / (2 * (2 * at - before - after) + 1e-6)
    return np.asarray(exact)


def _keypoints(scales: NDArray[Any], blobs: NDArray[np.float64]) -> NDArray[Any]:
    sizes = _SIZES[0] * _STEP ** blobs[:, 0]
    grid = np.linspace(-_REACH, _REACH, _PATCH) * sizes[:, None]
    level, y, x = blobs.T[:, :, None, None]
    points = np.broadcast_arrays(np.maximum(level - 3, 0), y + grid[:, :, None], x + grid[:, None, :])
    spectra = dctn(ndimage.map_coordinates(scales, points, order=1, mode="nearest"), axes=(1, 2))
    # Each patch is turned to have its lighter side on the left, so a mirror image gives the same code.
    mirrored = spectra[:, 0, 1] < 0
    values = spectra[:, _ROWS, _COLUMNS] * np.where(mirrored[:, None] & (_COLUMNS % 2 == 1), -1, 1)
    found = np.zeros(len(blobs), KEYPOINT)
    found["code"] = np.ascontiguousarray(np.packbits(values > 0, axis=1, bitorder="little")).view("<u8")[:, 0]
    found["doubtful"] = np.argsort(np.abs(values * np.hypot(_ROWS, _COLUMNS))[:, :KEY_BITS], axis=1)[:, :3]
    found["mirrored"], found["place"], found["size"] = mirrored, (blobs[:, 1:] + 0.5) / _SIDE, sizes / _SIDE
    return found
