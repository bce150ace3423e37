"""news-please on a feed's pages, without their pictures: python news_please.py FEED OUT"""

import json
import re
import socket
import sys
from pathlib import Path
from typing import Any
from urllib.request import urlopen

look_up = socket.getaddrinfo


def only_loopback(host: str, *arguments: Any, **options: Any) -> Any:
    """Its libraries would fetch word lists and the public suffix list."""
    if host != "127.0.0.1":
        raise socket.gaierror(host)
    return look_up(host, *arguments, **options)


def main(feed: str, out: Path) -> None:
    socket.getaddrinfo = only_loopback
    from newsplease import NewsPlease

    links = re.findall("<link>(.*?)</link>", urlopen(feed).read().decode())
    articles = NewsPlease.from_urls(links, request_args={"timeout": 600}, fetch_images=False)
    rows = ({"url": url, "text": getattr(article, "maintext", None)} for url, article in articles.items())
    out.write_text("\n".join(map(json.dumps, rows)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
