"""A random forest on the text's and the picture's embeddings."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from pydantic import Field
from sklearn.ensemble import RandomForestClassifier
from torch import Tensor

from parakh.modeling.base.model import Epoch, TrainingData
from parakh.modeling.inputs.examples import FAKE, Example, training_weights
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.late import TwoVectors, TwoVectorSettings
from parakh.modeling.neural.frozen_text import Arrays
from parakh.modeling.neural.vectors import VectorOutput, two_logits, vectors_of


class ForestSettings(TwoVectorSettings):
    text: Literal["mean", "none"] = "mean"
    trees: int = Field(100, ge=2)


class Trees(Arrays):
    """The nodes of all trees, end to end. A leaf is its own child."""

    roots: Tensor
    children_of: Tensor
    features: Tensor
    thresholds: Tensor
    fake_shares: Tensor

    def take(self, forest: Any) -> None:
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [np.stack([tree.children_left, tree.children_right], 1) for tree in trees]
        children = [np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs) for pairs in children]
        self.keep(
            roots=roots,
            children_of=np.concatenate([pairs + root for pairs, root in zip(children, roots, strict=True)]),
            features=np.concatenate([tree.feature.clip(0) for tree in trees]),
            thresholds=np.concatenate([tree.threshold for tree in trees]),
            fake_shares=np.concatenate([tree.value[:, 0, FAKE] for tree in trees]),
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """The probability of fake."""
        nodes = self.roots.expand(len(vectors), -1)
        while True:
            goes_right = vectors.gather(1, self.features[nodes]) > self.thresholds[nodes]
            if (below := self.children_of[nodes, goes_right.long()]).equal(nodes):
                return self.fake_shares[nodes].mean(1)
            nodes = below


class Forest(TwoVectors):
    schema = ForestSettings
    settings: ForestSettings

    def __init__(self, settings: ForestSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.requires_grad_(False)
        self.trees = Trees()

    def forward(self, examples: Sequence[Example]) -> VectorOutput:
        vectors = torch.cat(self.vectors(examples)[0], 1)
        shares = self.trees(vectors) if self.trees.is_fitted else torch.full_like(vectors[:, 0], 0.5)
        return VectorOutput(two_logits(shares.logit(0.5 / self.settings.trees)), vectors=vectors)

    def timings(self, data: TrainingData) -> tuple[float, float]:
        return 0, 0

    def fit(self, data: TrainingData) -> list[Epoch]:
        with self.caching():
            vectors = vectors_of(self.outputs([sample.example for sample in data.train], data.reporter.progress))
        forest = RandomForestClassifier(
            self.settings.trees,
            min_samples_leaf=2,
            random_state=self.settings.seed,
            n_jobs=torch.get_num_threads(),
        )
        weights = training_weights(data.train, self.settings.class_weights)
        self.trees.take(forest.fit(vectors, [sample.label for sample in data.train], weights))
        return []
