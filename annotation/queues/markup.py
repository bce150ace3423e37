"""The only HTML in a task: pictures, and links with captions of our own. No crawled text is ever part of it."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

from parakh.corpus.item import Picture


def gallery(pictures: Sequence[Picture], addresses: Mapping[str, str]) -> str:
    shown = (escape(addresses[picture["sha256"]]) for picture in pictures)
    return " ".join(f'<a href="{address}" target="_blank"><img src="{address}"></a>' for address in shown)


def links(captioned: Iterable[tuple[str, str | None]]) -> str:
    return " · ".join(
        f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(caption)}</a>'
        for caption, url in captioned
        if url and url.startswith(("https://", "http://"))
    )
