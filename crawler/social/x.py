"""Posts as X's API gives them, in versions 1.1 and 2. A repost's own text is cut short, so it gets the original's."""

from functools import cached_property
from typing import Any

from parakh.crawler.arrivals import Arrival
from parakh.crawler.social.posts import Json, post


def read_v1(tweet: Json) -> Arrival:
    user = tweet["user"]
    shared = tweet.get("retweeted_status") or tweet.get("quoted_status") or {}
    shown = tweet.get("retweeted_status") or tweet
    shown = shown.get("extended_tweet") or shown
    media = (shown.get("extended_entities") or shown.get("entities") or {}).get("media", [])
    tweet_id = tweet.get("id_str") or str(tweet["id"])
    return post(
        "x",
        tweet_id,
        shown.get("full_text") or shown["text"],
        tweet.get("created_at"),
        url=_address(tweet_id, user.get("screen_name")),
        author=user.get("name"),
        language=tweet.get("lang"),
        pictures=((each.get("media_url_https") or each.get("media_url"), each.get("ext_alt_text")) for each in media),
        account_created=user.get("created_at"),
        public=not user.get("protected"),
        account=user.get("screen_name"),
        followers=user.get("followers_count"),
        friends=user.get("friends_count"),
        posts=user.get("statuses_count"),
        verified=user.get("verified"),
        shares=tweet.get("retweet_count"),
        likes=tweet.get("favorite_count"),
        replies=tweet.get("reply_count"),
        shared_from=shared.get("user", {}).get("screen_name"),
        shared_post=shared.get("id_str") or tweet.get("quoted_status_id_str"),
    )


class Includes:
    """What a reply of version 2 says about the accounts, pictures and other posts that its posts name."""

    def __init__(self, reply: Json) -> None:
        self.reply = reply

    def find(self, group: str, key: str | None) -> Json:
        return self._by_key.get((group, key), {})

    @cached_property
    def _by_key(self) -> dict[tuple[str, str | None], Json]:
        groups = self.reply.get("includes", {}).items()
        return {(name, each.get("media_key") or each.get("id")): each for name, group in groups for each in group}


def read_v2(tweet: Json, includes: Includes) -> Arrival:
    """twarc's flattened form, which has the included objects in place, is read too."""
    user = tweet.get("author") or includes.find("users", tweet.get("author_id"))
    references = {each["type"]: each for each in _named(tweet, "referenced_tweets") or []}
    shared = (repost := references.get("retweeted") or references.get("reposted")) or references.get("quoted") or {}
    shared = includes.find("tweets", shared.get("id")) or includes.find("posts", shared.get("id")) or shared
    shown = shared if repost and "text" in shared else tweet
    attached = shown.get("attachments", {})
    media = attached.get("media") or [includes.find("media", key) for key in attached.get("media_keys", [])]
    reach, standing = tweet.get("public_metrics", {}), user.get("public_metrics", {})
    return post(
        "x",
        str(tweet["id"]),
        (_named(shown, "note_tweet") or shown)["text"],
        tweet.get("created_at"),
        url=_address(tweet["id"], user.get("username")),
        author=user.get("name"),
        language=tweet.get("lang"),
        pictures=((each.get("url") or each.get("preview_image_url"), each.get("alt_text")) for each in media),
        account_created=user.get("created_at"),
        public=not user.get("protected"),
        account=user.get("username") or tweet.get("author_id"),
        followers=standing.get("followers_count"),
        friends=standing.get("following_count"),
        posts=_named(standing, "tweet_count"),
        verified=user.get("verified"),
        shares=_named(reach, "retweet_count"),
        likes=reach.get("like_count"),
        replies=reach.get("reply_count"),
        shared_from=(shared.get("author") or includes.find("users", shared.get("author_id"))).get("username")
        or shared.get("author_id"),
        shared_post=shared.get("id"),
    )


def _named(holder: Json, name: str) -> Any:
    """Version 2 has renamed its fields, with "post" for "tweet", and saved replies have either name."""
    return holder.get(name, holder.get(name.replace("tweet", "post")))


def _address(tweet_id: str, account: str | None) -> str:
    return f"https://x.com/{account or 'i'}/status/{tweet_id}"
