"""Any text encoder of transformers, with its lower layers frozen and cached."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from parakh.modeling.encoders.cache import FeatureCache
from parakh.modeling.encoders.pretrained import Pretrained, loading
from parakh.modeling.layers import masked_mean
from parakh.modeling.settings import NetworkSettings
from parakh.modeling.spans import Span

# Their layers take only states and a mask, so the lower ones can run apart from the rest.
_DIVISIBLE = ("bert", "camembert", "distilbert", "roberta", "xlm-roberta")
_TEXTS_REMEMBERED = 20_000


class Tokens(NamedTuple):
    ids: list[int]
    spans: list[Span]


@dataclass(frozen=True)
class TextStates:
    states: Tensor
    """Batch x tokens x width, and nought at the padding."""
    mask: Tensor
    spans: list[list[Span]]
    """Where each token lies in its text. A special token's span is empty."""

    def mean(self) -> Tensor:
        return masked_mean(self.states, self.mask)


class TextEncoder(Pretrained):
    def __init__(self, settings: NetworkSettings, checkpoint: str | None = None, dropped: int = 0) -> None:
        """So many of its top layers are `dropped`."""
        super().__init__(checkpoint or settings.encoder, "AutoModelForTextEncoding", settings)
        with loading(self.checkpoint):
            self._tokenizer = _tokenizer(self.folder, self.identity)
        config = self.model.config
        self.width: int = config.hidden_size
        # RoBERTa spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", -1) - 2 * ("berta" in config.model_type)
        self._most = min(settings.max_tokens, positions if positions > 0 else settings.max_tokens)
        self.tokens = lru_cache(_TEXTS_REMEMBERED)(self._tokens)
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
        tokens = [self.tokens(text) for text in texts]
        rows = [one.ids for one in tokens]
        ids, mask = self._padded(rows)
        if self.cache:
            cached = self.cache.get(rows, lambda missing: self._frozen_states([rows[at] for at in missing]))
            states = pad_sequence(cached, batch_first=True).to(self.device, torch.float32)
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
        return TextStates(states * mask[..., None], mask, [one.spans for one in tokens])

    def _tokens(self, text: str) -> Tokens:
        found = self._tokenizer(text, truncation=True, max_length=self._most, return_offsets_mapping=True)
        return Tokens(found["input_ids"], found["offset_mapping"])

    def _padded(self, rows: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        lengths = torch.tensor([len(row) for row in rows], device=self.device)
        ids = pad_sequence([torch.tensor(row) for row in rows], True, self._tokenizer.pad_token_id).to(self.device)
        return ids, torch.arange(ids.shape[1], device=self.device) < lengths[:, None]

    def _frozen_states(self, rows: Sequence[list[int]]) -> list[Tensor]:
        ids, mask = self._padded(rows)
        states = _through(self._layers[: self._frozen], self.model.embeddings(ids), mask).to(self.dtype)
        return [one[: len(row)].clone() for one, row in zip(states, rows, strict=True)]


@lru_cache(maxsize=4)
def _tokenizer(folder: Path, _identity: str) -> Any:
    """A multilingual one takes seconds to read, and an experiment asks for it at every run."""
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def _through(layers: nn.ModuleList, states: Tensor, mask: Tensor) -> Tensor:
    bias = torch.where(mask, 0.0, -torch.inf)[:, None, None]
    for layer in layers:
        states = layer(states, bias)
    return states
