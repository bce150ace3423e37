"""Parakh builds multilingual, multimodal fake-news datasets. What this module names is the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# Each is imported when it is first used: every worker process imports this module, and needs none of them.
_MODULES = {
    "api.annotating": ("agreement",),
    "api.detector": ("Detector",),
    "api.modeling": ("evaluate", "experiment", "load_detector", "train"),
    "api.releasing": ("hydrate",),
    "api.workspace": ("Workspace",),
    "corpus.database": ("Table",),
    "corpus.errors": ("ParakhError",),
    "corpus.fields": ("Field",),
    "corpus.function_steps": ("step",),
    "corpus.steps": ("ItemStep", "Step", "StepReport"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"parakh.{module}"), name)
    raise AttributeError(f"module 'parakh' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
