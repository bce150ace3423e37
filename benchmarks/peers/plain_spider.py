"""A plain Scrapy spider that calls trafilatura: python plain_spider.py FEED OUT"""

import sys
from collections.abc import Iterator
from typing import Any

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess


class Plain(scrapy.Spider):
    name = "plain"
    start_urls = [sys.argv[1]]

    def parse(self, response: Any) -> Iterator[scrapy.Request]:
        links = scrapy.Selector(text=response.text, type="xml").xpath("//item/link/text()").getall()
        return (scrapy.Request(link, self.article) for link in links)

    def article(self, response: Any) -> Iterator[dict[str, str | None]]:
        found = trafilatura.extract(response.text, response.url, with_metadata=True, include_comments=False)
        yield {"url": response.url, "text": found}


settings = {"FEEDS": {sys.argv[2]: {"format": "jsonlines"}}, "LOG_LEVEL": "ERROR", "METAREFRESH_ENABLED": False}
process = CrawlerProcess(settings | {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False})
process.crawl(Plain)
process.start()
