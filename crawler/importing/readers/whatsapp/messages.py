"""Splits a chat into messages, and tells what people wrote from what WhatsApp added."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain

from parakh.corpus.errors import ParakhError
from parakh.corpus.text import normalise
from parakh.crawler.importing.files import LONGEST_ROW, File, bounded_lines
from parakh.crawler.importing.inputs import Skip
from parakh.crawler.importing.readers.whatsapp.phrases import phrases
from parakh.crawler.importing.readers.whatsapp.stamps import Stamp, read_stamp

_MARKS = "\u200e\u200f"
_SYSTEM_LINE = Skip("system line")
_OMITTED = Skip("media omitted")
# A notice can hold a colon too, as in: Asha changed the group name to "News: today"
_SENDER = re.compile(r"""([^:"“”\n]{1,80}):(?:\s|$)""")
_FILE = r"""[^\n<>/\\]{1,200}\.(?i:jpe?g|png|webp|gif|heic|mp4|mov|3gp|opus|ogg|m4a|mp3|aac|amr|wav
    |pdf|docx?|xlsx?|pptx?|csv|tsv|json|txt|html?|zip|apk|vcf)"""
_ATTACHED = (
    # Android, and old versions of iOS: IMG-20240315-WA0001.jpg (file attached)
    re.compile(rf"\A[{_MARKS}]?(?P<name>{_FILE})\ [(<][^\n()<>]{{2,40}}[)>]\ *$", re.VERBOSE | re.MULTILINE),
    # iOS: <attached: 00000012-PHOTO-2024-03-15-09-05-12.jpg>
    re.compile(rf"[{_MARKS}]?<\ ?[^\n<>:]{{2,30}}:\ (?P<name>{_FILE})\ ?>", re.VERBOSE),
)
_BRACKETED = re.compile(r"<([^\n<>]{3,60})>")
_LAST_BRACKETED = re.compile(rf"(?P<mark>[{_MARKS}])?<(?P<words>[^\n<>]{{3,60}})>\Z")
_DOCUMENT_TITLE = re.compile(rf"{_FILE}(?:\ •\ [^\n]{{1,20}})?", re.VERBOSE)
_MENTION = re.compile("@\u2068([^\u2069\n]{1,80})\u2069")


@dataclass(slots=True)
class Message:
    line: int
    stamp: Stamp
    rest: str
    """All that follows the stamp."""

    @property
    def bracketed(self) -> str | None:
        """Its first line, if that is in angle brackets, as Android's "<Media omitted>" is in every language."""
        sender = _SENDER.match(self.rest)
        first_line = self.rest[sender.end() :].partition("\n")[0].strip(f" {_MARKS}") if sender else ""
        return first_line if _BRACKETED.fullmatch(first_line) else None

    @property
    def attachment(self) -> re.Match[str] | None:
        sender = _SENDER.match(self.rest)
        body = self.rest[sender.end() :] if sender else ""
        return _ATTACHED[0].match(body) or _ATTACHED[1].search(body)


@dataclass(slots=True)
class Content:
    sender: str
    text: str
    attachment: str | None


def split_messages(file: File) -> Iterator[Message]:
    """Lines above the first stamp belong to no message."""
    start, stamp, size = 0, None, 0
    lines: list[str] = []
    with file.text() as stream:
        for number, line in enumerate(chain(bounded_lines(stream, file.path), [None]), 1):
            found = read_stamp(line) if line else None
            if line is None or (found and (not stamp or found.form == stamp.form)):
                if stamp:
                    yield Message(start, stamp, "".join(lines)[stamp.length :].rstrip())
                start, stamp, lines, size = number, found, [], 0
            if stamp and line:
                lines.append(line)
                if (size := size + len(line)) > LONGEST_ROW:
                    raise ParakhError(
                        f"{file.path}, line {start}: longer than the limit of {LONGEST_ROW:,} characters."
                    )


def content_of(message: Message, placeholders: Container[str]) -> Content | Skip:
    """`placeholders` are the bracketed lines that recur in the chat, and so are WhatsApp's in whatever language."""
    if not (sender := _SENDER.match(message.rest)):
        return _SYSTEM_LINE
    text, attached, has_media = message.rest[sender.end() :], message.attachment, False
    if attached:
        text = f"{text[: attached.start()]} {text[attached.end() :]}"
    elif (line := message.bracketed) and (line in placeholders or phrases().media.search(line)):
        text, has_media = text.partition(line)[2], True
    text = _without_edit_mark(text.strip())
    if not (attached or has_media):
        if notice := _notice(text, message.stamp):
            return notice
        text, has_media = _caption(text, message.stamp)
    text = _MENTION.sub(_as_handle, text).strip(f" \n{_MARKS}")
    if (attached or has_media) and _DOCUMENT_TITLE.fullmatch(text):
        text = ""
    if not (text or attached):
        return _OMITTED  # Android leaves a message empty where a photo could be viewed only once
    name = normalise(sender[1]).replace("\u2011", "-").removeprefix("~").strip()
    return Content(name, text, attached["name"].strip(f" {_MARKS}") if attached else None)


def _notice(text: str, stamp: Stamp) -> Skip | None:
    plain = normalise(text[:400]).strip(" .।")
    if phrases().deleted.fullmatch(plain):
        return Skip("deleted")
    if plain.startswith("POLL:\n"):
        return Skip("poll")
    # iOS gives its notices a sender, and begins their text with a mark.
    is_marked = stamp.form[0] and text.startswith("\u200e") and not stamp.is_marked
    return _SYSTEM_LINE if is_marked or phrases().notices.fullmatch(plain) else None


def _caption(text: str, stamp: Stamp) -> tuple[str, bool]:
    """The text without iOS's "image omitted", and whether it had that."""
    before, mark, after = text.rpartition("\u200e")
    if mark and "\n" not in after and (phrases().omitted.fullmatch(after) or (stamp.form[0] and stamp.is_marked)):
        return before, True
    first_line, _, others = text.partition("\n")
    return (others, True) if phrases().omitted.fullmatch(first_line) else (text, False)


def _without_edit_mark(text: str) -> str:
    found = _LAST_BRACKETED.search(text, max(0, len(text) - 70))
    return (
        text[: found.start()].rstrip() if found and (found["mark"] or phrases().edited.search(found["words"])) else text
    )


def _as_handle(mention: re.Match[str]) -> str:
    """One word, so that a release replaces all of the name with a pseudonym."""
    return "@" + "_".join(mention[1].lstrip("~+ \u202f").split())
