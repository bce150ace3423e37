"""Users' own code, named as `module:name`. Loading it runs it, so only the commands that need it may ask."""

import sys
from importlib import invalidate_caches
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import Field

from parakh.corpus.errors import ParakhError

CodeName = Annotated[str, Field(pattern=r"^[\w.]+:[\w.]+$")]

_loaded: dict[str, tuple[Path, bytes]] = {}


def load_named(name: str, folder: Path) -> Any:
    """What `module:name` stands for. The module is an installed one, or a file in `folder`."""
    module = name.partition(":")[0]
    file = folder.joinpath(*module.split(".")).with_suffix(".py")
    origin = folder, file.read_bytes() if file.is_file() else b""
    # One process may open two workspaces that each have a steps.py, or one whose file has been edited.
    if (earlier := _loaded.get(module, origin)) != origin:
        sys.modules.pop(module, None)
        sys.path[:] = [entry for entry in sys.path if entry != str(earlier[0])]
    # Last, so that a user's file never takes the place of a library.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    invalidate_caches()
    # Cached bytecode is trusted by a file's size and second, which a quick edit may not change.
    sys.dont_write_bytecode, before = True, sys.dont_write_bytecode
    try:
        found = resolve_name(name)
    except Exception as error:
        raise ParakhError(f"{name} cannot be loaded from {folder}: {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = before
    if file.is_file():
        if Path(sys.modules[module].__file__ or "").resolve() != file.resolve():
            raise ParakhError(f"{file} has the name of another module, so it cannot be loaded. Rename it.")
        _loaded[module] = origin
    return found
