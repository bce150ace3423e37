"""Addresses as the crawler compares them."""

from urllib.parse import urljoin, urlsplit

from parakh.corpus.addresses import is_tracking
from parakh.corpus.sources import web_address

_LONGEST = 4000


def origin(url: str) -> str:
    """Scheme, host and port: the unit that robots.txt and delays apply to."""
    parts = urlsplit(url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    default_port = parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme))
    return f"{parts.scheme}://{host}" if default_port else f"{parts.scheme}://{host}:{parts.port}"


def followable(link: str | None, base: str) -> str | None:
    """The absolute web address of a link, without its fragment or tracking; None if it is not one."""
    if not link or not link.strip() or len(link) > _LONGEST:
        return None
    try:
        parts = urlsplit(web_address(urljoin(base, link.strip())))
    except ValueError:
        return None
    query = "&".join(pair for pair in parts.query.split("&") if not is_tracking(pair.partition("=")[0]))
    return parts._replace(query=query, fragment="").geturl()
