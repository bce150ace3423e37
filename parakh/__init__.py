"""Parakh builds multilingual, multimodal fake-news datasets. What this module names is the whole public API."""

from parakh.api.annotating import agreement
from parakh.api.modeling import Detector, evaluate, experiment, load_detector, train
from parakh.api.releasing import hydrate
from parakh.api.workspace import Workspace
from parakh.corpus.errors import ParakhError

__all__ = [
    "Detector",
    "ParakhError",
    "Workspace",
    "agreement",
    "evaluate",
    "experiment",
    "hydrate",
    "load_detector",
    "train",
]
