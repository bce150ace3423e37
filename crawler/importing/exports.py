"""JSON that is no table: social posts and fact-check archives."""

from collections.abc import Callable, Sequence

from parakh.crawler.arrivals import Arrival
from parakh.crawler.claims import read_claim_reviews, read_google_claim
from parakh.crawler.importing.documents import Document, read_documents
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.job import Job, Readings, Skip
from parakh.crawler.social import bluesky, mastodon, telegram, x
from parakh.crawler.social.posts import MISSHAPEN, Json, describe

# The keys by which a record shows its format.
_KEYS: dict[str, list[set[str]]] = {
    "x": [
        {"id_str", "user", "created_at"},
        {"id", "text", "edit_history_tweet_ids"},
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


def recognise_export(document: Document) -> str | None:
    record = document.value
    if "label" in record:
        return None
    if record.get("@type") in ("DataFeedItem", "DataFeed", "ClaimReview"):
        return "claimreview"
    keys = record["post"].keys() if isinstance(record.get("post"), dict) else record.keys()
    if "includes" in document.envelope:
        return "x"
    return next((name for name, shapes in _KEYS.items() if any(shape <= keys for shape in shapes)), None)


def read_export(job: Job) -> Readings:
    read = _reader(job)
    for document in read_documents(job.file):
        if isinstance(document, Fault):
            yield document
            continue
        try:
            readings = read(document) or [Skip("no claim")]
        except (*MISSHAPEN, OverflowError) as error:
            yield Fault(document.line, describe(error))
        else:
            yield from ((document.line, reading) for reading in readings)


def _reader(job: Job) -> Callable[[Document], Sequence[Arrival | Skip]]:
    includes = x.Includes({})

    def tweet(record: Json, reply: Json) -> Arrival:
        nonlocal includes
        if "user" in record:
            return x.read_v1(record)
        if "data" in record:
            record, reply = record["data"], record
        if includes.reply is not reply:
            includes = x.Includes(reply)
        return x.read_v2(record, includes)

    def message(document: Document) -> Arrival | Skip:
        if document.value["type"] != "message":
            return Skip("service message")
        arrival = telegram.read_message(document.value, document.envelope)
        # In place of a photo that was not exported stands a remark in brackets.
        if not (photo := document.value.get("photo", "(")).startswith("("):
            job.attach(document.line, arrival, photo)
        return arrival

    readers: dict[str, Callable[[Document], Sequence[Arrival | Skip]]] = {
        "x": lambda document: [tweet(document.value, document.envelope)],
        "mastodon": lambda document: [mastodon.read_status(document.value)],
        "bluesky": lambda document: [bluesky.read_post(document.value, {})],
        "telegram": lambda document: [message(document)],
        "google-factcheck": lambda document: read_google_claim(document.value),
        "claimreview": lambda document: read_claim_reviews(document.value),
    }
    return readers[job.report.format]
