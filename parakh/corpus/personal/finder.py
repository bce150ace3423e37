"""Where a text holds personal details."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from parakh.corpus.personal.addresses import bare_address
from parakh.corpus.personal.credentials import credentials
from parakh.corpus.personal.numbers import personal_numbers
from parakh.corpus.personal.streets import street_addresses
from parakh.corpus.text import ascii_digits

PSEUDONYM = re.compile("user_[0-9a-f]{10}")


class Detail(NamedTuple):
    start: int
    end: int
    kind: str
    """`ACCOUNT` for a handle, which gets a pseudonym. `LINK` is the unsafe part of an address, which is left out.
    Any other kind is the mark that replaces it."""


_LOCAL = r"(?<![A-Za-z0-9._+-])[A-Za-z0-9][A-Za-z0-9._+-]{0,63}+"
_LABEL = "[A-Za-z0-9-]{1,63}+"
_NATIVE = r"[[\p{L}\p{M}\p{N}]--[A-Za-z]]"
_AT = r"(?: ?[\[({<] ?(?:at|@) ?[\])}>] ?|[@＠]|%40)"
_DOT = r"(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| dot |\.)"
_PROVIDERS = "gmail|yahoo|hotmail|outlook|rediffmail|protonmail|icloud"
_PAYMENT_APPS = "ybl|ibl|axl|apl|upi|paytm|oksbi|okaxis|okicici|okhdfcbank"
_AROUND_AT = regex.compile(
    rf"""(?P<ACCOUNT>(?<=(?<![A-Za-z0-9_./])@)[A-Za-z0-9_]{{1,30}}@{_LABEL}(?:\.{_LABEL})+)
    | (?P<EMAIL>(?i:{_LOCAL}(?:{_AT}{_LABEL}(?:{_DOT}{_LABEL})*{_DOT}[a-z]{{2,}}
            | (?:[ ]@[ ]|@[ ]){_LABEL}(?:{_DOT}{_LABEL})*{_DOT}(?-i:[a-z]{{2,}}|[A-Z]{{2,3}})\b
            | [ ]at[ ]{_LABEL}(?:[ ]dot[ ]{_LABEL})+
            | (?:[ ]?@[ ]?|[ ]at[ ])(?:{_PROVIDERS})(?:(?:{_DOT}|[ ]\.[ ]?|\.[ ](?=com))[a-z]{{2,3}})+))
        | (?:{_LOCAL}|(?<!{_NATIVE}){_NATIVE}{{1,64}}+)@{_NATIVE}{{1,63}}+(?:\.{_NATIVE}{{2,63}}+)+)
    | (?P<UPI>(?!.@){_LOCAL}(?:@(?:[a-z]{{2,20}}|[A-Z]{{2,20}})|%40(?i:{_PAYMENT_APPS}))(?![A-Za-z0-9_])
        | (?=[A-Za-z._-]{{0,30}}[0-9]){_LOCAL} ?@ ?(?i:{_PAYMENT_APPS})(?![A-Za-z0-9_]))
    | (?P<ACCOUNT>(?<=[@＠])(?![0-9]+(?:[ap]m|[AP]M|k|rs)?(?![A-Za-z0-9_]))[A-Za-z0-9_]{{2,30}}(?:\.[a-z0-9_]+)*)
    | (?P<ACCOUNT>(?<=(?<![\p{{L}}\p{{M}}])@)\p{{L}}[\p{{L}}\p{{M}}\p{{N}}_]{{1,29}})
    | (?P<ACCOUNT>(?<=@[ ])[A-Za-z][A-Za-z0-9]{{0,29}}+_[A-Za-z0-9_]{{1,29}})
    """.replace(" ?", "[ ]?").replace(" dot ", "[ ]dot[ ]"),
    regex.VERBOSE | regex.VERSION1,
)
_MAY_HAVE_AT = re.compile(rf"[@＠]|%40|[\[({{<] ?(?:at|AT)\b| (?:at|AT) (?i:{_PROVIDERS}|\S{{1,63}} dot )")
_PAN = re.compile(
    r"(?<![A-Za-z0-9/=_])(?:[A-Za-z]{3}[ABCFGHJLPTabcfghjlpt][A-Za-z][0-9]{4}[A-Za-z]|[A-Z]{5}[0-9]{4}[A-Z]"
    r"|[0-9]{2}[A-Z]{5}[0-9]{4}[A-Z][0-9A-Z]Z[0-9A-Z]"  # inside a GST number
    r"|[A-Z]{5}[ -](?!19|20)[0-9]{4}[ -]?[A-Z])(?![A-Za-z0-9])"
)
_PAN_ENDING = re.compile("[0-9]{4}(?:[A-Za-z]|[ -][A-Z](?![A-Za-z]))")
_FOUR_DIGITS = re.compile(r"\d(?:\W{0,3}\d){3}")
_DIGIT = re.compile(r"\d")
# A comma or a bracket ends it: what follows one is more often prose than part of the address.
# Only a map's coordinates hold a comma.
_LINK = re.compile(
    r"(?i:https?://|www\.|\b[a-z]{1,20}\.(?:com|me|co|in|org|app)/)"
    r"(?:[^\s,;|<>\"'()\[\]\x80-\uffff]|(?<=\.[0-9]{4}|[0-9]{5}),(?=-?[0-9]{1,3}\.[0-9]))*"
)
# Whoever has one of these can join a private group or call, or sees the payee's name.
_KEY_IN_LINK = re.compile(
    r"(?i)(?:chat\.whatsapp\.com/|\b(?:t|telegram)\.me/(?:joinchat/|(?=\+[\w-]{0,20}[a-z]))|discord\.gg/|meet\.google\.com/"
    r"|zoom\.us/j/|&pn=)(\+?[\w%+-]+)"
)
# WhatsApp heads each message that is copied from a chat with its time and its sender.
_PASTED_SENDER = regex.compile(
    r"\[(?=[^]\n]{0,30}[0-9][:.][0-9]{2})(?=[^]\n]{0,30}[0-9][/.-][0-9])[^]\n]{9,40}\] ([^:\n\[]{1,60}):(?=\s)"
)
_PASSWORD = re.compile(r"(?<=://)[^/?#\s]*@")
_PHONE_IN_LINK = re.compile(
    r"(?i)(?:(?:wa\.me|t\.me|send|call|tel|phone|mobile|mob|contact|whatsapp)[/:=-]|:(?=[6-9]))((?:\+|%2B)?[0-9]{10,13})\b"
)
_PROFILE = re.compile(
    r"(?i)(?<!pic\.)\b(?:(?:twitter|x|facebook|fb|instagram|threads)\.com(?:/people)?|(?:t|telegram|m)\.me(?:/s)?"
    r"|paypal\.me|nitter\.[a-z]{2,8}|xcancel\.com|(?<![\w/.])(?-i:u)(?=/[\w-]{4})"
    r"|(?:com|app|in)/(?:profile|users?|u)|linkedin\.com/in|snapchat\.com/add|youtube\.com/(?:c|channel))/"
    r"(?:profile\.php\?id=)?+"
    r"(?!(?:i|p|s|reel|watch|share|hashtag|search|intent|groups|story\.php|photo|permalink\.php)\b)([\w.:%-]*\w(?:(?<!/i)/[0-9]{12,16}\b)?)"
)


def details(text: str) -> list[Detail]:
    """In order, and not overlapping."""
    found: list[Detail] = []
    if "/" in text:
        found += (detail for link in _LINK.finditer(text) for detail in _unsafe_parts(link))
        text = _PASSWORD.sub(lambda password: "/" * len(password[0]), text)  # or it would be read as an e-mail address
    has_digit, has_at = _DIGIT.search(text), _MAY_HAVE_AT.search(text)
    if has_digit:
        text = ascii_digits(text)  # of the same length
        found += (Detail(*span, "ADDRESS") for span in street_addresses(text))
        if "] " in text:
            found += (Detail(*one.span(1), "ACCOUNT") for one in _PASTED_SENDER.finditer(text))
    if has_at:
        found += (Detail(*one.span(), str(one.lastgroup)) for one in _AROUND_AT.finditer(text))
    if "/" in text:
        found += (Detail(*one.span(1), "PHONE") for one in _PHONE_IN_LINK.finditer(text))
        found += (Detail(*one.span(1), "ACCOUNT") for one in _PROFILE.finditer(text))
        found += (Detail(*one.span(1), "LINK") for one in _KEY_IN_LINK.finditer(text))
    if has_digit:
        found += _numbers(text)
    kept: list[Detail] = []
    for detail in sorted(found, key=lambda detail: (detail.start, -detail.end)):
        if kept and detail.start < kept[-1].end:
            kept[-1] = kept[-1]._replace(end=max(detail.end, kept[-1].end))
        else:
            kept.append(detail)
    return kept


def _unsafe_parts(link: re.Match[str]) -> Iterator[Detail]:
    """Its password, and its parameters unless all are known to be safe."""
    address = link[0].rstrip(".!?:")
    if password := _PASSWORD.search(address):
        yield Detail(link.start() + password.start(), link.start() + password.end(), "LINK")
    page = re.split("[?#]", address, maxsplit=1)[0]
    if "=" in (tail := address[len(page) :]) and (safe := bare_address(tail).geturl()) != tail:
        kept = len(safe) if tail.startswith(safe) else 0
        yield Detail(link.start() + len(page) + kept, link.start() + len(address), "LINK")


def _numbers(text: str) -> Iterator[Detail]:
    """The long numbers of links are the ids of pages and posts."""
    for pattern in (_LINK, PSEUDONYM) if "/" in text or "user_" in text else ():
        text = pattern.sub(lambda found: "_" * len(found[0]), text)
    if _PAN_ENDING.search(text):
        yield from (Detail(*one.span(), "PAN") for one in _PAN.finditer(text))
    if _FOUR_DIGITS.search(text):
        yield from map(Detail._make, personal_numbers(text))
    yield from (Detail(*span, "CODE") for span in credentials(text))


def without_details(text: str) -> str:
    """The text with a space in place of each detail."""
    edges = [0, *(edge for detail in details(text) for edge in detail[:2]), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
