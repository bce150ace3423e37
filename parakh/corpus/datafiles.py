"""TOML files read into validated models, with errors that name the file and the key."""

import tomllib
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from parakh.corpus.errors import ParakhError


class Strict(BaseModel):
    """A model in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


# Each page of `browse` opens the workspace several times.
_parsed = lru_cache(maxsize=8)(tomllib.loads)


def read_toml[Model: BaseModel](path: Path, model: type[Model]) -> Model:
    try:
        return validated(model, deepcopy(_parsed(path.read_text(encoding="utf-8-sig"))), str(path))
    except UnicodeDecodeError:
        raise ParakhError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ParakhError(f"{path} is not valid TOML: {error}") from None


def validated[Model: BaseModel](model: type[Model], values: object, origin: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise ParakhError(f"{origin}: {'; '.join(_explain(error))}") from None


def _explain(error: ValidationError) -> Iterator[str]:
    """One phrase for each fault, with the key as its file spells it."""
    for fault in error.errors():
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
        if fault["type"] == "extra_forbidden":
            yield f"unknown setting '{key}'"
        else:
            message = fault["msg"].removeprefix("Value error, ")
            yield f"'{key}': {message}" if key else message
