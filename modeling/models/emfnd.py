"""EMFND: two co-attending streams with sentiment and similarities, four classifiers, a soft vote and T5."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from math import log
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from parakh.modeling.base.model import Epoch, Scores, TrainingData
from parakh.modeling.inputs.examples import FAKE, REAL, SOCIAL_FIGURES, Example, Sample
from parakh.modeling.inputs.folds import valid_folds
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.emfnd_members import MEMBERS, EmfndSettings, Members, MetaClassifier
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.coattention import Stream, TwoStreams, region_encoder
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.frozen_text import FrozenTextNetwork
from parakh.modeling.neural.network import Network
from parakh.modeling.neural.resampling import repeated, resampled
from parakh.modeling.neural.vectors import Features, Matrix, VectorOutput, vectors_of

SIMILARITIES = ("textual", "semantic", "contextual", "post-training")
_VOTERS = (*MEMBERS, "soft vote")
_HELD_OUT_PARTS = 8
_LONGEST_FOR_VADER = 2_000  # characters; its time grows with their square


@dataclass
class Votes(VectorOutput):
    """`vectors` holds both classes' log-probabilities, from each member and then from their vote."""

    picture_logits: Tensor | None = field(kw_only=True)
    similarities: Tensor = field(kw_only=True)
    compared: Tensor = field(kw_only=True)
    """Which of SIMILARITIES each row has."""


class BaseModels(FrozenTextNetwork):
    schema = EmfndSettings
    settings: EmfndSettings

    def __init__(self, settings: EmfndSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.has_social, self.has_knowledge = (
            settings.social and profile.social,
            settings.knowledge and profile.pictures,
        )
        self.regions = region_encoder(settings) if self.has_pictures or self.has_knowledge else None
        seen = self.regions if self.has_pictures else None
        self.streams = TwoStreams(self.text.width + 4 * settings.sentiment, settings, seen)
        sides = {
            "picture": settings.width * self.has_pictures,
            "similarities": 3 * (settings.similarities and bool(self.regions)),
            "knowledge": self.text.width * self.has_knowledge,
            "social": len(SOCIAL_FIGURES) * self.has_social,
        }
        # With no bias, what a row lacks adds nothing.
        self.sides = nn.ModuleDict(
            {name: nn.Linear(size, settings.width, False) for name, size in sides.items() if size}
        )
        self.classifiers = Members(settings)
        self.picture_classifier = nn.Linear(settings.width, 2) if self.has_pictures else None

    @property
    def modalities(self) -> tuple[str, ...]:
        return ("text", *["picture"] * bool(self.regions), *["context"] * self.has_social)

    def texts(self, example: Example) -> list[str]:
        return [example.text, *([example.picture.text] if example.picture and example.picture.text else [])]

    def forward(self, examples: Sequence[Example]) -> Votes:
        regions = self.regions([example.picture for example in examples]) if self.regions else None
        found = [""] * 2 * len(examples)
        if regions and self.has_knowledge:
            found = [(one.picture and one.picture.text) or "" for one in examples]
            found += [", ".join(dict.fromkeys(names)) for names in regions.names]
        # In one call, since adversarial training perturbs one batch of the encoder.
        read = self.read([*(example.text for example in examples), *filter(None, found)])
        states, mask, means = read.states[: len(examples)], read.mask[: len(examples)], read.mean()
        known = np.array([bool(one) for one in found])
        places = on_device(np.flatnonzero(known), mask.device)
        knowledge = means.new_zeros(len(found), self.text.width).index_copy(0, places, means[len(examples) :])
        written, objects = knowledge.chunk(2)
        if self.settings.sentiment:
            sentiments = on_device([sentiment(example.text_en or example.text) for example in examples], mask.device)
            states = torch.cat([states, sentiments[:, None].expand(-1, states.shape[1], -1)], 2)

        text, picture = self.streams(Stream(states, mask), regions)
        own = means[: len(examples)]
        pairs = (own, written), (own, objects), (text.mean(), picture.mean()), (text.states[:, 0], picture.states[:, 0])
        similarities = torch.stack([torch.cosine_similarity(*pair).float() for pair in pairs], 1)
        sides = {
            "picture": picture.mean(),
            "similarities": similarities[:, :3],
            "knowledge": written + objects,
            "social": on_device(self.profile.figures(examples), mask.device),
        }
        context = sum(project(sides[name])[:, None] for name, project in self.sides.items())
        logits, attention = self.classifiers(Stream(text.states + context, mask))
        members = logits.log_softmax(2)
        vote = members.logsumexp(1) - log(len(MEMBERS))
        return Votes(
            vote,
            # After other wordings, a token's place is not its place in the text.
            token_attention=(read.spans, attention.detach()) if self.settings.wording == "plain" else None,
            vectors=torch.cat([members.flatten(1), vote], 1),
            picture_logits=self.picture_classifier(sides["picture"]) if self.picture_classifier else None,
            similarities=similarities,
            compared=torch.stack([*on_device(known, mask.device).chunk(2), picture.present, picture.present], 1),
        )

    def losses(self, output: Output, labels: Tensor) -> Tensor:
        """Equation 27. The text's loss is the members' mean, and is the whole loss of a row with no picture."""
        assert isinstance(output, Votes)
        rows = torch.arange(len(labels), device=labels.device)
        text = -output.vectors.view(len(labels), -1, 2)[rows, : len(MEMBERS), labels].mean(1)
        if output.picture_logits is None:
            return text
        picture = nn.functional.cross_entropy(output.picture_logits.float(), labels, reduction="none")
        return torch.lerp(text, picture, (1 - self.settings.mu) * output.compared[:, -1])

    def parameter_groups(self) -> list[dict[str, Any]]:
        gru = set(self.classifiers.gru.parameters())
        others = [
            group | {"params": [weights for weights in group["params"] if weights not in gru]}
            for group in super().parameter_groups()
        ]
        return [*others, {"params": list(self.classifiers.gru.parameters()), "lr": self.settings.gru_learning_rate}]

    def fit(self, data: TrainingData) -> list[Epoch]:
        even = self.settings.resampling != "none"
        return super().fit(replace(data, train=repeated(data.train, self.settings.seed)) if even else data)

    def votes(self, samples: Sequence[Sample]) -> Matrix:
        with self.caching():
            return vectors_of(self.outputs([sample.example for sample in samples]))


class Emfnd(Network):
    schema = EmfndSettings
    settings: EmfndSettings

    def __init__(self, settings: EmfndSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.base = BaseModels(settings, profile)
        self.meta = MetaClassifier(settings) if settings.stacking_folds else None

    @property
    def modalities(self) -> tuple[str, ...]:
        return self.base.modalities

    def forward(self, examples: Sequence[Example]) -> Output:
        votes: Votes = self.base(examples)
        return replace(votes, logits=self.meta.logits(votes.vectors)) if self.meta else votes

    def timings(self, data: TrainingData) -> tuple[float, float]:
        epoch, extra = self.base.timings(data)
        return epoch * max(1, self.settings.stacking_folds), extra

    def fit(self, data: TrainingData) -> list[Epoch]:
        """T5 learns only from votes on stories that the voters were not trained on."""
        settings = self.settings
        if not self.meta:
            return self.base.fit(data)
        once = settings.stacking_folds == 1
        folds = [
            ([data.train[at] for at in kept], [data.train[at] for at in held])
            for kept, held in valid_folds(
                data.train, _HELD_OUT_PARTS if once else settings.stacking_folds, settings.seed
            )
        ][: settings.stacking_folds]
        curves = self.base.fit(_within(data, folds[0][0]) if once else data)
        votes = []
        for number, (kept, held) in enumerate(folds, 1):
            voters = self.base
            if not once:
                data.reporter.notify(f"Training the base models again, without fold {number} of {len(folds)}.")
                checkpoint = data.stage(f"fold-{number}", kept, data.validation).checkpoint
                (voters := BaseModels(settings, self.profile)).fit(replace(_within(data, kept), checkpoint=checkpoint))
            votes.append(voters.votes(held))
        unseen = Features.of(np.concatenate(votes), [sample for _, held in folds for sample in held])
        train = resampled(unseen, settings.resampling, settings.seed).samples()
        data.reporter.notify(f"Training T5 on {len(unseen.labels):,} held-out votes.")
        self.meta.fit(data.stage("t5", train, Features.of(self.base.votes(data.validation), data.validation).samples()))
        return curves

    def members(self, examples: Sequence[Example]) -> dict[str, Scores]:
        votes = vectors_of(self.outputs(examples)).reshape(len(examples), -1, 2).astype(np.float64)
        return dict(zip(_VOTERS, (votes[..., FAKE] - votes[..., REAL]).T, strict=True))

    def similarities(self, examples: Sequence[Example]) -> dict[str, Scores]:
        found = np.full((len(examples), len(SIMILARITIES)), np.nan)
        shown = np.flatnonzero([bool(example.picture and self.base.regions) for example in examples])
        for batch, output in self.outputs([examples[at] for at in shown.tolist()]):
            assert isinstance(output, Votes)
            found[shown[batch]] = output.similarities.where(output.compared, torch.nan).cpu().numpy()
        return dict(zip(SIMILARITIES, found.T, strict=True))

    def remarks(self, example: Example) -> list[str]:
        said = (f"{name} {1 / (1 + np.exp(-scores[0])):.0%}" for name, scores in self.members([example]).items())
        return [f"Fake, before calibration: {', '.join(said)}."]


def _within(data: TrainingData, kept: list[Sample]) -> TrainingData:
    """A held-out story's variants are held out with it."""
    stories = {sample.group for sample in kept}
    return replace(data, train=kept, variants=[sample for sample in data.variants if sample.group in stories])


@lru_cache(50_000)
def sentiment(text: str) -> tuple[float, ...]:
    """VADER reads English, and takes other languages for neutral."""
    scores = _vader().polarity_scores(text[:_LONGEST_FOR_VADER])
    return scores["pos"], scores["neg"], scores["neu"], scores["compound"]


_vader = cache(SentimentIntensityAnalyzer)
