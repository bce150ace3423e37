"""The words that a masked language model would put in a word's place."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parakh.corpus.models import checkpoint_folder, loading, once_a_process
from parakh.curation.neural.device import torch_placement

_CANDIDATES = 10
_MOST_TOKENS = 256


class MaskedLm:
    def __init__(self, folder: Path) -> None:
        from transformers import AutoModelForMaskedLM, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        self._tokenizer = AutoTokenizer.from_pretrained(folder)
        self._device, dtype = torch_placement()
        self._model = AutoModelForMaskedLM.from_pretrained(folder, dtype=dtype).eval().to(self._device)
        self.on_gpu = self._device.type == "cuda"

    def replacements(self, sentence: str, spans: Sequence[tuple[int, int]]) -> list[list[str]]:
        """For each span, in order. The model also sees the sentence unmasked, which keeps its guesses near the word."""
        import torch

        edges = [0, *(edge for span in spans for edge in span), len(sentence)]
        masked = self._tokenizer.mask_token.join(sentence[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        encoded = self._tokenizer(sentence, masked, return_tensors="pt").to(self._device)
        at_masks = encoded["input_ids"] == self._tokenizer.mask_token_id
        if at_masks.shape[1] > _MOST_TOKENS or at_masks.sum() != len(spans):
            return [[] for _ in spans]

        def only_masks(_: object, inputs: tuple[Any, ...]) -> Any:
            return inputs[0][at_masks]

        # Scoring the whole vocabulary at every position would cost more than the encoder does.
        with torch.inference_mode(), self._model.get_output_embeddings().register_forward_pre_hook(only_masks):
            best = self._model(**encoded).logits.topk(_CANDIDATES).indices.tolist()
        return [[str(self._tokenizer.decode([token])).strip() for token in tokens] for tokens in best]


@once_a_process
def load_masked_lm(checkpoint: str, /) -> MaskedLm:
    """Raises ModelUnavailableError."""
    with loading(checkpoint):
        return MaskedLm(checkpoint_folder(checkpoint))
