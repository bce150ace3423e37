"""What may be released of a web address or an imported id: only what is known to name no one and to open nothing."""

import re
from collections.abc import Collection
from urllib.parse import SplitResult, unquote, urlsplit

from parakh.corpus.addresses import anonymous_post
from parakh.corpus.text import ascii_digits, fold

# The parameters with which sites choose a page or the size of a picture. Any other may be a token or a person's id.
_SAFE_PARAMETER = re.compile(
    r"(?i)(?:[pvnwh]|nid|aid|page|width|height|lang|cat|category|option|view"
    r"|(?:(?:article|story|news|post|page|item|content|cat|video)[_-]?)?(?:id|no)|article|story|news|post)=[\w%-]{1,40}"
)
_NUMBER = re.compile(
    r"(?<![0-9])(?:(?:0|91|0091)?[6-9][0-9]{9}|(?!19|20)[2-9][0-9]{11}|[3-6][0-9]{14,15}|\+[0-9]{8,13}"
    r"|[6-9][0-9]{4}[ +_.-][0-9]{5}|(?!19|20)[2-9][0-9]{3}(?:[ +_.:-][0-9]{4}){2}"
    r"|[A-Z]{5}[0-9]{4}[A-Z](?![A-Za-z]))(?![0-9])"
)
_NAMES_SOMEONE = re.compile(
    r"(?i)@(?![0-9]x\.)|/~|/(?:u|users?)/[^/]|^/(?:profiles?|members?|accounts?)/[^/]|^/people/[^/]+/?$"
    r"|\b(?:token|secret|password|passwd|key|session|jsessionid)=|\beyJ[\w-]{10,}\."
)
# On these sites an address names an account, unless it has one of the forms that follow.
_SOCIAL_SITE = re.compile(
    r"(?:^|\.)(?:(?:twitter|x|facebook|fb|instagram|whatsapp|youtube|tiktok|linkedin|sharechat|snapchat|kooapp|threads"
    r"|weibo|reddit|pinterest|vk)\.com|(?:t|wa|m|telegram)\.me|threads\.net|bsky\.app)$"
)
_ANONYMOUS_PATH = re.compile(r"/?|/watch/?|/(?:shorts|embed|live|reel|post|video|share/\w)/[\w-]+/?|/r/\w+/comments/.*")
_PLAIN_ID = re.compile(r"[\w.:#/ -]{1,100}")
_SHORTEST_NAME = 3


def safe_address(url: str, accounts: Collection[str] = (), public: Collection[str] = ()) -> str | None:
    """The address with no password, no fragment and only known parameters. None if it would still name someone.

    `accounts` are the folded names that go with the address, and `public` those that may be named.
    """
    post = anonymous_post(re.sub(r"(?<=://)[^/?#]*@", "", url.strip(), count=1))
    try:
        parts = bare_address(post or url.strip())
    except ValueError:
        return None
    if post:
        return parts.geturl()
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    path = ascii_digits(unquote(unquote(parts.path)))
    segments = set(fold(f"{parts.hostname.partition('.')[0]}/{path}").split("/"))
    if _SOCIAL_SITE.search(parts.hostname):
        if not (_ANONYMOUS_PATH.fullmatch(path) or fold(path).split("/")[1] in public):
            return None
    elif _NAMES_SOMEONE.search(path) or not segments.isdisjoint(accounts):
        return None
    return None if _NUMBER.search(f"{parts.hostname}/{path}") else parts.geturl()


def bare_address(url: str) -> SplitResult:
    """Without its password, its fragment, and the parameters that are not known to be safe."""
    parts = urlsplit(url)
    kept = (
        pair
        for pair in parts.query.split("&")
        if _SAFE_PARAMETER.fullmatch(pair) and not re.search(f"@|{_NUMBER.pattern}", ascii_digits(unquote(pair)))
    )
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="&".join(kept), fragment="")


def is_safe_id(given: str, accounts: Collection[str]) -> bool:
    """Posts' long numbers are safe. One that has the shape of a phone, Aadhaar or card number is not."""
    folded = fold(given)
    is_named = any(name in folded for name in accounts if len(name) >= _SHORTEST_NAME)
    return bool(_PLAIN_ID.fullmatch(given)) and not (is_named or "//" in given or _NUMBER.search(ascii_digits(given)))
