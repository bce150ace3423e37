"""Models by name, and the settings that a name, a preset and the user's wishes come to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from parakh.corpus.datafiles import Strict, read_toml, validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.models import model_name
from parakh.modeling.base.model import Model
from parakh.modeling.base.settings import NetworkSettings, Settings

Values = dict[str, Any]


class ModelSpec(Strict):
    model: str = ""
    """The class, as `module:Name`."""
    like: str | None = None
    """Another entry, whose settings this one only adds to."""
    about: str = ""
    settings: Values = {}
    presets: dict[str, Values] = {}
    ablations: dict[str, Values] = {}


class Registry(Strict):
    presets: dict[str, Values]
    models: dict[str, ModelSpec]


@dataclass(frozen=True)
class Recipe:
    name: str
    settings: Settings


@cache
def registry() -> Registry:
    return read_toml(Path(__file__).parent / "data" / "models.toml", Registry)


def model_spec(name: str) -> ModelSpec:
    if not (found := registry().models.get(name)):
        known = ", ".join(registry().models)
        raise ParakhError(f"There is no model '{name}'. Name one of {known}, or an encoder's folder or Hub name.")
    if not found.like:
        return found
    base = model_spec(found.like)
    return base.model_copy(update={"settings": base.settings | found.settings})


def model_class(name: str) -> type[Model]:
    try:
        found: type[Model] = resolve_name(model_spec(name).model)
    except ImportError as error:
        raise ParakhError(f'{name} needs {error.name}: run `pip install ".[train]"` in Parakh\'s folder.') from error
    return found


def recipe(name: str, preset: str | None = None, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """`name` is a model's, or a checkpoint for the plain encoder. With no preset, the machine decides."""
    overrides = dict(overrides or {})
    if _registered_name(name) != name:
        name, overrides = "encoder", {"encoder": name} | overrides
    found, schema = model_spec(name), model_class(name).schema
    preset = preset or ("gpu" if issubclass(schema, NetworkSettings) and _has_gpu() else "cpu")
    if preset not in (known := registry().presets | found.presets):
        raise ParakhError(f"{name} has no preset '{preset}'. It has {', '.join(known)}.")
    shared = {key: value for key, value in registry().presets.get(preset, {}).items() if key in schema.model_fields}
    values = found.settings | shared | found.presets.get(preset, {}) | overrides
    for key, value in values.items():
        # A run must find its checkpoints from any working directory.
        if key.endswith("encoder") and value and isinstance(value, str | Path):
            folder = Path(value).expanduser()
            values[key] = str(folder.resolve() if folder.is_dir() else value)
    return Recipe(name, validated(schema, values, f"The settings of {name}"))


def recipes(names: Sequence[str], preset: str | None, overrides: Mapping[str, Any]) -> dict[str, Recipe]:
    """Each model gets the wishes that it has a setting for. One that none of them has is an error."""
    if not names:
        raise ParakhError("Name at least one model.")
    keys = {name: model_class(_registered_name(name)).schema.model_fields.keys() for name in names}
    unknown = overrides.keys() - set().union(*keys.values())
    return {
        model_name(name): recipe(name, preset, {key: overrides[key] for key in overrides.keys() & (known | unknown)})
        for name, known in keys.items()
    }


def _registered_name(name: str) -> str:
    is_checkpoint = name not in registry().models and ("/" in name or Path(name).is_dir())
    return "encoder" if is_checkpoint else name


def _has_gpu() -> bool:
    from parakh.modeling.neural.device import has_gpu

    return has_gpu()
