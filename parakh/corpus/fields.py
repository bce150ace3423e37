"""The one declaration of a field. Export, a release's schema, scrubbing, rights and the docs all follow from it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

Privacy = Literal["text", "address", "identifier", "account", "byline", "annotator", "fixed"]
"""How a string is made safe to release. `fixed` is for codes, hashes and times that a step wrote itself."""
ShareLevel = Literal["none", "links", "statement", "text"]
"""From the least that a source can allow to the most."""


@dataclass(frozen=True)
class Field:
    """Something that is known of an item, and a column of `export` and of releases.

    Args:
        meaning: One sentence, for the dataset card and the column reference.
        type: `str`, `int`, `float`, `bool`, or a list of one of them. In an annotation, that gives the type.
        privacy: How its strings are made safe: `"text"` scrubs them, `"address"` and `"identifier"` keep only what is
            known to be safe, `"account"` gives a pseudonym, and `"fixed"` says that they cannot be personal. Strings
            with no treatment are exported, and never released.
        share: The least that a source must allow for a public release to hold it.
        from_text: Whether it describes the text, and so is left empty in a row that has another text.
        only: `"export"` keeps it out of releases, and `"release"` out of `export`.
    """

    meaning: str = ""
    type: Any = None
    _: KW_ONLY
    privacy: Privacy | None = None
    share: ShareLevel = "text"
    from_text: bool = False
    only: Literal["export", "release"] | None = None

    @property
    def element(self) -> Field | None:
        """What it is a list of, if it is one."""
        return replace(self, type=get_args(self.type)[0]) if get_origin(self.type) is list else None

    @property
    def members(self) -> Mapping[str, Field]:
        """The fields inside it, if it is a record."""
        return self.type if isinstance(self.type, Mapping) else fields_of(self.type) if is_typeddict(self.type) else {}

    @property
    def is_releasable(self) -> bool:
        if self.only == "export":
            return False
        if inner := self.element:
            return inner.is_releasable
        if self.members:
            return all(member.is_releasable for member in self.members.values())
        return self.type in (int, float, bool, bytes) or (self.type is str and self.privacy is not None)

    @property
    def empty(self) -> list[Any] | None:
        return [] if get_origin(self.type) is list else None


def allows(share: ShareLevel, needed: ShareLevel) -> bool:
    return get_args(ShareLevel).index(share) >= get_args(ShareLevel).index(needed)


@cache
def fields_of(record: type) -> dict[str, Field]:
    """The fields that a class declares, as `name: Annotated[type, Field(...)]`. A TypedDict's keys all count."""
    found = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        if get_origin(hint) is Annotated:
            found[name] = _typed(get_args(hint)[1], get_args(hint)[0])
        elif is_typeddict(record):
            found[name] = _typed(Field(), hint)
    return found


def _typed(field: Field, hint: Any) -> Field:
    if get_origin(hint) in (Union, UnionType):
        hint = next(one for one in get_args(hint) if one is not NoneType)
    if get_origin(hint) is Literal:
        return replace(field, type=str, privacy="fixed")
    return replace(field, type=field.type or hint)
