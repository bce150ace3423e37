"""Texts to unit vectors, with any BERT or XLM-R checkpoint laid out for sentence-transformers."""

import json
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.models import loading, once_a_process
from parakh.curation.neural.runtime import converted, placement

Vectors = NDArray[np.float32]

_MOST_TOKENS = 256
_BATCH_TOKENS = 1024


class Embedder:
    def __init__(self, folder: Path, workers: int | None) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._encoder = ctranslate2.Encoder(str(folder), **placement(workers))
        with np.load(folder / "head.npz") as head:
            self._head = dict(head)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """A row for each text. Only texts of one length share a batch, so no vector depends on its neighbours."""
        by_length: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for text in dict.fromkeys(texts):
            ids = self._tokenizer.encode(text).ids
            by_length[len(ids)][text] = ids
        order: list[str] = []
        batches = []
        for length, group in by_length.items():
            order += group
            rows, size = list(group.values()), max(1, _BATCH_TOKENS // length)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        with ThreadPoolExecutor(self._encoder.num_encoders) as pool:
            found = dict(zip(order, (row for rows in pool.map(self._embed, batches) for row in rows), strict=True))
        return np.array([found[text] for text in texts], np.float32)

    def _embed(self, batch: list[list[int]]) -> list[Vectors]:
        import ctranslate2

        states = self._encoder.forward_batch(batch).last_hidden_state
        states = states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        return [self._pooled(tokens) for tokens in np.array(states)]

    def _pooled(self, tokens: Vectors) -> Vectors:
        head = self._head
        vector = tokens[0] if head["first_token"] else tokens.mean(axis=0)
        if "weight" in head:
            vector = np.einsum("ij,j->i", head["weight"], vector) + head.get("bias", 0)
            vector = np.tanh(vector) if head["tanh"] else vector
        return np.asarray(vector / np.linalg.norm(vector), np.float32)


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
