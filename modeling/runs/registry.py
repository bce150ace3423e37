"""Models by name, and the settings that a name, a preset and the user's overrides come to."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from inspect import isclass, isfunction
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self, TypeGuard

import regex

from parakh.corpus.datafiles import Strict, read_toml, validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.models import model_name
from parakh.corpus.plugins import load_named
from parakh.corpus.torch_device import has_gpu
from parakh.modeling.base.model import Model
from parakh.modeling.base.settings import NetworkSettings, Settings
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.estimator import Estimator, pickled

Values = dict[str, Any]


class ModelSpec(Strict):
    model: str = ""
    """The class, as `module:Name`."""
    like: str | None = None
    """Another model, whose settings this one only adds to."""
    about: str = ""
    settings: Values = {}
    presets: dict[str, Values] = {}
    ablations: dict[str, Values] = {}


class Registry(Strict):
    presets: dict[str, Values]
    models: dict[str, ModelSpec]


@dataclass(frozen=True)
class Recipe:
    """All that it takes to build an untrained model."""

    name: str
    model_class: type[Model]
    settings: Settings
    estimator: bytes | None = None
    """A user's estimator as it was given, pickled, so that each run trains a copy of its own."""
    trust_code: bool = False

    def build(self, profile: Profile) -> Model:
        model = self.model_class.build(self.settings, profile)
        model.trust_code = self.trust_code
        if isinstance(model, Estimator) and self.estimator:
            model.estimator = pickle.loads(self.estimator)
        return model

    def changed(self, overrides: Mapping[str, Any]) -> Self:
        values = dict(self.settings) | dict(overrides)
        return replace(self, settings=validated(self.model_class.schema, values, f"The settings of {self.name}"))


@cache
def registry() -> Registry:
    return read_toml(Path(__file__).parent / "data" / "models.toml", Registry)


def is_own_code(name: str) -> bool:
    """Whether a model's name has the form `module:name`."""
    return bool(regex.fullmatch(r"[\w.]+:[\w.]+", name))


def model_spec(name: str) -> ModelSpec:
    if is_own_code(name):
        return ModelSpec(about="a detector of its author's own")
    if not (found := registry().models.get(name)):
        others = "an encoder's folder or Hub name, or your own as module:name"
        raise ParakhError(f"There is no model '{name}'. Name one of {', '.join(registry().models)}, {others}.")
    if not found.like:
        return found
    base = model_spec(found.like)
    return base.model_copy(update={"settings": base.settings | found.settings})


def model_class(name: str) -> type[Model]:
    """This imports a user's module if the name is one's."""
    if is_own_code(name):
        if not _is_model_class(own := load_named(name, Path.cwd())):
            raise ParakhError(f"{name} is no longer a subclass of Parakh's `Model`.")
        return own
    try:
        found: type[Model] = resolve_name(model_spec(name).model)
    except ImportError as error:
        raise ParakhError(f'{name} needs {error.name}: run `pip install ".[train]"` in Parakh\'s folder.') from error
    return found


def recipe(model: object, preset: str | None = None, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """`model` is a name, a checkpoint for the plain encoder, or a user's own. With no preset, the machine decides."""
    if isinstance(model, str | PathLike) and _is_checkpoint(str(model)):
        return recipe("encoder", preset, {"encoder": model, **(overrides or {})})
    name, kind, estimator = _resolved(model)
    spec, schema = model_spec(name), kind.schema
    preset = preset or ("gpu" if issubclass(schema, NetworkSettings) and has_gpu() else "cpu")
    if preset not in (known := registry().presets | spec.presets):
        raise ParakhError(f"{name} has no preset '{preset}'. It has {', '.join(known)}.")
    shared = {key: value for key, value in registry().presets.get(preset, {}).items() if key in schema.model_fields}
    values = _with_whole_paths(spec.settings | shared | spec.presets.get(preset, {}) | dict(overrides or {}))
    return Recipe(name, kind, validated(schema, values, f"The settings of {name}"), estimator)


def recipes(models: Sequence[object], preset: str | None, overrides: Mapping[str, Any]) -> dict[str, Recipe]:
    """By title. Each model gets the overrides that it has a setting for. One that none of them has is an error."""
    if not models:
        raise ParakhError("Name at least one model.")
    defaults = [recipe(model, preset) for model in models]
    unknown = overrides.keys() - {key for one in defaults for key in one.model_class.schema.model_fields}
    found: dict[str, Recipe] = {}
    for model, default in zip(models, defaults, strict=True):
        title = model_name(model) if isinstance(model, str) else default.name
        own = {key: overrides[key] for key in overrides.keys() & {*default.model_class.schema.model_fields, *unknown}}
        found[f"{title} {len(found) + 1}" if title in found else title] = default.changed(_with_whole_paths(own))
    return found


def _resolved(model: Any) -> tuple[str, type[Model], bytes | None]:
    """A model's name, its class, and the user's estimator if it is one."""
    if isinstance(model, str) and not is_own_code(model):
        return model, model_class(model), None
    if isinstance(model, str):
        name, model = model, load_named(model, Path.cwd())
    else:
        named = model if isclass(model) else type(model)
        name = f"{named.__module__}:{named.__name__}"
    if _is_model_class(model):
        return name, model, None
    return name, Estimator, pickled(model() if isclass(model) or isfunction(model) else model)


def _is_model_class(thing: object) -> TypeGuard[type[Model]]:
    return isclass(thing) and issubclass(thing, Model)


def _is_checkpoint(name: str) -> bool:
    return name not in registry().models and ("/" in name or Path(name).is_dir())


def _with_whole_paths(values: Values) -> Values:
    """A run must find its checkpoints from any working directory."""
    values = dict(values)
    for key, value in values.items():
        if key.endswith("encoder") and value and isinstance(value, str | Path):
            folder = Path(value).expanduser()
            values[key] = str(folder.resolve() if folder.is_dir() else value)
    return values
