"""A chat that WhatsApp exported, on Android or iOS."""

from collections import Counter
from collections.abc import Iterator, Sequence

from parakh.corpus.errors import ParakhError
from parakh.crawler.arrivals import Arrival, present
from parakh.crawler.importing.files import File
from parakh.crawler.importing.inputs import InputFile, Readings, Skip
from parakh.crawler.importing.readers.whatsapp.messages import Content, Message, content_of, split_messages
from parakh.crawler.importing.readers.whatsapp.stamps import Calendar, Stamp, read_stamp

_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png")  # stickers are .webp


def is_chat(opening: Sequence[str]) -> bool:
    """By its first lines. One or two may stand above the first message, if someone gave the file a title."""
    lines = [line for line in opening if line.strip()]
    stamped = [read_stamp(line) is not None for line in lines]
    return any(stamped[:1]) or (any(stamped[:3]) and sum(stamped) > 1 and "\t" not in lines[0])


def attachment_names(chat: File) -> set[str]:
    return {
        attached["name"].strip(" \u200e\u200f") for message in split_messages(chat) if (attached := message.attachment)
    }


def read_chat(given: InputFile) -> Readings:
    """The chat is read through once now, for what only all of its messages show."""
    bracketed: Counter[str | None] = Counter()

    def stamps() -> Iterator[Stamp]:
        for message in split_messages(given.file):
            bracketed[message.bracketed] += 1
            yield message.stamp

    calendar = Calendar(stamps(), given.options.day_first)
    if not bracketed:
        raise ParakhError(f"{given.file.path} is not a WhatsApp chat: no line begins with a date and a time.")
    placeholders = {line for line, count in bracketed.items() if line and count > 2}
    contents = ((message, content_of(message, placeholders)) for message in split_messages(given.file))
    return (
        (message.line, content if isinstance(content, Skip) else _post(given, message, content, calendar))
        for message, content in contents
    )


def _post(given: InputFile, message: Message, content: Content, calendar: Calendar) -> Arrival | Skip:
    time = calendar.time_of(message.stamp)
    record = {"kind": "post", "text": content.text, "share": "none", "social": {"account": content.sender}}
    # No message has an id. This stays the same in a later export of the chat, with or without its media.
    arrival = Arrival(
        record | present(published_at=time), ("whatsapp", message.stamp.written, content.sender, content.text)
    )
    if content.attachment and content.attachment.lower().endswith(_PHOTO_SUFFIXES):
        given.attach(message.line, arrival, content.attachment)
    if not (content.text or arrival.pictures):
        return Skip("attachment without text")
    if not time:
        advice = "reads two ways, and is left out; give --day-first or --month-first"
        given.report.warn("date order", message.line, f"the date '{message.stamp.date}' {advice}")
    return arrival
