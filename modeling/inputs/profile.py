"""What the training split is like: all that a model needs to take its shape. It holds no label."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.datafiles import Strict
from parakh.modeling.inputs.examples import SOCIAL_FIGURES, Example, Sample

HUB_KINDS = ("source", "account", "picture")
_FARTHEST = 4  # standard deviations


class Hub(Strict):
    """A source, account or picture that several training items share."""

    items: int
    stories: int
    figures: list[float]
    """The mean of those items' figures."""


class Profile(Strict):
    languages: list[str] = []
    pictures: bool = False
    social: bool = False
    means: list[float] = [0.0] * len(SOCIAL_FIGURES)
    deviations: list[float] = [1.0] * len(SOCIAL_FIGURES)
    hubs: dict[str, Hub] = {}

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        examples = [sample.example for sample in samples]
        logs = np.ma.masked_invalid(_logarithms(examples))
        profile = cls(
            languages=sorted({example.language for example in examples if example.language}),
            pictures=any(example.picture for example in examples),
            social=bool(logs.count()),
            means=logs.mean(0).filled(0).tolist(),
            # A figure that training never saw then comes out as zero, whatever it is.
            deviations=logs.std(0).filled(0).tolist(),
        )
        members = defaultdict(list)
        for number, example in enumerate(examples):
            for key in hub_keys(example):
                members[key].append(number)
        figures = profile.figures(examples)
        hubs = {
            key: Hub(
                items=len(found),
                stories=len({samples[number].group for number in found}),
                figures=figures[found].mean(0).round(4).tolist(),
            )
            for key, found in sorted(members.items())
            if 1 < len(found) < len(examples)
        }
        return profile.model_copy(update={"hubs": hubs})

    @property
    def lacks(self) -> set[str]:
        """The switches of a model that this data leaves nothing to do."""
        has = {"pictures": self.pictures, "social": self.social, "graph": self.hubs or self.social}
        has["knowledge"] = self.pictures
        return {name for name, found in has.items() if not found}

    def figures(self, examples: Sequence[Example]) -> NDArray[np.float32]:
        """The standard score of the logarithm of each of SOCIAL_FIGURES. A missing one gets 0, which is the mean."""
        deviations = np.array(self.deviations)
        scores = (_logarithms(examples) - self.means) / np.where(deviations > 1e-6, deviations, np.inf)
        return np.asarray(np.nan_to_num(scores).clip(-_FARTHEST, _FARTHEST), np.float32)


def hub_keys(example: Example) -> list[str]:
    picture = example.picture
    named = (
        ("source", example.source),
        ("account", example.social.get("account")),
        ("account", example.social.get("shared_from")),
        ("picture", picture and (picture.phash or picture.digest)),
    )
    return list(dict.fromkeys(f"{kind}:{name}" for kind, name in named if name))


def _logarithms(examples: Sequence[Example]) -> NDArray[np.float64]:
    values = [[example.social.get(name, np.nan) for name in SOCIAL_FIGURES] for example in examples]
    return np.asarray(np.log1p(np.array(values, np.float64).reshape(-1, len(SOCIAL_FIGURES)).clip(0)))
