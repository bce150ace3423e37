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
from parakh.modeling.model import Model
from parakh.modeling.settings import NetworkSettings, Settings

Values = dict[str, Any]


class Entry(Strict):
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
    models: dict[str, Entry]


@dataclass(frozen=True)
class Recipe:
    name: str
    settings: Settings


@cache
def registry() -> Registry:
    return read_toml(Path(__file__).parent / "data" / "models.toml", Registry)


def entry(name: str) -> Entry:
    if not (found := registry().models.get(name)):
        known = ", ".join(registry().models)
        raise ParakhError(f"There is no model '{name}'. Name one of {known}, or an encoder's folder or Hub name.")
    if not found.like:
        return found
    base = entry(found.like)
    return base.model_copy(update={"settings": base.settings | found.settings})


def model_class(name: str) -> type[Model]:
    try:
        found: type[Model] = resolve_name(entry(name).model)
    except ImportError as error:
        raise ParakhError(f'{name} needs {error.name}: run `pip install ".[train]"` in Parakh\'s folder.') from error
    return found


def recipe(name: str, preset: str | None = None, wishes: Mapping[str, Any] | None = None) -> Recipe:
    """`name` is a model's, or a checkpoint for the plain encoder. With no preset, the machine decides."""
    wishes = dict(wishes or {})
    if _entry_name(name) != name:
        name, wishes = "encoder", {"encoder": name} | wishes
    found, schema = entry(name), model_class(name).schema
    preset = preset or ("gpu" if issubclass(schema, NetworkSettings) and _has_gpu() else "cpu")
    if preset not in (known := registry().presets | found.presets):
        raise ParakhError(f"{name} has no preset '{preset}'. It has {', '.join(known)}.")
    shared = {key: value for key, value in registry().presets.get(preset, {}).items() if key in schema.model_fields}
    values = found.settings | shared | found.presets.get(preset, {}) | wishes
    for key, value in values.items():
        # A run must find its checkpoints from any working directory.
        if key.endswith("encoder") and value and isinstance(value, str | Path):
            folder = Path(value).expanduser()
            values[key] = str(folder.resolve() if folder.is_dir() else value)
    return Recipe(name, validated(schema, values, f"The settings of {name}"))


def recipes(names: Sequence[str], preset: str | None, wishes: Mapping[str, Any]) -> dict[str, Recipe]:
    """Each model gets the wishes that it has a setting for. One that none of them has is an error."""
    if not names:
        raise ParakhError("Name at least one model.")
    keys = {name: model_class(_entry_name(name)).schema.model_fields.keys() for name in names}
    unknown = wishes.keys() - set().union(*keys.values())
    return {
        model_name(name): recipe(name, preset, {key: wishes[key] for key in wishes.keys() & (known | unknown)})
        for name, known in keys.items()
    }


def _entry_name(name: str) -> str:
    is_checkpoint = name not in registry().models and ("/" in name or Path(name).is_dir())
    return "encoder" if is_checkpoint else name


def _has_gpu() -> bool:
    import torch

    return torch.cuda.is_available()
