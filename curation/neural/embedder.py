"""Texts to unit vectors, with any BERT or XLM-R checkpoint laid out for sentence-transformers."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.models import loading, once_a_process
from parakh.curation.neural.device import on_best_device
from parakh.curation.neural.runtime import converted

Vectors = NDArray[np.float32]

_MOST_TOKENS = 256
_BATCH_TOKENS, _BATCH_TOKENS_ON_A_GPU = 1024, 32_768


class Embedder:
    def __init__(self, folder: Path, workers: int | None) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._encoder = on_best_device(
            ctranslate2.Encoder, folder, lambda encoder: encoder.forward_batch([[0, 1]]), workers
        )
        self.on_gpu: bool = self._encoder.device == "cuda"
        with np.load(folder / "head.npz") as head:
            self._head = {name: values.astype(np.float64) for name, values in head.items()}

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """A row for each text."""
        distinct = list(dict.fromkeys(texts))
        tokens = dict(zip(distinct, (one.ids for one in self._tokenizer.encode_batch_fast(distinct)), strict=True))
        distinct.sort(key=lambda text: -len(tokens[text]))
        with ThreadPoolExecutor(self._encoder.num_encoders) as pool:
            batches = pool.map(self._embed, self._batches([tokens[text] for text in distinct]))
            found = dict(zip(distinct, chain.from_iterable(batches), strict=True))
        return np.array([found[text] for text in texts], np.float32)

    def _batches(self, longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
        """On the CPU only texts of one length share a batch, so no vector depends on its neighbours.

        A GPU would idle on such small batches, so there they are large, and padded.
        """
        room = _BATCH_TOKENS_ON_A_GPU if self.on_gpu else _BATCH_TOKENS
        batch: list[list[int]] = []
        for ids in longest_first:
            if batch and ((len(batch) + 1) * len(batch[0]) > room or not (self.on_gpu or len(ids) == len(batch[0]))):
                yield batch
                batch = []
            batch.append(ids)
        yield from [batch] * bool(batch)

    def _embed(self, batch: list[list[int]]) -> NDArray[np.float64]:
        import ctranslate2

        output = self._encoder.forward_batch(batch).last_hidden_state
        output = output.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        states, head = np.asarray(output), self._head
        if head["first_token"]:
            vectors = states[:, 0].astype(np.float64)
        else:
            vectors = np.array([tokens[: len(ids)].mean(axis=0) for tokens, ids in zip(states, batch, strict=True)])
        if "weight" in head:
            # In double precision, so that the batch's size leaves no trace once the vector is rounded.
            vectors = vectors @ head["weight"].T + head.get("bias", 0)
            vectors = np.tanh(vectors) if head["tanh"] else vectors
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@once_a_process
def load_embedder(checkpoint: str, workers: int | None, /) -> Embedder:
    """Raises ModelUnavailableError. `workers` is the setting of that name."""
    with loading(checkpoint):
        return Embedder(converted(checkpoint, _add_tokenizer_and_head), workers)


def _add_tokenizer_and_head(source: Path, target: Path) -> None:
    from safetensors.numpy import load_file
    from transformers import AutoTokenizer

    def settings(name: str) -> Any:
        return json.loads((source / name).read_bytes()) if (source / name).exists() else {}

    tokenizer = AutoTokenizer.from_pretrained(source).backend_tokenizer
    tokenizer.no_padding()
    longest = settings("sentence_bert_config.json").get("max_seq_length") or _MOST_TOKENS
    tokenizer.enable_truncation(min(longest, _MOST_TOKENS))
    tokenizer.save(str(target / "tokenizer.json"))

    pooling = settings("1_Pooling/config.json")
    head: dict[str, Any] = {"first_token": pooling.get("pooling_mode_cls_token", pooling.get("pooling_mode") == "cls")}
    if dense := settings("2_Dense/config.json"):
        weights = load_file(source / "2_Dense/model.safetensors")
        head |= {name.removeprefix("linear."): values for name, values in weights.items()}
        head["tanh"] = dense["activation_function"].endswith("Tanh")
    np.savez(target / "head.npz", **head)
