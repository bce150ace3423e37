"""Turns a task's fields into what the server stores. Every field of every queue passes through here.

The only HTML is pictures, and links with captions of our own. No crawled text is ever part of it.
"""

from collections.abc import Mapping
from html import escape
from typing import Any

from parakh.annotation.blinding import Blinder
from parakh.annotation.tasks import Content, Fixed, Gallery, Link, Quoted, Task


def rendered(task: Task, addresses: Mapping[str, str], blinder: Blinder) -> dict[str, Any]:
    """`addresses` says where the server has each picture, by `sha256`."""

    def render(content: Content) -> object:
        match content:
            case str():
                return blinder.hide(content)
            case Quoted(text, made_from):
                return blinder.hide(text, sparingly=True, made_from=made_from)
            case Fixed(value):
                return value
            case Gallery(pictures):
                shown = (escape(addresses[picture["sha256"]]) for picture in pictures)
                return " ".join(f'<a href="{address}" target="_blank"><img src="{address}"></a>' for address in shown)
        return " · ".join(filter(None, (_anchor(link, blinder) for link in content)))

    return {name: render(content) for name, content in task.fields.items()}


def _anchor(link: Link, blinder: Blinder) -> str:
    if link.url and link.url.startswith(("https://", "http://")) and not blinder.gives_away(link.url):
        return f'<a href="{escape(link.url)}" target="_blank" rel="noreferrer">{escape(link.caption)}</a>'
    return _anchor(link.otherwise, blinder) if link.otherwise else ""
