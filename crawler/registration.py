"""Adds a site to sources.toml, leaving the curator's own lines as they are."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import tomli_w

from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SOURCES_FILE, Corpus
from parakh.corpus.sources import DEFAULT_DELAY, Source, web_address
from parakh.crawler.social import bluesky
from parakh.crawler.survey import find_entry_points


def register(corpus: Corpus, url: str, name: str | None, kind: str, languages: Sequence[str], trusted: bool) -> Source:
    try:
        url = web_address(url if "://" in url else f"https://{url}")
    except ValueError as error:
        raise ParakhError(f"{error}.") from None
    name = name or (urlsplit(url).hostname or "").removeprefix("www.").replace(":", "-").strip("-")
    keys = {"name": name, "kind": kind, "languages": list(languages), "trusted": trusted}
    validated(Source, keys, "The source")
    if corpus.source(name):
        raise ParakhError(f"{SOURCES_FILE} already has a source named '{name}'. Give another with --name.")
    keys |= _account(url) if kind == "social" else find_entry_points(corpus, url, DEFAULT_DELAY)
    source = validated(Source, keys, "The source")
    with (corpus.root / SOURCES_FILE).open("a", encoding="utf-8") as file:
        file.write(f"\n[[source]]\n{tomli_w.dumps(keys)}")
    return source


def _account(url: str) -> dict[str, list[str]]:
    on_bluesky = url.startswith(f"{bluesky.SITE}/profile/")
    return {"bluesky": [urlsplit(url).path.split("/")[2]]} if on_bluesky else {"mastodon": [url]}
