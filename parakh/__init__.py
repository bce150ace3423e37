"""Parakh builds multilingual, multimodal fake-news datasets. What this module names is the whole public API."""

from parakh.api.annotating import agreement
from parakh.api.detector import Detector
from parakh.api.modeling import evaluate, experiment, load_detector, train
from parakh.api.releasing import hydrate
from parakh.api.workspace import Workspace
from parakh.corpus.database import Table
from parakh.corpus.errors import ParakhError
from parakh.corpus.fields import Field
from parakh.corpus.function_steps import step
from parakh.corpus.steps import ItemStep, Step, StepReport

__all__ = [
    "Detector",
    "Field",
    "ItemStep",
    "ParakhError",
    "Step",
    "StepReport",
    "Table",
    "Workspace",
    "agreement",
    "evaluate",
    "experiment",
    "hydrate",
    "load_detector",
    "step",
    "train",
]
