"""The Google Fact Check Tools API. The key travels in a header, so no address, report or record can hold it."""

import os
from datetime import UTC, datetime
from urllib.parse import urlencode

from parakh.crawler.apis.timeline import Api, Page, Timeline
from parakh.crawler.claims import read_google_claim
from parakh.crawler.outcomes import FetchError

KEY_VARIABLE = "GOOGLE_FACTCHECK_API_KEY"
_PAGE_SIZE = 100
# Our own words: Google's can quote the key.
_REFUSALS: dict[int | None, str] = {
    400: f"Google refused the request (HTTP 400); check the key in {KEY_VARIABLE}",
    403: f"Google refused the key in {KEY_VARIABLE} (HTTP 403); is the API enabled for it, and is quota left?",
    429: "the API's quota is used up (HTTP 429); the next crawl goes on from here",
}


class GoogleSearch(Timeline):
    newest_first = False

    def __init__(self, api: Api, search: dict[str, str]) -> None:
        self._search = search
        self._endpoint = f"{api.source.google_api.rstrip('/')}/v1alpha1/claims:search"
        super().__init__(api, f"{self._endpoint}?{urlencode(search)}")

    async def _page(self, cursor: str | None) -> Page:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise FetchError("postponed", f"set {KEY_VARIABLE} to a key for the Google Fact Check Tools API")
        since = self.api.source.since
        # A token holds only with the parameters that gave it, so a walk that goes on days later keeps its age.
        age, _, token = (cursor or "").partition(":")
        if since and not cursor:
            age = str(max(1, (datetime.now(UTC).date() - since).days + 1))
        parameters = {**self._search, "maxAgeDays": age or None, "pageSize": _PAGE_SIZE, "pageToken": token or None}
        try:
            reply = await self.api.get(self._endpoint, parameters, {"X-Goog-Api-Key": key})
        except FetchError as error:
            raise FetchError(error.outcome, _REFUSALS.get(error.status, error.detail), error.status) from None
        # With nothing to report, the reply is {}.
        onward = reply.get("nextPageToken")
        return Page.of(reply.get("claims", []), read_google_claim, onward and f"{age}:{onward}")
