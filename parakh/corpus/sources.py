"""What sources.toml may hold."""

import re
from collections import Counter
from datetime import date
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.settings.values import LanguageCode, Name

DEFAULT_DELAY = 1.0


def web_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"'{url}' is not an http:// or https:// address")
    return url.strip()


Address = Annotated[str, AfterValidator(web_address)]


def _mastodon_address(url: str) -> str:
    if not re.fullmatch(r"/(@[^/]+|tags/[^/]+)/?", urlsplit(url).path):
        raise ValueError(f"'{url}' is neither an account, as in https://HOST/@NAME, nor a tag: https://HOST/tags/TAG")
    return url


class Source(Strict):
    name: Name
    kind: Literal["news", "factcheck", "social"] = "news"
    enabled: bool = True
    languages: list[LanguageCode] = []
    feeds: list[Address] = []
    sitemaps: list[Address] = []
    wordpress: list[Address] = []
    listings: list[Address] = []
    link_pattern: re.Pattern[str] | None = None
    mastodon: list[Annotated[Address, AfterValidator(_mastodon_address)]] = []
    bluesky: list[Annotated[str, Field(pattern=r"^@?[\w.:-]+$")]] = []
    """Accounts, by handle or DID."""
    bluesky_api: Address = "https://public.api.bsky.app"
    google_queries: list[str] = []
    google_publishers: list[str] = []
    """Fact-checkers' domains, to look up in the Google Fact Check Tools API."""
    google_api: Address = "https://factchecktools.googleapis.com"
    sites: list[Address] = []
    """Further sites from which claims' appearances may be fetched."""
    since: date | None = None
    until: date | None = None
    limit: int | None = Field(None, ge=1)
    """The most pages, posts or claims to fetch in one crawl."""
    trusted: bool = False
    licence: str | None = None
    share: Literal["text", "statement", "links", "none"] | None = None
    delay: float = Field(DEFAULT_DELAY, ge=0)

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.listings and not self.link_pattern:
            raise ValueError("listings need a link_pattern that picks out the articles")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until")
        return self

    @property
    def addresses(self) -> list[str]:
        listed = [*self.feeds, *self.sitemaps, *self.wordpress, *self.listings, *self.mastodon, *self.sites]
        apis = {self.bluesky_api: self.bluesky, self.google_api: self.google_queries or self.google_publishers}
        return [*listed, *(address for address, used in apis.items() if used)]

    def starts_after(self, time: str | None) -> bool:
        return bool(time and self.since and time[:10] < str(self.since))

    def covers(self, time: str | None) -> bool:
        """Whether an ISO time is within `since` and `until`. An unknown time is."""
        return not (self.starts_after(time) or (time and self.until and time[:10] > str(self.until)))


class Registry(Strict):
    source: list[Source] = []

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        for name, count in Counter(source.name for source in self.source).items():
            if count > 1:
                raise ValueError(f"{count} sources are named '{name}'")
        return self
