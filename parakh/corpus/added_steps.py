"""What a workspace remembers of the steps that were added to it, so that reading it never has to run their code."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import orjson

from parakh.corpus.columns import FIELDS
from parakh.corpus.database import Database
from parakh.corpus.fields import Field
from parakh.corpus.item import is_attribute

TYPES: dict[str, Any] = {
    **{one.__name__: one for one in (str, int, float, bool)},
    **{f"list[{one.__name__}]": list[one] for one in (str, int, float, bool)},  # type: ignore[valid-type]
}
"""The types that an added field may have, by name."""
_RESERVED = frozenset(("drop", "error", "details", "pending", *FIELDS))


@dataclass(frozen=True)
class Declaration:
    fields: dict[str, Field]
    tables: list[str]
    needs: list[str]
    named_as: str | None
    """What parakh.toml calls it. None if a program passed it in."""


class AddedSteps:
    def __init__(self, db: Database) -> None:
        self._db = db

    @cached_property
    def declarations(self) -> dict[str, Declaration]:
        stored = self._db.execute("SELECT name, declaration FROM added_steps ORDER BY name")
        return {name: _decoded(declaration) for name, declaration in stored}

    @property
    def fields(self) -> dict[str, Field]:
        return {name: field for one in self.declarations.values() for name, field in one.fields.items()}

    def is_free(self, field: str, step: str) -> bool:
        """Whether a step may give a field this name."""
        is_anothers = any(field in other.fields for name, other in self.declarations.items() if name != step)
        return field.isidentifier() and not (is_anothers or is_attribute(field) or field in _RESERVED)

    def declare(self, name: str, declaration: Declaration) -> None:
        if self.declarations.get(name) != declaration:
            self._db.execute("REPLACE INTO added_steps VALUES (?, ?)", name, _encoded(declaration))
            self.declarations[name] = declaration

    def forget(self, name: str) -> None:
        for table in self.declarations.pop(name).tables:
            self._db.drop_table(table)
        self._db.execute("DELETE FROM added_steps WHERE name = ?", name)


def _encoded(declaration: Declaration) -> bytes:
    names = {type_: name for name, type_ in TYPES.items()}
    fields = {name: replace(field, type=names[field.type]) for name, field in declaration.fields.items()}
    return orjson.dumps(asdict(replace(declaration, fields=fields)))


def _decoded(stored: bytes) -> Declaration:
    values = orjson.loads(stored)
    fields = {name: Field(**field | {"type": TYPES[field["type"]]}) for name, field in values["fields"].items()}
    return Declaration(**values | {"fields": fields})
