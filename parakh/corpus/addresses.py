"""When two web addresses are one page, and the forms of posts' addresses that name no account."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

# Added by whoever passed a link on. They never choose the page.
_TRACKING = re.compile(
    r"utm_.*|at_(medium|campaign|custom.*|link_.*|ptr_.*|format|bbc_team)|ns_.*|mc_[ce]id|_ga|_gl|_hs.*|__twitter_.*"
    r"|(fb|g|d|y|tw|ms|tt)?clk?id|[gw]braid|igsh(id)?|mibextid|ref_(src|url)|[oi]cid|cmpid|ito|pfrom",
    re.IGNORECASE,
)
_SAME_SITE = re.compile(r"^(www|m|mobile|amp)\.(?=.*\.)")
_FACEBOOK = r"https?://(?:[\w-]+\.)?(?:facebook|fb)\.com"
# These sites serve a post by its number alone.
_POSTS = [
    (re.compile(pattern, re.IGNORECASE), anonymous)
    for pattern, anonymous in (
        (r"(https?://(?:\w+\.)?(?:twitter|x)\.com)/\w+(?:/web)?/status(?:es)?/([0-9]+)", r"\1/i/status/\2"),
        (
            r"(https?://[^/]+)/(?:@[^/]+|(?:users/[^/]+|web)/statuses)/([0-9]+)(?:/activity)?/?(?:[?#]|$)",
            r"\1/web/statuses/\2",
        ),
        (rf"({_FACEBOOK})/[^?#]*\?(?:[^#]*&)?(?:story_)?fbid=(pfbid\w+|[0-9]+)", r"\1/\2"),
        (rf"({_FACEBOOK})/[^?#]+/(?:posts|permalink|videos|photos)/(?:[^/?#]+/)?(pfbid\w+|[0-9]+)\b", r"\1/\2"),
        (r"(https?://(?:\w+\.)?instagram\.com)/(?:[\w.]+/)?(p|reel|tv)/([\w-]+)", r"\1/\2/\3/"),
        (r"(https?://(?:\w+\.)?reddit\.com)/(?:u|user)/[^/]+/comments/(\w+)", r"\1/comments/\2"),
    )
]


def is_tracking(parameter: str) -> bool:
    return bool(_TRACKING.fullmatch(parameter))


def anonymous_post(url: str) -> str | None:
    """A post's address without its account's name, if it is a post and its site has such a form."""
    return next((found.expand(anonymous) for pattern, anonymous in _POSTS if (found := pattern.match(url))), None)


def page_key(url: str) -> str | None:
    """What the addresses of one page have in common. None for what is no address."""
    try:
        parts = urlsplit(anonymous_post(url := url.strip()) or url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if not host:
        return None
    site = _SAME_SITE.sub("", host) + (f":{port}" if port not in (None, 80, 443) else "")
    query = sorted(f"{name}={value}" for name, value in parse_qsl(parts.query, True) if not is_tracking(name))
    # Some outlets escape their addresses twice.
    path = unquote(unquote(parts.path)).rstrip("/")
    return f"{'x.com' if site == 'twitter.com' else site}{path}?{'&'.join(query)}".lower().removesuffix("?")
