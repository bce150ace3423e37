"""Sources that are APIs: Mastodon, Bluesky and Google's fact-check search, under the same policy as a crawl."""
