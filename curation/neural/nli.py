"""Whether one text entails or contradicts another, by any NLI checkpoint with three classes."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from parakh.corpus.models import checkpoint_folder, loading, once_a_process
from parakh.curation.neural.device import torch_placement

_MOST_TOKENS = 320
# A CPU gains nothing from larger batches, and would spend its time on their padding.
_BATCH_TOKENS, _BATCH_TOKENS_ON_A_GPU = 512, 16_384


class Inference(NamedTuple):
    """Two probabilities. What is left of 1 is that the premise says nothing either way."""

    entailment: float
    contradiction: float


class Nli:
    def __init__(self, folder: Path) -> None:
        import transformers

        transformers.logging.disable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(folder)
        classes = {name.lower(): number for number, name in config.id2label.items()}
        if not classes.keys() >= set(Inference._fields):
            raise ValueError("it has no classes named entailment and contradiction")
        self._classes = [classes[name] for name in Inference._fields]
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        device, dtype = torch_placement()
        loaded = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype)
        self._model: Any = loaded.to(device).eval().requires_grad_(False)
        self.on_gpu = device.type == "cuda"
        is_deberta = config.model_type == "deberta-v2" and getattr(config, "relative_attention", False)
        self._distances = self._model.deberta.encoder.get_rel_embedding() if is_deberta else None
        self._lock = Lock()

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each premise and hypothesis."""
        room = _BATCH_TOKENS_ON_A_GPU if self.on_gpu else _BATCH_TOKENS
        found: dict[tuple[str, str], Inference] = {}
        with self._lock:
            encoded = {pair: self._tokenizer(*pair, truncation=True, max_length=_MOST_TOKENS) for pair in pairs}
            waiting = sorted(encoded, key=lambda pair: (-len(encoded[pair].input_ids), pair))
            while waiting:
                size = max(room // len(encoded[waiting[0]].input_ids), 1)
                batch, waiting = waiting[:size], waiting[size:]
                found.update(zip(batch, self._infer([encoded[pair] for pair in batch]), strict=True))
        return [found[pair] for pair in pairs]

    def _infer(self, encoded: list[Any]) -> list[Inference]:
        batch = self._tokenizer.pad(encoded, return_tensors="pt").to(self._model.device)
        self._keep_distances(batch.input_ids.shape[1])
        probabilities = self._model(**batch).logits.float().softmax(dim=1)[:, self._classes]
        return [Inference(*(round(value, 3) for value in row)) for row in probabilities.tolist()]

    def _keep_distances(self, length: int) -> None:
        """DeBERTa scores each token against 512 distances in every layer, though a short text has only a few."""
        if self._distances is not None:
            encoder, middle = self._model.deberta.encoder, len(self._distances) // 2
            span = min(length, middle)
            needed = self._distances[middle - span : middle + span]
            encoder.get_rel_embedding = lambda: needed
            for layer in encoder.layer:
                layer.attention.self.pos_ebd_size = span


@once_a_process
def load_nli(checkpoint: str, /) -> Nli:
    """Raises ModelUnavailableError."""
    with loading(checkpoint):
        return Nli(checkpoint_folder(checkpoint))
