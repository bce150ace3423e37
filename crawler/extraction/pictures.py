"""The article's own pictures, with their captions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from posixpath import splitext
from urllib.parse import unquote, urlsplit

from parakh.crawler.extraction.clutter import Clutter
from parakh.crawler.extraction.layout import IMAGES, Layout
from parakh.crawler.extraction.metadata import Metadata
from parakh.crawler.markup import Element, is_small, plain_text, text_of, web_address

_SMALLEST = 150  # pixels of declared width; icons and thumbnails are narrower
_FLATTEST = 100  # pixels of declared height; banners are flatter
_MOST_IMAGES = 500
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-img", "data-url")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_SOURCE_SET_ENTRY = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+(\d{1,5}(?:\.\d+)?)[wx])?")
_FURNITURE = re.compile(
    r"(?<![a-z])(logos?|(?:fav)?icons?|(?:gr)?avatars?|emoji|badge|advert[a-z]*|signature|qr|1x1)(?![a-z])"
)
_STAND_IN = re.compile(r"(?<![a-z])(sprite|spacer|blank|pixel|placeholder|default|loader|loading|lazy)")
# A fact-checker's stamp would give the label away.
_STAMP = re.compile(r"/(?:[a-z]+[-_]){0,2}(?:true|false|fake|misleading)(?:[-_][a-z]+)?\.(?:png|gif)$")
_FURNITURE_FOLDER = re.compile(r"/(logos?|icons?|avatars?|emoji|ads?|themes|plugins|authors?)/")
_CAPTION_CLASS = re.compile("caption|legend", re.IGNORECASE)
_POST = re.compile(
    r"https://(?:[a-z]+\.)?(?:(?:twitter|x)\.com/\w+/status/|facebook\.com/.*(?:posts/|fbid=)|archive\.[a-z]+/|perma\.cc/)"
)
_RENDITION = re.compile(r"[-_]\d{2,4}x\d{2,4}|-scaled|@\dx")
_PICTURE_FILE = re.compile(r"\.(jpe?g|png|webp|gif|avif)", re.IGNORECASE)


@dataclass(frozen=True)
class PictureLink:
    url: str
    caption: str | None


def find_pictures(layout: Layout, metadata: Metadata) -> list[PictureLink]:
    """The pictures that the article shows; if it shows none, the one that the page declares."""
    declared = [PictureLink(address, None) for address in metadata.lead_pictures if not _is_furniture(address)]
    return [link for _, link in shown_pictures(layout, metadata)] or declared[:1]


def shown_pictures(layout: Layout, metadata: Metadata) -> Iterator[tuple[Element, PictureLink]]:
    """Each once, with the element that shows it."""
    lead = set(map(picture_identity, metadata.lead_pictures))
    found = set()
    for image, is_in_article in islice(_images(layout), _MOST_IMAGES):
        if not (is_in_article or lead) or not (address := _address(image, metadata.base_url)):
            continue
        identity = picture_identity(address)
        if identity not in found and (identity in lead or (is_in_article and not _leads_elsewhere(image, metadata))):
            found.add(identity)
            yield image, PictureLink(address, _caption(image))


def _images(layout: Layout) -> Iterator[tuple[Element, bool]]:
    """Each image outside the clutter, up to the end of the body, and whether the article has begun by then."""
    in_body = set(layout.body.iter())
    excluded = {each for each, kind in layout.clutter.items() if kind is not Clutter.ILLUSTRATION} - layout.spine
    has_begun = has_reached_body = False
    for element in layout.elements:
        has_reached_body = has_reached_body or element is layout.body
        has_begun = has_begun or has_reached_body or element is layout.headline
        if element.getparent() in excluded and element not in layout.spine:
            excluded.add(element)
        if has_reached_body and element not in in_body:
            return
        if element.tag in IMAGES and element not in excluded:
            yield element, has_begun


def _address(image: Element, base_url: str) -> str | None:
    """The largest rendition. Lazy loaders keep the real address in an attribute of their own."""
    if _is_tiny(image) or _is_called_furniture(image):
        return None
    # libxml2 does not close <source>, so an image may lie within its sources.
    pictures = [each for each in islice(image.iterancestors(), 8) if each.tag == "picture" and is_small(each, 20)]
    sources = list(pictures[0].iter("source")) if pictures else []
    links = (
        *(_largest(image.get(name, "")) for name in _SOURCE_SETS),
        *map(image.get, (*_LAZY_SOURCES, "src")),
        *(_largest(source.get(name, "")) for source in sources for name in _SOURCE_SETS),
    )
    addresses = (web_address(link, base_url) for link in links if link)
    return next((address for address in addresses if address and not _is_furniture(address)), None)


def _largest(source_set: str) -> str | None:
    entries = _SOURCE_SET_ENTRY.findall(source_set[:10_000].rstrip(" \t\r\n,"))
    return max(entries, key=lambda entry: float(entry[1] or 1))[0] if entries else None


def _is_tiny(image: Element) -> bool:
    for name, least in (("width", _SMALLEST), ("height", _FLATTEST)):
        pixels = image.get(name, "").removesuffix("px")
        if pixels.isdecimal() and len(pixels) < 4 and int(pixels) < least:
            return True
    return False


def _is_called_furniture(image: Element) -> bool:
    alt = image.get("alt", "")
    return bool(_FURNITURE.search(f"{image.get('class', '')} {alt if alt.count(' ') < 3 else ''}".lower()))


def _is_furniture(address: str) -> bool:
    path = urlsplit(address).path.lower().rstrip("/")
    stem, suffix = splitext(path.rpartition("/")[2])
    # A long name is a story's own, even if the story is about a logo.
    named_so = len(re.split("[-_]", stem)) <= 5 and (_FURNITURE.search(stem) or _STAND_IN.search(stem))
    return bool(suffix in (".svg", ".ico") or named_so or _FURNITURE_FOLDER.search(path) or _STAMP.search(path))


def _leads_elsewhere(image: Element, metadata: Metadata) -> bool:
    """Thumbnails and adverts link to another page. An article's picture links, if at all, to itself or its post."""
    link = next((each for each in islice(image.iterancestors(), 4) if each.tag == "a"), None)
    target = None if link is None else web_address(link.get("href"), metadata.base_url)
    if target is None or _PICTURE_FILE.search(target) or _POST.match(target):
        return False
    return target.partition("#")[0] not in (metadata.base_url, metadata.canonical_url)


def picture_identity(address: str) -> str:
    """What the sizes and formats of one picture have in common."""
    parts = urlsplit(address)
    segments = unquote(f"{parts.path}?{parts.query}").lower().split("/")
    name = next((_PICTURE_FILE.split(each)[0] for each in reversed(segments) if _PICTURE_FILE.search(each)), "")
    name = _RENDITION.sub("", name)
    # A short name such as "1.jpg" or "image.jpg" says too little without its folder.
    return name if len(name) > 8 else _RENDITION.sub("", parts.path if name else address)


def _caption(image: Element) -> str | None:
    for holder in islice(image.iterancestors(), 4):
        # Higher up, a caption would be that of another picture.
        if not is_small(holder, 40) or holder.tag in ("article", "body") or len(_shown_images(holder)) > 1:
            break
        for each in holder.iter():
            is_caption = each.tag == "figcaption" or _CAPTION_CLASS.search(each.get("class", ""))
            if is_caption and each.find(".//figcaption") is None and (caption := text_of(each)):
                return caption
        if holder.tag == "figure":
            break
    return plain_text(image.get("alt", "")) or None


def _shown_images(holder: Element) -> list[Element]:
    return [image for image in holder.iter("img") if next(image.iterancestors()).tag != "noscript"]
