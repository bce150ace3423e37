"""JSON that is no table: social posts and fact-check archives."""

from collections.abc import Callable, Sequence
from functools import cache

from parakh.crawler.arrivals import Arrival
from parakh.crawler.claims import read_claim_reviews, read_google_claim
from parakh.crawler.importing import cells
from parakh.crawler.importing.documents import IS_ONE_OF_MANY, Document, read_documents
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.inputs import InputFile, Readings, Skip
from parakh.crawler.importing.readers.x_archive import XArchive
from parakh.crawler.social import bluesky, mastodon, telegram, x
from parakh.crawler.social.posts import MISSHAPEN, describe

# The keys by which a record shows its format.
_KEYS: dict[str, list[set[str]]] = {
    "x": [
        {"id_str", "user", "created_at"},
        {"id", "text", "edit_history_tweet_ids"},
        {"id", "text", "edit_history_post_ids"},
        {"id", "text", "author_id", "public_metrics"},
        {"data", "includes"},
    ],
    "mastodon": [{"uri", "account", "content"}],
    "bluesky": [{"uri", "author", "record"}],
    "telegram": [{"id", "type", "date", "text_entities"}, {"id", "type", "date", "actor_id"}],
    "google-factcheck": [{"claimReview"}],
    "claimreview": [{"claimReviewed", "reviewRating"}, {"claimreview"}],
}
EXPORTS = tuple(_KEYS)


def recognise_export(document: Document, suffix: str) -> str | None:
    record = document.value
    if "label" in record:
        return None
    if record.get("@type") in ("DataFeedItem", "DataFeed", "ClaimReview"):
        return "claimreview"
    keys = record["post"].keys() if isinstance(record.get("post"), dict) else record.keys()
    is_archived = isinstance(tweet := record.get("tweet"), dict) and "id_str" in tweet
    if "includes" in document.envelope or is_archived or (suffix == ".js" and "id_str" in record):
        return "x"
    if record.get("type") in ("message", "service") and {"id", "date"} <= keys and document.envelope:
        return "telegram"
    return next((name for name, shapes in _KEYS.items() if any(shape <= keys for shape in shapes)), None)


def read_export(given: InputFile) -> Readings:
    read = _reader(given)
    for document in read_documents(given.file):
        if isinstance(document, Fault):
            yield document
            continue
        try:
            readings = read(document) or [Skip("no claim")]
        except (*MISSHAPEN, OverflowError) as error:
            yield Fault(document.line, describe(error))
        else:
            for reading in readings:
                if isinstance(reading, Arrival) and isinstance(text := document.value.get("text"), str):
                    # 0.1.0 read the exports that it did not recognise as tables.
                    reading.former_identity = cells.verbatim(document.value.get("id")), text
                yield document.line, reading


def _reader(given: InputFile) -> Callable[[Document], Sequence[Arrival | Skip]]:
    includes = x.Includes({})

    archive = cache(lambda: XArchive(given))

    def tweet(document: Document) -> Arrival:
        nonlocal includes
        record, reply = document.value.get("tweet", document.value), document.envelope
        if "user" in record:
            return x.read_v1(record)
        if "id_str" in record:
            return archive().read(document.line, record)
        if "data" in record:
            record, reply = record["data"], record
        if includes.reply is not reply:
            includes = x.Includes(reply)
        return x.read_v2(record, includes)

    def message(document: Document) -> Arrival | Skip:
        if document.value["type"] != "message":
            return Skip("service message")
        arrival = telegram.read_message(document.value, document.envelope, IS_ONE_OF_MANY in document.envelope)
        # In place of a photo that was not exported stands a remark in brackets.
        if not (photo := document.value.get("photo", "(")).startswith("("):
            given.attach(document.line, arrival, photo)
        return arrival

    readers: dict[str, Callable[[Document], Sequence[Arrival | Skip]]] = {
        "x": lambda document: [tweet(document)],
        "mastodon": lambda document: [mastodon.read_status(document.value)],
        "bluesky": lambda document: [bluesky.read_post(document.value, {})],
        "telegram": lambda document: [message(document)],
        "google-factcheck": lambda document: read_google_claim(document.value),
        "claimreview": lambda document: read_claim_reviews(document.value),
    }
    return readers[given.report.format]
