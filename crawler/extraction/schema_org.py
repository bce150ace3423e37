"""The schema.org objects on a page, from JSON-LD and microdata, as plain dictionaries."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import json_repair
import orjson

from parakh.crawler.markup import Element, is_small, plain_text, select, text_of

Node = dict[str, Any]

_REPAIR_BUDGET = 50_000  # characters on one page; repair is slow
_WORTH_REPAIRING = re.compile("ClaimReview|Article|Posting")
_MOST_ELEMENTS_IN_VALUE = 20
_VALUE_ATTRIBUTES = ("content", "datetime", "href", "src")


def read_nodes(root: Element) -> list[Node]:
    """Every object, however deeply it is wrapped, with references by @id replaced by what they name."""
    nodes = list(_flatten([*_json_ld(root), *_microdata(root)]))
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and len(node) > 1}

    def resolve(value: Any) -> Any:
        is_reference = (
            isinstance(value, dict) and isinstance(value.get("@id"), str) and value.keys() <= {"@id", "@type"}
        )
        return by_id.get(value["@id"], value) if is_reference else value

    for node in nodes:
        for key, value in node.items():
            node[key] = [resolve(each) for each in value] if isinstance(value, list) else resolve(value)
    return nodes


def types_of(node: Node) -> set[str]:
    """Its types in lower case, without "https://schema.org/" or "schema:"."""
    names = (name for name in as_list(node.get("@type")) if isinstance(name, str))
    return {name.strip("/ ").replace(":", "/").rpartition("/")[2].lower() for name in names}


def as_list(value: Any) -> list[Any]:
    """Any property may hold nothing, one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def objects(value: Any) -> list[Node]:
    return [each for each in as_list(value) if isinstance(each, dict)]


def strings(value: Any, key: str = "@value") -> list[str]:
    """A property's strings: those given directly, and those under `key` in its objects."""
    inner = (as_list(each.get(key)) if isinstance(each, dict) else [each] for each in as_list(value))
    return [each for values in inner for each in values if isinstance(each, str)]


def first_text(value: Any, key: str = "@value") -> str | None:
    return next(filter(None, map(plain_text, strings(value, key))), None)


def _json_ld(root: Element) -> Iterator[Any]:
    budget = _REPAIR_BUDGET
    for script in root.iter("script"):
        if "ld+json" not in script.get("type", "").lower() or not script.text:
            continue
        try:
            yield orjson.loads(script.text)
        except orjson.JSONDecodeError:
            if len(script.text) <= budget and _WORTH_REPAIRING.search(script.text):
                budget -= len(script.text)
                yield _repair(script.text)


def _repair(text: str) -> Any:
    try:
        return json_repair.loads(text)
    except ValueError, RecursionError:
        return None


def _microdata(root: Element) -> list[Node]:
    found: list[Node] = []
    scopes: dict[Element, Node | None] = {}
    for element in select(root, "(//@itemprop | //@itemtype)/.."):
        owner = _scope_above(element, scopes)
        names = element.get("itemprop", "").split()
        kinds = element.get("itemtype", "").split()
        item: Node | None = {"@type": kinds} if kinds or element.get("itemscope") is not None else None
        scopes[element] = item or owner
        if owner is not None and names:
            value = item or _value_of(element)
            for name in names:
                owner.setdefault(name, []).append(value)
        elif item:
            found.append(item)
    return found


def _scope_above(element: Element, scopes: dict[Element, Node | None]) -> Node | None:
    """The item that an element lies in. The way up is remembered, so no ancestor is climbed twice."""
    climbed = list(takewhile(lambda ancestor: ancestor not in scopes, element.iterancestors()))
    known = (climbed[-1] if climbed else element).getparent()
    scope = None if known is None else scopes[known]
    scopes.update(dict.fromkeys(climbed, scope))
    return scope


def _value_of(element: Element) -> Any:
    if element.tag == "a" and not {"url", "sameAs", "appearance"} & set(element.get("itemprop", "").split()):
        return _short_text(element)
    return next(filter(None, map(element.get, _VALUE_ATTRIBUTES)), None) or _short_text(element)


def _short_text(element: Element) -> str | None:
    """None for a property that wraps a whole article: reading those at every level would take quadratic time."""
    return text_of(element) if is_small(element, _MOST_ELEMENTS_IN_VALUE) else None


def _flatten(value: Any) -> Iterator[Node]:
    pending = [value]
    seen = set()  # one microdata item may be the value of several properties
    while pending:
        value = pending.pop()
        if isinstance(value, dict) and id(value) not in seen:
            seen.add(id(value))
            yield value
            pending.extend(reversed(value.values()))
        elif isinstance(value, list):
            pending.extend(reversed(value))
