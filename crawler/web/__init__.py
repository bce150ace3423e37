"""Fetching under the crawl policy, on Scrapy. Each rule is a downloader middleware, so redirects obey it too."""
