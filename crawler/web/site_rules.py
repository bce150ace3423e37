"""What a site allows: robots.txt as RFC 9309 reads it, and its site-wide opt-outs."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

from protego import Protego
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from scrapy import Request

from parakh.crawler.outcomes import FetchError
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import origin
from parakh.crawler.web.pacing import Pacer
from parakh.crawler.web.training_rules import TrainingRules

PRODUCT_TOKEN = "Parakh"
_FRESH_SECONDS = 24 * 3600


class _Reservation(BaseModel):
    """One rule of /.well-known/tdmrep.json."""

    location: str
    reserved: bool = Field(alias="tdm-reservation")

    def covers(self, path: str) -> bool:
        pattern = re.sub(r"[\[?]", r"[\g<0>]", unquote(self.location))
        return fnmatchcase(unquote(path), pattern[:-1] if pattern.endswith("$") else f"{pattern}*")


@dataclass
class SiteRules:
    robots: Protego = field(default_factory=lambda: Protego.parse(""))
    training: TrainingRules = field(default_factory=lambda: TrainingRules("", PRODUCT_TOKEN))
    refusal: FetchError | None = None
    """What keeps the crawler off the whole site."""
    reservations: list[_Reservation] = field(default_factory=list)
    read_at: float = field(default_factory=time.time)

    @property
    def crawl_delay(self) -> float:
        return self.robots.crawl_delay(PRODUCT_TOKEN) or 0

    def allows(self, url: str) -> bool:
        return self.robots.can_fetch(url, PRODUCT_TOKEN)

    def check(self, url: str, is_listing: bool) -> None:
        if self.refusal:
            raise FetchError(self.refusal.outcome, self.refusal.detail)
        if not self.allows(url):
            raise FetchError("forbidden", "robots.txt forbids it")
        if not is_listing and (name := self.training.refusing(url)):
            raise _no_training(name)
        path = urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"
        # TDMRep takes the first rule that matches, where robots.txt takes the longest.
        if next((rule.reserved for rule in self.reservations if rule.covers(path)), False):
            raise FetchError("opted_out", "tdmrep.json reserves text and data mining rights")


class RuleKeeper:
    """Reads each site's rules once, and holds every request to them."""

    def __init__(self, pacer: Pacer, fetch: Callable[[str, dict[str, object]], Awaitable[RawPage]]) -> None:
        self._pacer = pacer
        self._fetch = fetch
        self._sites: dict[str, asyncio.Task[SiteRules]] = {}

    async def process_request(self, request: Request) -> None:
        if not request.meta.get("reads_rules"):
            (await self.rules(request.url, request.meta["source_delay"])).check(
                request.url, "is_listing" in request.meta
            )

    async def rules(self, url: str, delay: float) -> SiteRules:
        site = origin(url)
        reading = self._sites.get(site)
        if not reading or (reading.done() and time.time() - reading.result().read_at > _FRESH_SECONDS):
            reading = self._sites[site] = asyncio.create_task(self._read(site, delay))
        return await reading

    async def _read(self, site: str, delay: float) -> SiteRules:
        meta: dict[str, object] = {"reads_rules": True, "source_delay": delay}
        rules = SiteRules()
        try:
            text = (await self._fetch(f"{site}/robots.txt", meta)).body.decode("utf-8-sig", "replace")
        except FetchError as error:
            if error.outcome != "unavailable":
                return SiteRules(refusal=FetchError("postponed", f"robots.txt could not be read: {error.detail}"))
        else:
            rules.robots, rules.training = Protego.parse(text), TrainingRules(text, PRODUCT_TOKEN)
            if name := rules.training.refusing_all(site):
                return SiteRules(refusal=_no_training(name))
        self._pacer.hosts[site].slow_to(rules.crawl_delay)
        declaration = f"{site}/.well-known/tdmrep.json"
        try:
            rules.check(declaration, is_listing=True)
            body = (await self._fetch(declaration, {**meta, "dont_retry": True})).body
            rules.reservations = TypeAdapter(list[_Reservation]).validate_json(body.decode("utf-8-sig", "replace"))
        except FetchError, ValidationError:
            # Most sites have no such file, and many answer for it with a page.
            pass
        return rules


def _no_training(field_name: str) -> FetchError:
    return FetchError("opted_out", f"{field_name.title()} in robots.txt does not allow training")
