"""Texts are tokenised and pictures decoded ahead of the step that needs them, so that a GPU does not wait."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from parakh.modeling.inputs.examples import Picture
from parakh.modeling.inputs.spans import sentence_spans

_TEXTS_AT_ONCE = 512


class Tokens(NamedTuple):
    ids: NDArray[np.int32]
    spans: NDArray[np.int32]
    """The start and end of each token in its text. A special token's span is empty."""
    sentences: NDArray[np.int32] | None
    """The number of each token's sentence, if that was asked for."""


class TextLoader:
    def __init__(
        self, tokenizer: Any, max_tokens: int, preprocess: Callable[[str], str] = str, sentences: bool = False
    ) -> None:
        self._tokenizer, self._max_tokens = tokenizer, max_tokens
        self._preprocess, self._sentences = preprocess, sentences
        self._held: dict[str, Tokens] = {}

    @contextmanager
    def holding(self, texts: Iterable[str]) -> Iterator[None]:
        """Tokenise these now, and keep their tokens for the length of the block."""
        new = self._new(texts)
        self._held |= new
        try:
            yield
        finally:
            for text in new:
                del self._held[text]

    def get(self, texts: Sequence[str]) -> list[Tokens]:
        new = self._new(texts)
        return [new.get(text) or self._held[text] for text in texts]

    def _new(self, texts: Iterable[str]) -> dict[str, Tokens]:
        missing = [text for text in dict.fromkeys(texts) if text not in self._held]
        lots = (missing[start : start + _TEXTS_AT_ONCE] for start in range(0, len(missing), _TEXTS_AT_ONCE))
        return dict(zip(missing, (tokens for lot in lots for tokens in self._tokenised(lot)), strict=True))

    def _tokenised(self, texts: list[str]) -> Iterator[Tokens]:
        texts = list(map(self._preprocess, texts))
        found = self._tokenizer(texts, truncation=True, max_length=self._max_tokens, return_offsets_mapping=True)
        for text, ids, offsets in zip(texts, found["input_ids"], found["offset_mapping"], strict=True):
            spans, sentences = np.array(offsets, np.int32).reshape(-1, 2), None
            if self._sentences:
                starts = [start for start, _ in sentence_spans(text[: spans.max(initial=0)])]
                sentences = np.searchsorted(starts[1:], spans[:, 1]).astype(np.int32)
            yield Tokens(np.array(ids, np.int32), spans, sentences)


class PictureLoader:
    def __init__(self, pixels: Callable[[Image.Image], Tensor]) -> None:
        self._pixels = pixels
        self._expected: dict[Picture, Future[Tensor]] = {}

    def expect(self, pictures: Iterable[Picture]) -> None:
        """Decode these in other threads, and forget any that were expected before."""
        self._expected = {
            picture: self._expected.get(picture) or _threads().submit(self._decoded, picture)
            for picture in dict.fromkeys(pictures)
        }

    def get(self, picture: Picture) -> Tensor:
        return self._expected[picture].result() if picture in self._expected else self._decoded(picture)

    def _decoded(self, picture: Picture) -> Tensor:
        return self._pixels(picture.open())


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(torch.get_num_threads(), "pictures")
