"""What the posts of every network have in common."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from parakh.corpus.dates import parse_time
from parakh.corpus.nested import PictureLink
from parakh.crawler.arrivals import Arrival, present

Json = dict[str, Any]

MISSHAPEN = (KeyError, TypeError, AttributeError, IndexError, ValueError)
"""What reading JSON of an unexpected shape raises."""
_NOT_COUNTS = {"account": str, "shared_from": str, "shared_post": str, "verified": bool}


def post(
    network: str,
    post_id: str,
    text: str,
    time: str | None,
    *,
    url: str | None = None,
    author: str | None = None,
    language: str | None = None,
    pictures: Iterable[tuple[str | None, str | None]] = (),
    account_created: str | None = None,
    public: bool = True,
    **social: object,
) -> Arrival:
    """`pictures` are addresses with their descriptions, and `social` the fields of `Social`."""
    if not all(isinstance(each, str) for each in (post_id, text, url or "", author or "")):
        raise TypeError("its id, text, address and author must be text")
    published = parse_time(time or "")
    social["account_age_days"] = age_in_days(parse_time(account_created or ""), published)
    social = {name: value for name, value in present(**social).items() if type(value) is _NOT_COUNTS.get(name, int)}
    links: list[PictureLink] = [{"url": str(link), "caption": caption or None} for link, caption in pictures if link]
    code = (language or "").partition("-")[0].lower()
    record = present(
        external_id=post_id,
        url=url,
        author=author,
        published_at=published,
        declared_language=code if len(code) == 2 else None,  # X has longer codes for "no language"
        picture_links=links,
        social=social,
        drop=None if public else "not_public",
    )
    stories = tuple(f"{network} {each}" for each in (post_id, social.get("shared_post")) if each)
    return Arrival({"kind": "post", "text": text, **record}, (network, post_id), stories=stories)


def age_in_days(created: str | None, posted: str | None) -> int | None:
    """An account's age when it posted, which does not depend on the day of the import."""
    if not (created and posted):
        return None
    days = (date.fromisoformat(posted[:10]) - date.fromisoformat(created[:10])).days
    return days if days >= 0 else None


def describe(error: Exception) -> str:
    return f"it has no {error}" if isinstance(error, KeyError) else f"it is not shaped as expected: {error}"
