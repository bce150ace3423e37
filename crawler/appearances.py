"""The posts in which claims appeared, fetched where their site is a registered source."""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urlsplit

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, item_id
from parakh.corpus.links import Link
from parakh.corpus.runner import Progress
from parakh.corpus.sources import Source
from parakh.crawler.apis import bluesky, mastodon
from parakh.crawler.apis.timeline import Api
from parakh.crawler.arrivals import Arrival, admit
from parakh.crawler.frontier import Frontier
from parakh.crawler.outcomes import FetchError
from parakh.crawler.pages import fetch_page
from parakh.crawler.report import SourceReport
from parakh.crawler.social.bluesky import SITE as BLUESKY
from parakh.crawler.social.posts import MISSHAPEN, describe
from parakh.crawler.web.addresses import followable, origin
from parakh.crawler.web.client import Web, browse, side_by_side

Claims = dict[str, list[Item]]
"""The claims that name each address."""


def crawl_appearances(
    corpus: Corpus, sources: Sequence[Source], progress: Progress, reports: dict[str, SourceReport]
) -> int:
    """Fetch the appearances that are due, link each to its claims, and give the number that were tried."""
    named = _named(corpus, sources)
    due = {name: [url for url in claims if _is_due(corpus, name, url)] for name, claims in named.items()}
    done, total = 0, sum(map(len, due.values()))

    async def fetch_all(api: Api) -> None:
        nonlocal done
        name = api.source.name
        for url in due[name]:
            await _fetch(corpus, api, url, named[name][url][0], reports[name])
            progress("appearances", done := done + 1, total)

    async def fetch_from_all(web: Web) -> None:
        limit = corpus.settings.crawl.max_page_mb
        await side_by_side(fetch_all(Api(web, corpus.sources[name], limit)) for name in due)

    if total:
        browse(corpus, fetch_from_all)
    for name, claims in named.items():
        _link(corpus, name, claims)
    return total


def _named(corpus: Corpus, sources: Sequence[Source]) -> dict[str, Claims]:
    # Of two sources on one site, a social one takes its posts.
    owners = {
        _site(address): source.name
        for source in sorted(sources, key=lambda source: source.kind == "social")
        for address in (*source.addresses, *([BLUESKY] if source.bluesky else []))
        # A fact-checker's own pages, which markup often lists by mistake, are evidence and never examples.
        if source.kind != "factcheck" or address in source.sites
    }
    named: dict[str, Claims] = defaultdict(lambda: defaultdict(list))
    for claim in corpus.store.items(corpus.store.select("kind = 'claim'") if owners else [], ("record", "override")):
        for url in () if claim.reason else (followable(link, "") for link in claim.appearances):
            if url and (owner := owners.get(_site(url))):
                named[owner][url].append(claim)
    return named


def _site(url: str) -> str:
    return origin(url).partition("://")[2].removeprefix("www.")


def _post_id(source: str, url: str) -> str:
    return item_id(source, "appearance", url)


def _is_due(corpus: Corpus, source: str, url: str) -> bool:
    visit = Frontier(corpus.db, source, "appearance").visit(url)
    return not visit or visit.due


async def _fetch(corpus: Corpus, api: Api, url: str, claim: Item, report: SourceReport) -> None:
    name = api.source.name
    frontier = Frontier(corpus.db, name, "appearance")
    try:
        arrival = await post_at(api, url)
    except FetchError as error:
        frontier.fail(url, error)
        report.not_fetched[error.outcome] += 1
        return
    arrival.record["appearance_of"] = claim.id
    with corpus.db.transaction():
        report.new += admit(corpus, name, {_post_id(name, url): arrival}).added
        frontier.succeed(url)


async def post_at(api: Api, url: str) -> Arrival:
    """The post, or a FetchError that says why there is none."""
    try:
        return await _read_post(api, url)
    except MISSHAPEN as fault:
        raise FetchError("unreadable", describe(fault)) from None


async def _read_post(api: Api, url: str) -> Arrival:
    if found := bluesky.POST_ADDRESS.match(url):
        return await bluesky.fetch_post(api, found[1], found[2])
    if (api.source.mastodon or api.source.kind == "social") and (
        found := mastodon.STATUS_PATH.fullmatch(urlsplit(url).path)
    ):
        return await mastodon.fetch_status(api, url, found[1])
    page = await fetch_page(api.web, url, api.source.delay, api.max_megabytes)
    if page.url != url and any(word in urlsplit(page.url).path.lower() for word in ("login", "signin", "sign_in")):
        raise FetchError("unavailable", "it is shown only after a login")
    return Arrival({"kind": "post", "url": page.url}, (url,), page=page)


def _link(corpus: Corpus, source: str, claims: Claims) -> None:
    by_post = {_post_id(source, url): naming for url, naming in claims.items()}
    posts = corpus.store.numbers(by_post)
    links = {
        Link(min(number, claim.number), max(number, claim.number), "appearance")
        for id_, number in posts.items()
        for claim in by_post[id_]
    }
    corpus.links.add(sorted(links - corpus.links.of(posts.values())))
