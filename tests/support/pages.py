"""Small invented pages, feeds and pictures."""

import json
import random
import re
from html import escape
from io import BytesIO

from PIL import Image, ImageDraw

# "https://host/", "//host/" and JSON's "https:\/\/host\/". schema.org and XML namespaces are names, not links.
LINK = re.compile(
    rb"(?:https?:|(?<=[\"'\s(,=]))(?:\\?/|\\u002[fF]){2}"
    rb"(?!schema\.org|www\.w3\.org|purl\.org|www\.sitemaps\.org|www\.google\.com/schemas|search\.yahoo\.com/mrss)(?=[\w-]+\.)"
)
_WORDS = """
council river bridge market school farmers village harvest festival road water committee railway hospital teachers
students budget morning evening district workers library garden museum station weather season announced opened
visited repaired discussed approved delayed welcomed planned the a of in and with after before near their new old
""".split()  # noqa: SIM905


def prose(seed, words=90):
    """English-looking text that is no near copy of any other seed's."""
    generator = random.Random(seed)
    return " ".join(f"{' '.join(generator.choices(_WORDS, k=10)).capitalize()}." for _ in range(words // 10))


def article(seed, head="", body=""):
    paragraphs = "".join(f"<p>{prose(f'{seed}-{n}', 40)}</p>" for n in range(3))
    return (
        f"<html><head><title>Story {seed}</title>{head}</head>"
        f"<body><article><h1>Story {seed}</h1>{body}{paragraphs}</article></body></html>"
    )


def factcheck(seed, *claims, head=""):
    """A page that reviews each (claim, rating)."""
    reviews = [
        {"@type": "ClaimReview", "claimReviewed": claim, "reviewRating": {"alternateName": rating}}
        for claim, rating in claims
    ]
    return article(seed, head=f'{head}<script type="application/ld+json">{json.dumps(reviews)}</script>')


def figure(src):
    return f'<figure><img src="{src}" width="640" height="480"><figcaption>The scene</figcaption></figure>'


def rss(*links):
    """Each link is an address, or an address and a date."""
    pairs = (link if isinstance(link, tuple) else (link, "") for link in links)
    items = "".join(f"<item><link>{escape(url)}</link><pubDate>{date}</pubDate></item>" for url, date in pairs)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


def sitemap(*links, index=False):
    root, tag = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    pairs = (link if isinstance(link, tuple) else (link, "") for link in links)
    entries = "".join(f"<{tag}><loc>{url}</loc><lastmod>{date}</lastmod></{tag}>" for url, date in pairs)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def drawing(seed, size=(320, 240)):
    generator = random.Random(seed)
    picture = Image.new("RGB", size, "white")
    for _ in range(25):
        x, y = generator.randrange(size[0]), generator.randrange(size[1])
        box = (x - 40, y - 40, x + generator.randrange(60), y + generator.randrange(60))
        ImageDraw.Draw(picture).ellipse(box, fill=tuple(generator.choices(range(256), k=3)))
    return picture


def stamped(picture, seed):
    """A copy with a verdict on it: a cross, a word in a frame, or a word on a band."""
    generator, picture = random.Random(seed), picture.convert("RGB")
    draw, (width, height) = ImageDraw.Draw(picture), picture.size
    ink = generator.choice(["#ff0000", "#e01b24", "#d0021b", "#c62828", "#00a651"])
    if (form := generator.randrange(3)) == 0:
        for ends in ((0, 0, width, height), (0, height, width, 0)):
            draw.line(ends, ink, max(2, width // generator.randint(40, 90)))
        return picture
    size = max(1, width // generator.randint(6, 12))
    at = generator.randint(size, max(size, width // 2)), generator.randint(size // 2, max(size, height - 2 * size))
    left, top, right, bottom = draw.textbbox(at, "FALSE", font_size=size)
    draw.rectangle((left - 6, top - 6, right + 6, bottom + 6), ink if form == 2 else None, ink, max(2, size // 10))
    draw.text(at, "FALSE", "white" if form == 2 else ink, font_size=size, stroke_width=1)
    return picture


def encoded(picture, format="JPEG", **options):
    picture.save(file := BytesIO(), format, **options)
    return file.getvalue()


def publish(site, count, prefix="/a"):
    """Put `count` articles on the site, and give their addresses."""
    for number in range(count):
        site[f"{prefix}/{number}"] = article(f"{prefix}{number}")
    return [site.url(f"{prefix}/{number}") for number in range(count)]


def on_loopback(content, site):
    return LINK.sub(site.url("/").encode(), content)
