"""Users' own code, named as `module:name`. Loading it runs it, so only the commands that need it may ask."""

import sys
from importlib import invalidate_caches
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import Field

from parakh.corpus.errors import ParakhError

CodeName = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]


def load_named(name: str, folder: Path) -> Any:
    """What `module:name` stands for. The module is an installed one, or a file in `folder`."""
    # Last, so that a user's file never takes the place of a library.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    invalidate_caches()
    try:
        return resolve_name(name)
    except Exception as error:
        raise ParakhError(f"{name} cannot be loaded from {folder}: {type(error).__name__}: {error}") from error
