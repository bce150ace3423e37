"""A model that learns by gradient descent. A subclass writes its constructor and `forward`, and gets the rest."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.model import Attention, Epoch, Model, Scores, TrainingData
from parakh.modeling.base.settings import NetworkSettings, Settings
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.classifier import Classifier
from parakh.modeling.neural.training.loop import Loop


class Network(Model, Classifier):
    schema: ClassVar[type[Settings]] = NetworkSettings
    settings: NetworkSettings

    @classmethod
    def build(cls, settings: Settings, profile: Profile) -> Network:
        torch.manual_seed(settings.seed)
        return cls(settings, profile).eval()

    def fit(self, data: TrainingData) -> list[Epoch]:
        with self._loop(data) as loop:
            return loop.run()

    def timings(self, data: TrainingData) -> tuple[float, float]:
        with self._loop(data) as loop:
            return loop.timings()

    @contextmanager
    def _loop(self, data: TrainingData) -> Iterator[Loop]:
        samples = (*data.train, *data.validation, *data.variants, *data.pairs)
        try:
            with self.caching(), self.tokenised([sample.example for sample in samples]):
                yield Loop(self, data)
        except torch.OutOfMemoryError:
            raise ParakhError(
                "The GPU ran out of memory. Lower `batch_size`, `max_tokens` or `train_layers`."
            ) from None

    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        return self.log_odds(examples, progress)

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
        return Attention(list(zip(spans[0].tolist(), weights[0].tolist(), strict=True)), modalities)

    @contextmanager
    def caching(self) -> Iterator[None]:
        with ExitStack() as caches:
            for encoder in self.encoders():
                if encoder.cache:
                    caches.enter_context(encoder.cache.on_disk())
            yield

    def save(self, path: Path) -> None:
        save_file(self.learned(), path, {encoder.identity: "pretrained" for encoder in self.encoders()})

    def load(self, path: Path) -> None:
        with safe_open(path, "pt") as file:
            identities = file.metadata() or {}
        for encoder in self.encoders():
            if not encoder.is_among(identities):
                raise ParakhError(f"{encoder.checkpoint} no longer has the weights that {path.parent} was trained on.")
        stored = load_file(path)
        shapes = {name: tensor.shape for name, tensor in self.learned().items()}
        if shapes != {name: tensor.shape for name, tensor in stored.items()}:
            raise ParakhError(f"{path} does not fit the run's settings. Were they edited after training?")
        self.load_state_dict(stored, strict=False)
