"""A torch module from examples to logits, with all that the training loop asks of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from parakh.corpus.runner import Progress, silent
from parakh.corpus.torch_device import usable_device
from parakh.modeling.base.model import Scores
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import FAKE, REAL, Example
from parakh.modeling.neural.batches import scoring_batches
from parakh.modeling.neural.device import uses_bf16
from parakh.modeling.neural.encoders.pretrained import Pretrained


@dataclass
class Output:
    logits: Tensor
    """Batch x 2: fake, then real."""
    alignment: Tensor | None = None
    """The log-odds that each picture fits its text."""
    token_attention: tuple[list[NDArray[np.int32]], Tensor] | None = None
    """The spans of each text's tokens, and their weights."""
    modality_attention: dict[str, Tensor] | None = None


class Classifier(nn.Module, ABC):
    settings: NetworkSettings
    judges_alignment = False

    @abstractmethod
    def forward(self, examples: Sequence[Example]) -> Output: ...

    def losses(self, output: Output, labels: Tensor) -> Tensor:
        """One for each row. The loop weighs them."""
        return nn.functional.cross_entropy(output.logits.float(), labels, reduction="none")

    def parameter_groups(self) -> list[dict[str, Any]]:
        pretrained = {id(weights) for encoder in self.encoders() for weights in encoder.parameters()}
        learning = [weights for weights in self.parameters() if weights.requires_grad]
        return [
            {"params": [one for one in learning if id(one) in pretrained], "lr": self.settings.learning_rate},
            {"params": [one for one in learning if id(one) not in pretrained], "lr": self.settings.head_learning_rate},
        ]

    def optimiser(self, groups: list[dict[str, Any]]) -> torch.optim.Optimizer:
        return torch.optim.AdamW(groups, weight_decay=self.settings.weight_decay, fused=True)

    def schedule(self, done: float) -> float:
        """The factor on every learning rate, when this share of the steps is done."""
        warm_up = self.settings.warm_up
        return done / warm_up if done < warm_up else (1 - done) / (1 - warm_up)

    def texts(self, example: Example) -> list[str]:
        """What `forward` gives to a text encoder, which is tokenised beforehand."""
        return [example.text]

    def log_odds(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        """Of fake, before calibration."""
        scores = np.zeros(len(examples))
        for batch, output in self.outputs(examples, progress):
            scores[batch] = (output.logits[:, FAKE].float() - output.logits[:, REAL].float()).cpu().numpy()
        return scores

    def outputs(self, examples: Sequence[Example], progress: Progress = silent) -> list[tuple[list[int], Output]]:
        """Each batch's positions among the examples, with its output, without dropout or gradients."""
        self.to(usable_device()).eval()
        found, done = [], 0
        with torch.no_grad(), self.autocast(), self.tokenised(examples):
            batches = scoring_batches(self.lengths(examples), self.settings)
            for number, batch in enumerate(batches):
                self.expect([examples[at] for near in batches[number : number + 2] for at in near])
                found.append((batch, self([examples[at] for at in batch])))
                progress("Scoring", done := done + len(batch), len(examples))
        return found

    @contextmanager
    def tokenised(self, examples: Sequence[Example]) -> Iterator[None]:
        """Inside this, the texts of these examples need no tokenising."""
        with ExitStack() as held:
            for encoder in self.encoders():
                if encoder.text_loader:
                    texts = (text for example in examples for text in self.texts(example))
                    held.enter_context(encoder.text_loader.holding(texts))
            yield

    def expect(self, examples: Sequence[Example]) -> None:
        """Start to decode the pictures of the examples that come next."""
        if pictures := [example.picture for example in examples if example.picture]:
            for encoder in self.encoders():
                encoder.expect(pictures)

    def lengths(self, examples: Sequence[Example]) -> list[int]:
        """In tokens."""
        if loader := next((encoder.text_loader for encoder in self.encoders() if encoder.text_loader), None):
            return [len(tokens.ids) for tokens in loader.get([example.text for example in examples])]
        return [1] * len(examples)

    def autocast(self) -> torch.autocast:
        return torch.autocast(next(self.parameters()).device.type, torch.bfloat16, uses_bf16(self.settings))

    def encoders(self) -> list[Pretrained]:
        return [module for module in self.modules() if isinstance(module, Pretrained)]

    def learned(self) -> dict[str, Tensor]:
        """A copy of all that training changes. Frozen weights stay in their checkpoint."""
        fixed = {id(buffer) for encoder in self.encoders() for buffer in encoder.buffers()}
        fixed |= {id(weights) for weights in self.parameters() if not weights.requires_grad}
        return {
            name: tensor.detach().to("cpu", copy=True).contiguous()
            for name, tensor in self.state_dict(keep_vars=True).items()
            if id(tensor) not in fixed
        }
