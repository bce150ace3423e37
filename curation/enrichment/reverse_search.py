"""Finds the pictures that are one photo: keypoints suggest a pair, and laying one over the other confirms it."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from parakh.curation.enrichment.keypoints import KEY_BITS, KEYPOINT, Description

_CLOSE_BITS, _ALIKE_BITS = 11, 17
_FULLEST_KEY = 200
_MOST_CANDIDATES = 40
_LEAST_KEYPOINTS = 4
_MOST_ZOOM = 4
_SLACK = 0.02  # of the longer side
_LEAST_OVERLAP, _LEAST_LIKENESS = 0.6, 0.6
_FLIPS = np.array(list(product((0, 1), repeat=3)), np.uint64)


class PhotoIndex:
    def __init__(self, keypoints: Sequence[bytes]) -> None:
        codes = np.frombuffer(b"".join(keypoints), KEYPOINT)["code"]
        owners = np.repeat(
            np.arange(len(keypoints), dtype=np.int32), [len(one) // KEYPOINT.itemsize for one in keypoints]
        )
        order = np.argsort(_keys(codes), kind="stable")
        self._codes, self._owners = codes[order], owners[order]
        self._keys = _keys(self._codes)

    def candidates(self, keypoints: NDArray[Any], before: int) -> list[int]:
        """The places, under `before`, of the photos that share a keypoint with this one, those with the most first."""
        flips = (_FLIPS << keypoints["doubtful"][:, None, :].astype(np.uint64)).sum(axis=2, dtype=np.uint64)
        probes = _keys(keypoints["code"][:, None] ^ flips).ravel()
        starts = self._keys.searchsorted(probes)
        counts = np.minimum(self._keys.searchsorted(probes, "right") - starts, _FULLEST_KEY)
        hits = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        asked = np.repeat(np.repeat(keypoints["code"], len(_FLIPS)), counts)
        close = hits[(np.bitwise_count(self._codes[hits] ^ asked) <= _CLOSE_BITS) & (self._owners[hits] < before)]
        owners, shared = np.unique(self._owners[close], return_counts=True)
        return list(owners[np.argsort(-shared, kind="stable")[:_MOST_CANDIDATES]].tolist())


def _keys(codes: NDArray[Any]) -> NDArray[np.uint32]:
    return np.asarray(codes & np.uint64((1 << KEY_BITS) - 1), np.uint32)


def same_photo(one: Description, other: Description) -> bool:
    ours, theirs = np.nonzero(np.bitwise_count(one.keypoints["code"][:, None] ^ other.keypoints["code"]) <= _ALIKE_BITS)
    if len(ours) < _LEAST_KEYPOINTS:
        return False
    here, there = one.keypoints[ours], other.keypoints[theirs]
    mirrored = here["mirrored"] != there["mirrored"]
    for pairs, direction in ((~mirrored, (1, 1)), (mirrored, (1, -1))):
        fit = _fit(here[pairs], there[pairs], np.array(direction))
        if fit and _alike(one.thumbnail, other.thumbnail, *fit):
            return True
    return False


def _fit(here: NDArray[Any], there: NDArray[Any], direction: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """The scale and shift, along each axis, that take the most keypoints to their partners."""
    if len(here) < _LEAST_KEYPOINTS:
        return None
    source, target = here["place"].astype(float) * direction, there["place"].astype(float)
    scales = there["size"].astype(float) / here["size"]
    moves = target[None] - target[:, None]
    misses = np.linalg.norm((source[None] - source[:, None]) * scales[:, None, None] - moves, axis=2)
    # One pair of keypoints gives the scale only roughly, so more slack is allowed far from it.
    agree = (misses < _SLACK + 0.15 * np.linalg.norm(moves, axis=2)) & (np.abs(np.log(scales / scales[:, None])) < 0.25)
    kept = agree[agree.sum(axis=1).argmax()]
    for slack in (2 * _SLACK, _SLACK, _SLACK):
        if kept.sum() < _LEAST_KEYPOINTS:
            return None
        ours, theirs = source[kept] - source[kept].mean(axis=0), target[kept] - target[kept].mean(axis=0)
        common = (ours * theirs).sum() / ((ours**2).sum() + 1e-9)
        # A photo may have been stretched, but the axes part only as far as the keypoints show it.
        scale = ((ours * theirs).sum(axis=0) + 0.003 * common) / ((ours**2).sum(axis=0) + 0.003)
        shift = target[kept].mean(axis=0) - scale * source[kept].mean(axis=0)
        kept = np.linalg.norm(source * scale + shift - target, axis=1) < slack
    return (scale * direction, shift) if 1 / _MOST_ZOOM < scale.min() <= scale.max() < _MOST_ZOOM else None


def _alike(one: NDArray[Any], other: NDArray[Any], scale: NDArray[Any], shift: NDArray[Any]) -> bool:
    """Whether most of one lies within the other, with the same detail. A shared logo or banner is not enough."""
    side, zoom = max(one.shape), float(np.sqrt(abs(scale.prod())))
    places = ((np.indices(one.shape).T + 0.5) / side * scale + shift) * side - 0.5
    inside = ((places >= 0) & (places <= np.array(other.shape) - 1)).all(axis=2).T
    if max(inside.mean(), inside.sum() * zoom**2 / other.size) < _LEAST_OVERLAP:
        return False
    laid = ndimage.map_coordinates(_detail(other, max(zoom, 1)), places.T, order=1)[inside]
    own = _detail(one, max(1 / zoom, 1))[inside]
    return bool(own @ laid > _LEAST_LIKENESS * np.linalg.norm(own) * np.linalg.norm(laid))


def _detail(thumbnail: NDArray[Any], blur: float) -> NDArray[Any]:
    """Its edges, evened out so that a few strong ones, such as a caption's, do not decide alone."""
    grey = thumbnail.astype(np.float32)
    edges = ndimage.gaussian_filter(grey, 0.7 * blur) - ndimage.gaussian_filter(grey, 2 * blur)
    return np.asarray(np.tanh(edges / (np.abs(edges).mean() + 1e-3)))
