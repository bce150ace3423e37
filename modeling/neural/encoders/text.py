"""Any text encoder of transformers, with its lower layers frozen and cached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.loaders import TextLoader, Tokens
from parakh.modeling.neural.encoders.pretrained import Pretrained, loading
from parakh.modeling.neural.layers import masked_mean

# Their layers take only states and a mask, so the lower ones can run apart from the rest.
_DIVISIBLE = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")


@dataclass(frozen=True)
class TextStates:
    states: Tensor
    """Batch x tokens x width, and zero at the padding."""
    mask: Tensor
    tokens: list[Tokens]

    @property
    def spans(self) -> list[NDArray[np.int32]]:
        return [one.spans for one in self.tokens]

    def mean(self) -> Tensor:
        return masked_mean(self.states, self.mask)

    def sentence_masks(self) -> Tensor:
        """Batch x sentences x tokens, from an encoder that was made with `sentences`."""
        numbers = [torch.from_numpy(one.sentences) for one in self.tokens if one.sentences is not None]
        padded = pad_sequence(numbers, batch_first=True, padding_value=-1)
        return on_device(padded[:, None] == torch.arange(padded.numpy().max() + 1)[:, None], self.mask.device)


class TextEncoder(Pretrained):
    text_loader: TextLoader

    def __init__(
        self,
        settings: NetworkSettings,
        dropped: int = 0,
        preprocess: Callable[[str], str] = str,
        sentences: bool = False,
    ) -> None:
        """So many of its top layers are `dropped`. With `sentences`, it also finds the sentence of each token."""
        super().__init__(settings.encoder, "AutoModelForTextEncoding", settings)
        with loading(self.checkpoint):
            self._tokenizer = _tokenizer(self.folder, self.identity)
        config = self.model.config
        self.width: int = config.hidden_size
        # RoBERTa spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", -1) - 2 * ("berta" in config.model_type)
        most = min(settings.max_tokens, positions if positions > 0 else settings.max_tokens)
        self.text_loader = TextLoader(self._tokenizer, most, preprocess, sentences)
        self.perturbation: Tensor | None = None
        """Added to the input of the lowest layer that learns."""
        self.inputs: Tensor | None = None
        """That input in the last batch, with its gradient, if `traced`."""
        self.traced = False

        self.model.pooler = None
        if dropped:
            layers, config.num_hidden_layers = self._layers, max(0, config.num_hidden_layers - dropped)
            del layers[config.num_hidden_layers :]
        self._divisible = config.model_type in _DIVISIBLE
        self._frozen = 0
        if settings.train_layers != "all":
            self._frozen = max(0, len(self._layers) - settings.train_layers)
            self.model.requires_grad_(False)
            self._layers[self._frozen :].requires_grad_(True)
        if self._frozen and self._divisible:
            self.freeze(self._layers[: self._frozen])
            self.cache = FeatureCache(settings.cache_gb, self.identity, self._frozen, str(self.dtype))

    @property
    def _layers(self) -> nn.ModuleList:
        depth = self.model.config.num_hidden_layers
        return next(one for one in self.model.modules() if isinstance(one, nn.ModuleList) and len(one) == depth)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.cache:
            self.model.embeddings.eval()
            self._layers[: self._frozen].eval()
        return self

    def forward(self, texts: Sequence[str]) -> TextStates:
        tokens = self.text_loader.get(texts)
        rows = [one.ids.tolist() for one in tokens]
        ids, mask = self._padded(rows)
        if self.cache:
            cached = self.cache.get(rows, lambda missing: self._frozen_states([rows[at] for at in missing]))
            states = on_device(pad_sequence(cached, batch_first=True), self.device).float()
        else:
            states = self.model.embeddings(ids) if self._divisible else self.model.get_input_embeddings()(ids)
        if self.traced:
            self.inputs = states.requires_grad_()
            states.retain_grad()
        if self.perturbation is not None:
            states = states + self.perturbation
        if self._divisible:
            states = _through(self._layers[self._frozen :], states, mask)
        else:
            states = self.model(inputs_embeds=states, attention_mask=mask.long()).last_hidden_state
        return TextStates(states * mask[..., None], mask, tokens)

    def _padded(self, rows: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._tokenizer.pad_token_id)
        ids[mask] = np.concatenate(rows)
        return on_device(ids, self.device), on_device(mask, self.device)

    def _frozen_states(self, rows: Sequence[list[int]]) -> list[Tensor]:
        ids, mask = self._padded(rows)
        states = _through(self._layers[: self._frozen], self.model.embeddings(ids), mask).to(self.dtype)
        return [one[: len(row)].clone() for one, row in zip(states, rows, strict=True)]


@lru_cache(maxsize=4)
def _tokenizer(folder: Path, _identity: str) -> Any:
    """A multilingual one takes seconds to read, and an experiment asks for it at every run."""
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _through(layers: nn.ModuleList, states: Tensor, mask: Tensor) -> Tensor:
    bias = torch.where(mask, 0.0, -torch.inf)[:, None, None]
    for layer in layers:
        states = layer(states, bias)
    return states
