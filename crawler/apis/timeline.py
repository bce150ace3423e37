"""What the APIs have in common: JSON that comes a page at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import urlencode

import orjson

from parakh.corpus.sources import Source
from parakh.crawler.arrivals import Arrival
from parakh.crawler.outcomes import FetchError
from parakh.crawler.social.posts import MISSHAPEN, Json, describe
from parakh.crawler.web.client import Web


@dataclass
class Api:
    web: Web
    source: Source
    max_megabytes: float

    async def get(self, address: str, parameters: Json, secret: dict[str, str] | None = None) -> Any:
        query = urlencode({name: value for name, value in parameters.items() if value is not None}, doseq=True)
        url = f"{address}?{query}" if query else address
        reply = await self.web.get(url, self.source.delay, self.max_megabytes, secret)
        try:
            return orjson.loads(reply.body)
        except orjson.JSONDecodeError:
            raise FetchError("unreadable", "the reply is not JSON") from None


@dataclass
class Page:
    cursor: str | None
    """What asks for the next page, if there is one."""
    arrivals: list[Arrival] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, records: Iterable[Json], read: Callable[[Json], Iterable[Arrival]], cursor: str | None) -> Page:
        """A record that cannot be read fails alone."""
        page = cls(str(cursor) if cursor else None)
        for record in records:
            try:
                page.arrivals += read(record)
            except MISSHAPEN as error:
                page.faults.append(describe(error))
        return page


class Timeline(ABC):
    """One account, tag or search."""

    newest_first: ClassVar[bool] = True

    def __init__(self, api: Api, name: str) -> None:
        self.api = api
        self.name = name
        """An address that stands for it in the store and in reports."""

    async def page(self, cursor: str | None) -> Page:
        try:
            return await self._page(cursor)
        except MISSHAPEN as error:
            raise FetchError("unreadable", f"the reply was not understood: {describe(error)}") from None

    @abstractmethod
    async def _page(self, cursor: str | None) -> Page: ...
