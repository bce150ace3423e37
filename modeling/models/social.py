"""Social-context fusion: co-attended text and picture vectors, joined with five social figures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from parakh.modeling.base.model import Epoch, TrainingData
from parakh.modeling.inputs.examples import SOCIAL_FIGURES, Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.social_classifiers import Cnn, Fnn, SocialSettings, Svm
from parakh.modeling.neural.coattention import Stream, TwoStreams, region_encoder
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.frozen_text import FrozenTextNetwork
from parakh.modeling.neural.resampling import resampled
from parakh.modeling.neural.vectors import Features, VectorOutput, vectors_of

_FIGURES = [SOCIAL_FIGURES.index(name) for name in ("followers", "friends", "posts", "verified", "shares")]


class Social(FrozenTextNetwork):
    """First the two streams learn under a linear layer. Then the classifier learns from their vectors."""

    schema = SocialSettings
    settings: SocialSettings
    centre: Tensor
    spread: Tensor

    def __init__(self, settings: SocialSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.has_social = settings.social and profile.social
        self.regions = region_encoder(settings) if self.has_pictures else None
        self.streams = TwoStreams(self.text.width, settings, self.regions)
        content = settings.width * (1 + self.has_pictures)
        self.first_classifier = nn.Linear(content, 2)
        self.register_buffer("centre", torch.zeros(content))
        self.register_buffer("spread", torch.ones(()))
        width = content + len(_FIGURES) * self.has_social
        kind = {"fnn": Fnn, "cnn": Cnn}.get(settings.classifier)
        self.classifier = kind(settings, width) if kind else Svm()
        self._classifying = True

    @property
    def modalities(self) -> tuple[str, ...]:
        return (*super().modalities, *["context"] * self.has_social)

    def forward(self, examples: Sequence[Example]) -> VectorOutput:
        read = self.read([example.text for example in examples])
        regions = self.regions([example.picture for example in examples]) if self.regions else None
        text, picture = self.streams(Stream(read.states, read.mask), regions)
        content = torch.cat([text.mean(), picture.mean()], 1) if regions else text.mean()
        vectors = (content - self.centre) / self.spread
        if self.has_social:
            figures = on_device(self.profile.figures(examples)[:, _FIGURES], vectors.device)
            vectors = torch.cat([vectors, figures / len(_FIGURES) ** 0.5], 1)
        logits = self.classifier.logits(vectors) if self._classifying else self.first_classifier(content)
        return VectorOutput(logits, vectors=vectors)

    def timings(self, data: TrainingData) -> tuple[float, float]:
        with self._streams_only():
            return super().timings(data)

    def fit(self, data: TrainingData) -> list[Epoch]:
        with self._streams_only(), self.caching():
            curves = super().fit(data)
            train, validation = (
                Features.of(vectors_of(self.outputs([one.example for one in samples], data.reporter.progress)), samples)
                for samples in (data.train, data.validation)
            )
        self._scale(train, validation)
        if isinstance(self.classifier, Svm):
            data.reporter.notify(self.classifier.fit(train, data.train, self.settings))
        else:
            train = resampled(train, self.settings.resampling, self.settings.seed)
            self.classifier.fit(data.stage("classifier", train.samples(), validation.samples()))
        return curves

    @contextmanager
    def _streams_only(self) -> Iterator[None]:
        self._classifying = False
        yield
        self._classifying = True

    def _scale(self, train: Features, validation: Features) -> None:
        """Give the content a total variance of 1, as the five figures have, or its many columns would drown them."""
        content = torch.from_numpy(train.vectors[:, : len(self.centre)])
        self.centre.copy_(content.mean(0))
        self.spread.copy_(content.var(0).sum().sqrt().clamp(min=1e-6))
        for table in (train, validation):
            torch.from_numpy(table.vectors[:, : len(self.centre)]).sub_(self.centre.cpu()).div_(self.spread.cpu())
