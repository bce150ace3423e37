"""The demo's invented outlets and their pages, read from one file for each language in stories/."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from parakh.corpus.datafiles import Strict, read_toml

Discovery = Literal["rss", "atom", "sitemap", "wordpress", "listing"]
Fault = Literal["broken_picture", "forbidden", "noai", "missing", "garbage"]

_FIRST_DAY = datetime.fromisoformat("2024-03-01T09:30:00+05:30")
_WIRE_SLUG = "five-rivers-wire"
_WIRE_NAME = "Five Rivers Wire"


class _Story(Strict):
    title: str
    text: str
    caption: str
    syndicated: bool = False
    shares_picture_with: int | None = None
    """The number of another story, counting from one."""
    fault: Fault | None = None


class _Check(Strict):
    claim: str
    finding: str
    rating: str | None = None
    """Without one, the page has no ClaimReview."""


class _Masthead(Strict):
    slug: str
    name: str
    author: str
    discovery: Discovery


class _Newsroom(_Masthead):
    stories: list[_Story]


class _FactDesk(_Masthead):
    heading: str
    claimant: str
    method: str
    checks: list[_Check]


class _Edition(Strict):
    fiction: str
    news: _Newsroom
    factcheck: _FactDesk


@dataclass(frozen=True)
class Review:
    claim: str
    claimant: str
    rating: str


@dataclass(frozen=True)
class Post:
    name: str
    language: str
    fiction: str
    title: str
    paragraphs: list[str]
    author: str
    published: datetime
    picture: str
    """The seed that it is drawn from."""
    caption: str
    fault: Fault | None = None
    review: Review | None = None
    syndicated: bool = False

    @property
    def path(self) -> str:
        return f"{'drafts' if self.fault == 'forbidden' else 'stories'}/{self.name}.html"


@dataclass(frozen=True)
class Outlet:
    slug: str
    name: str
    kind: Literal["news", "factcheck"]
    discovery: Discovery
    posts: list[Post]

    @property
    def languages(self) -> list[str]:
        return sorted({post.language for post in self.posts})


def load_outlets() -> list[Outlet]:
    """A newsroom and a fact desk for each language, and a wire that copies from the newsrooms."""
    outlets: list[Outlet] = []
    for path in sorted((Path(__file__).parent / "stories").glob("*.toml")):
        edition = read_toml(path, _Edition)
        outlets += (_newsroom(path.stem, edition), _fact_desk(path.stem, edition))
    return [*outlets, _wire(outlets)]


def _newsroom(language: str, edition: _Edition) -> Outlet:
    news = edition.news
    posts = [
        Post(
            name=f"{language}-story-{number}",
            language=language,
            fiction=edition.fiction,
            title=story.title,
            paragraphs=story.text.splitlines(),
            author=news.author,
            published=_FIRST_DAY + timedelta(days=number),
            picture=f"{language}-story-{story.shares_picture_with or number}",
            caption=story.caption,
            fault=story.fault,
            syndicated=story.syndicated,
        )
        for number, story in enumerate(news.stories, start=1)
    ]
    return Outlet(news.slug, news.name, "news", news.discovery, posts)


def _fact_desk(language: str, edition: _Edition) -> Outlet:
    desk = edition.factcheck
    posts = [
        Post(
            name=f"{language}-check-{number}",
            language=language,
            fiction=edition.fiction,
            title=f"{desk.heading}: {check.claim}",
            paragraphs=[f"“{check.claim}”", desk.method, check.finding],
            author=desk.author,
            published=_FIRST_DAY + timedelta(weeks=2, days=number),
            picture=f"{language}-check-{number}",
            caption=check.claim,
            review=Review(check.claim, desk.claimant, check.rating) if check.rating else None,
        )
        for number, check in enumerate(desk.checks, start=1)
    ]
    return Outlet(desk.slug, desk.name, "factcheck", desk.discovery, posts)


def _wire(outlets: list[Outlet]) -> Outlet:
    """Every other copy is word for word, and the rest end in a credit."""
    originals = [(outlet, post) for outlet in outlets for post in outlet.posts if post.syndicated]
    copies = [
        replace(
            post,
            author=_WIRE_NAME,
            published=post.published + timedelta(hours=3),
            paragraphs=[*post.paragraphs, f"({outlet.name})"] if number % 2 else post.paragraphs,
        )
        for number, (outlet, post) in enumerate(originals)
    ]
    return Outlet(_WIRE_SLUG, _WIRE_NAME, "news", "rss", copies)
