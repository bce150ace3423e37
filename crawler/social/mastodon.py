"""A Mastodon status. Its `uri` is its id, since `id` differs from one server to the next."""

import re

from lxml import etree

from parakh.crawler.arrivals import Arrival
from parakh.crawler.markup import blank, has_word, parse_html, select
from parakh.crawler.social.posts import Json, post

_LINE_END = re.compile(r"<br\s*/?>|</p>")


def read_status(status: Json) -> Arrival:
    account = status["account"]
    shown = status.get("reblog") or status
    shared = status.get("reblog") or (status.get("quote") or {}).get("quoted_status") or {}
    content = parse_html(_LINE_END.sub("\n", shown["content"]))
    # The server adds "RE: address" for apps that cannot show a quote.
    for added in select(content, f"//*[{has_word('class', 'quote-inline')}]"):
        blank(added, "span")
    text = etree.tostring(content, method="text", encoding="unicode").strip()
    return post(
        "mastodon",
        status["uri"],
        f"{shown.get('spoiler_text') or ''}\n{text}".strip(),
        status.get("created_at"),
        url=status.get("url") or shown.get("url"),
        author=account.get("display_name"),
        language=shown.get("language"),
        pictures=(
            (each.get("url" if each["type"] == "image" else "preview_url"), each.get("description"))
            for each in shown.get("media_attachments", [])
        ),
        account_created=account.get("created_at"),
        public=status.get("visibility") not in ("private", "direct"),
        account=account.get("acct"),
        followers=account.get("followers_count"),
        friends=account.get("following_count"),
        posts=account.get("statuses_count"),
        shares=status.get("reblogs_count"),
        likes=status.get("favourites_count"),
        replies=status.get("replies_count"),
        shared_from=shared.get("account", {}).get("acct"),
        shared_post=shared.get("uri"),
    )
