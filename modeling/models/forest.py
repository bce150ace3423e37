"""A random forest on the text's and the picture's embeddings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from pydantic import Field
from sklearn.ensemble import RandomForestClassifier
from torch import Tensor

from parakh.modeling.inputs.examples import FAKE, Sample, training_weights
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.embeddings import EmbeddingClassifier, EmbeddingSettings
from parakh.modeling.neural.fitted import Arrays
from parakh.modeling.neural.vectors import Matrix, two_logits


class ForestSettings(EmbeddingSettings):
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

    def logits(self, vectors: Tensor) -> Tensor:
        return two_logits(self(vectors).logit(0.5 / len(self.roots)))


class Forest(EmbeddingClassifier):
    schema = ForestSettings
    settings: ForestSettings

    def __init__(self, settings: ForestSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.trees = Trees()

    @property
    def classifier(self) -> Trees:
        return self.trees

    def fit_classifier(self, vectors: Matrix, samples: Sequence[Sample]) -> None:
        forest = RandomForestClassifier(
            self.settings.trees, min_samples_leaf=2, random_state=self.settings.seed, n_jobs=torch.get_num_threads()
        )
        weights = training_weights(samples, self.settings.class_weights)
        self.trees.take(forest.fit(vectors, [sample.label for sample in samples], weights))
