"""Bluesky's public AppView, without a login."""

import re

from parakh.crawler.apis.timeline import Api, Page, Timeline
from parakh.crawler.arrivals import Arrival
from parakh.crawler.outcomes import FetchError
from parakh.crawler.social.bluesky import SITE, read_post
from parakh.crawler.social.posts import Json

POST_ADDRESS = re.compile(rf"{re.escape(SITE)}/profile/([^/]+)/post/([^/?#]+)")
_PAGE_SIZE = 100  # the most that it gives


class BlueskyTimeline(Timeline):
    def __init__(self, api: Api, account: str) -> None:
        self._account = account.removeprefix("@")
        self._profiles: dict[str, Json] | None = None
        super().__init__(api, f"{_method(api, 'feed.getAuthorFeed')}?actor={self._account}")

    async def _page(self, cursor: str | None) -> Page:
        parameters = {"actor": self._account, "limit": _PAGE_SIZE, "cursor": cursor}
        reply = await self.api.get(_method(self.api, "feed.getAuthorFeed"), parameters)
        profiles = self._profiles = self._profiles or await _profile(self.api, self._account)
        return Page.of(reply["feed"], lambda entry: [read_post(entry, profiles)], reply.get("cursor"))


async def fetch_post(api: Api, account: str, key: str) -> Arrival:
    profiles = await _profile(api, account)
    uri = f"at://{next(iter(profiles))}/app.bsky.feed.post/{key}"
    posts = (await api.get(_method(api, "feed.getPosts"), {"uris": uri}))["posts"]
    if not posts:
        raise FetchError("unavailable", "the post has been deleted")
    return read_post(posts[0], profiles)


async def _profile(api: Api, account: str) -> dict[str, Json]:
    profile = await api.get(_method(api, "actor.getProfile"), {"actor": account})
    return {profile["did"]: profile}


def _method(api: Api, name: str) -> str:
    return f"{api.source.bluesky_api.rstrip('/')}/xrpc/app.bsky.{name}"
