"""Fetches given pages and posts, under the same policy as a crawl."""

from collections.abc import Mapping, Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.runner import Progress
from parakh.crawler.apis.timeline import Api
from parakh.crawler.appearances import post_at
from parakh.crawler.arrivals import admit
from parakh.crawler.frontier import Frontier, ListedPage
from parakh.crawler.outcomes import FetchError
from parakh.crawler.pages import crawl_pages
from parakh.crawler.web.client import Web, browse, side_by_side


def refetch(corpus: Corpus, addresses: Mapping[str, Sequence[str]], progress: Progress) -> None:
    """`addresses` is by source, and those of a social source are posts. Each item's id is `item_id(source, url)`."""
    for name, urls in addresses.items():
        Frontier(corpus.db, name, "page").queue(list(map(ListedPage, urls)))
    sources = [corpus.sources[name] for name in addresses]
    crawl_pages(corpus, [source for source in sources if source.kind != "social"], progress)

    async def fetch_posts(api: Api) -> None:
        frontier = Frontier(corpus.db, api.source.name, "page")
        for done, entry in enumerate(due := frontier.due()):
            progress(api.source.name, done, len(due))
            try:
                admit(corpus, api.source.name, {item_id(api.source.name, entry.url): await post_at(api, entry.url)})
                frontier.succeed(entry.url)
            except FetchError as error:
                frontier.fail(entry.url, error)

    async def fetch_from_all(web: Web) -> None:
        await side_by_side(fetch_posts(Api(web, source, corpus.settings.crawl.max_page_mb)) for source in social)

    if social := [source for source in sources if source.kind == "social"]:
        browse(corpus, fetch_from_all)
