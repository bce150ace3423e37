"""Mastodon's public API, without a login."""

import re
from urllib.parse import unquote, urlsplit

from parakh.crawler.apis.timeline import Api, Page, Timeline
from parakh.crawler.arrivals import Arrival
from parakh.crawler.outcomes import FetchError
from parakh.crawler.social.mastodon import read_status
from parakh.crawler.web.addresses import origin

STATUS_PATH = re.compile(r"/(?:@[^/]+|(?:users/[^/]+|web)/statuses)/(\d+)/?")
_PAGE_SIZE = 40  # the most that a server gives


class MastodonTimeline(Timeline):
    _endpoint: str | None = None

    async def _page(self, cursor: str | None) -> Page:
        try:
            self._endpoint = self._endpoint or await self._find_endpoint()
            statuses = await self.api.get(self._endpoint, {"limit": _PAGE_SIZE, "max_id": cursor})
        except FetchError as error:
            if error.status in (401, 422):
                raise FetchError("unavailable", "the server shows this only after a login") from None
            raise
        # A short page is not the last: servers filter after they have counted.
        return Page.of(statuses, lambda status: [read_status(status)], statuses[-1]["id"] if statuses else None)

    async def _find_endpoint(self) -> str:
        root, path = f"{origin(self.name)}/api/v1", urlsplit(self.name).path.strip("/")
        if path.startswith("tags/"):
            return f"{root}/timelines/tag/{path.removeprefix('tags/')}"
        account = await self.api.get(f"{root}/accounts/lookup", {"acct": unquote(path.removeprefix("@"))})
        return f"{root}/accounts/{account['id']}/statuses"


async def fetch_status(api: Api, url: str, number: str) -> Arrival:
    return read_status(await api.get(f"{origin(url)}/api/v1/statuses/{number}", {}))
