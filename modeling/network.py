"""A model that learns by gradient descent. A subclass writes its constructor and `forward`, and gets the rest."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling.encoders.pretrained import Pretrained, uses_bf16
from parakh.modeling.encoders.text import TextEncoder
from parakh.modeling.examples import FAKE, REAL, Example
from parakh.modeling.model import Attention, Epoch, Job, Model, Scores
from parakh.modeling.profile import Profile
from parakh.modeling.settings import NetworkSettings, Settings
from parakh.modeling.spans import Span
from parakh.modeling.training.batches import scoring_batches


@dataclass
class Output:
    logits: Tensor
    """Batch x 2: fake, then real."""
    alignment: Tensor | None = None
    """The log-odds that each picture fits its text."""
    token_attention: tuple[list[list[Span]], Tensor] | None = None
    modality_attention: dict[str, Tensor] | None = None


class Network(Model, nn.Module):
    schema: ClassVar[type[Settings]] = NetworkSettings
    settings: NetworkSettings
    judges_alignment = False

    @classmethod
    def build(cls, settings: Settings, profile: Profile) -> "Network":
        torch.manual_seed(settings.seed)
        return cls(settings, profile).eval()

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

    def fit(self, job: Job) -> list[Epoch]:
        from parakh.modeling.training.loop import Loop

        with self.caching():
            return Loop(self, job).run()

    def timings(self, job: Job) -> tuple[float, float]:
        from parakh.modeling.training.loop import Loop

        with self.caching():
            return Loop(self, job).timings()

    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        scores = np.zeros(len(examples))
        for batch, output in self.outputs(examples, progress):
            scores[batch] = (output.logits[:, FAKE].float() - output.logits[:, REAL].float()).cpu().numpy()
        return scores

    def alignment(self, examples: Sequence[Example]) -> Scores | None:
        if not self.judges_alignment:
            return None
        scores = np.zeros(len(examples))
        for batch, output in self.outputs(examples):
            assert output.alignment is not None
            scores[batch] = output.alignment.float().cpu().numpy()
        return scores

    def attention(self, example: Example) -> Attention | None:
        [(_, output)] = self.outputs([example])
        if not output.token_attention:
            return None
        spans, weights = output.token_attention
        modalities = {name: float(share[0]) for name, share in (output.modality_attention or {}).items()}
        return Attention(list(zip(spans[0], weights[0].tolist(), strict=True)), modalities)

    def outputs(self, examples: Sequence[Example], progress: Progress = silent) -> list[tuple[list[int], Output]]:
        """Each batch's positions among the examples, with its output, without dropout or gradients."""
        if torch.cuda.is_available():
            self.cuda()
        self.eval()
        found, done = [], 0
        with torch.no_grad(), self.autocast():
            for batch in scoring_batches(self.lengths(examples), self.settings):
                found.append((batch, self([examples[at] for at in batch])))
                progress("Scoring", done := done + len(batch), len(examples))
        return found

    def autocast(self) -> torch.autocast:
        return torch.autocast(next(self.parameters()).device.type, torch.bfloat16, uses_bf16(self.settings))

    def lengths(self, examples: Sequence[Example]) -> list[int]:
        encoder = next((one for one in self.encoders() if isinstance(one, TextEncoder)), None)
        return [len(encoder.tokens(example.text).ids) if encoder else 1 for example in examples]

    def encoders(self) -> list[Pretrained]:
        return [module for module in self.modules() if isinstance(module, Pretrained)]

    @contextmanager
    def caching(self) -> Iterator[None]:
        with ExitStack() as caches:
            for encoder in self.encoders():
                if encoder.cache:
                    caches.enter_context(encoder.cache.on_disk())
            yield

    def learned(self) -> dict[str, Tensor]:
        """A copy of all that training changes. Frozen weights stay in their checkpoint."""
        fixed = {id(buffer) for encoder in self.encoders() for buffer in encoder.buffers()}
        fixed |= {id(weights) for weights in self.parameters() if not weights.requires_grad}
        return {
            name: tensor.detach().to("cpu", copy=True).contiguous()
            for name, tensor in self.state_dict(keep_vars=True).items()
            if id(tensor) not in fixed
        }

    def save(self, path: Path) -> None:
        save_file(self.learned(), path, {encoder.identity: "pretrained" for encoder in self.encoders()})

    def load(self, path: Path) -> None:
        with safe_open(path, "pt") as file:
            identities = file.metadata() or {}
        for encoder in self.encoders():
            if encoder.identity not in identities:
                raise ParakhError(f"{encoder.checkpoint} no longer has the weights that {path.parent} was trained on.")
        stored = load_file(path)
        shapes = {name: tensor.shape for name, tensor in self.learned().items()}
        if shapes != {name: tensor.shape for name, tensor in stored.items()}:
            raise ParakhError(f"{path} does not fit the run's settings. Were they edited after training?")
        self.load_state_dict(stored, strict=False)
