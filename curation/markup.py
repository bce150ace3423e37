"""HTML that has strayed into a text. Only what is surely markup goes: a word in angle brackets is a word."""

import html
import re

_BLOCKS = "p|div|br|li|ul|ol|h[1-6]|tr|table|blockquote|figure|figcaption|section|article|hr"
_INLINE = "a|b|i|u|em|strong|span|img|script|style|iframe|font|sup|sub|td|th|tbody|html|body|small"
_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=\s*(?:\"[^\"<>]*+\"|'[^'<>]*+'|[^\s\"'<>]++)(?:\s+[\w:-]++(?!\s*=))*+)*+"
_TAG = re.compile(rf"<(?P<closes>/?)(?P<name>(?P<block>{_BLOCKS})|{_INLINE})(?P<attributes>{_ATTRIBUTES})\s*/?>", re.I)
# Alone and with no attribute, these are more likely a word.
_WORDS = frozenset(
    {"table", "figure", "section", "article", "strong", "span", "script", "style", "font", "body", "small"}
)
_HIDDEN = {"<!--": "-->", "<script": "</script>", "<style": "</style>", "<iframe": "</iframe>"}
_OPENS_HIDDEN = re.compile(r"<!--|<(?:script|style|iframe)(?=[\s>])", re.IGNORECASE)
# html.unescape alone would also turn the "&copy=1" of an address into "©=1".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")


def without_markup(text: str) -> str:
    if "<" in text and (tags := list(_TAG.finditer(text))):
        closed = {tag["name"].lower() for tag in tags if tag["closes"]}

        def replacement(tag: re.Match[str]) -> str:
            is_word = tag["name"].lower() in _WORDS - closed and not tag["attributes"]
            return tag[0] if is_word else "\n" if tag["block"] else " " * (tag["name"].lower() in ("td", "th"))

        # In a text that closes no tag, a comment is more likely an aside.
        text = _TAG.sub(replacement, _without_hidden(text) if closed else text)
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text) if "&" in text else text


def _without_hidden(text: str) -> str:
    """Without the comments, scripts and styles that are closed."""
    pieces, done = [], 0
    closings = {opening: re.compile(re.escape(closing), re.IGNORECASE) for opening, closing in _HIDDEN.items()}
    for opening in _OPENS_HIDDEN.finditer(text):
        if opening.start() >= done and (closing := closings.get(name := opening[0].lower())):
            if end := closing.search(text, opening.end()):
                pieces.append(text[done : opening.start()])
                done = end.end()
            else:
                del closings[name]
    return "".join(pieces) + text[done:]
