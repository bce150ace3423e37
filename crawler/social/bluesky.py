"""A Bluesky post, alone or as an entry of a feed."""

from collections.abc import Mapping

from parakh.crawler.arrivals import Arrival
from parakh.crawler.social.posts import Json, post

SITE = "https://bsky.app"
_LOGGED_IN_ONLY = "!no-unauthenticated"


def poster(entry: Json) -> Json:
    """The account that reposted an entry, or else the one that wrote it."""
    account: Json = entry.get("reason", {}).get("by") or entry.get("post", entry)["author"]
    return account


def read_post(entry: Json, profiles: Mapping[str, Json]) -> Arrival:
    """`profiles` holds, by DID, the figures that a post's view of its author lacks."""
    view, account = entry.get("post", entry), poster(entry)
    account = {**account, **profiles.get(account["did"], {})}
    repost = entry["reason"] if "by" in entry.get("reason", {}) else None
    embed = view.get("embed") or {}
    media, quoted = embed.get("media", embed), embed.get("record", {})
    shared = view if repost else quoted.get("record", quoted)
    images = media.get("images") or media.get("items", [])  # a gallery has items
    pictures = [(image.get("fullsize") or image.get("thumbnail"), image.get("alt")) for image in images]
    labels = [label.get("val") for each in (view["author"], account) for label in each.get("labels", [])]
    reach = {} if repost else view
    verification = account.get("verification")
    return post(
        "bluesky",
        f"{view['uri']}#{account['did']}" if repost else view["uri"],
        view["record"]["text"],
        repost.get("indexedAt") if repost else view["record"].get("createdAt"),
        url=f"{SITE}/profile/{view['author']['handle']}/post/{view['uri'].rpartition('/')[2]}",
        author=account.get("displayName"),
        language=next(iter(view["record"].get("langs", [])), None),
        pictures=pictures or [(media.get("thumbnail") or media.get("external", {}).get("thumb"), media.get("alt"))],
        account_created=account.get("createdAt"),
        public=_LOGGED_IN_ONLY not in labels,
        account=account.get("handle"),
        followers=account.get("followersCount"),
        friends=account.get("followsCount"),
        posts=account.get("postsCount"),
        verified=verification.get("verifiedStatus") == "valid" if verification else None,
        shares=reach.get("repostCount"),
        likes=reach.get("likeCount"),
        replies=reach.get("replyCount"),
        shared_from=shared.get("author", {}).get("handle"),
        shared_post=shared.get("uri"),
    )
