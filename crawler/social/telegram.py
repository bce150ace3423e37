"""A message in the JSON that Telegram Desktop exports."""

from datetime import UTC, datetime

from parakh.crawler.arrivals import Arrival
from parakh.crawler.social.posts import Json, post

_ONE_TO_ONE = ("personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes")


def read_message(message: Json, channel: Json, whole_account: bool) -> Arrival:
    """A whole account's export also holds its owner's private talk, which nobody chose to study."""
    parts = message["text"] if isinstance(message["text"], list) else [message["text"]]
    text = "".join(part if isinstance(part, str) else part["text"] for part in parts)
    # `date` is in the exporter's own zone, which the file does not name.
    seconds = message.get("date_unixtime")
    kind = channel.get("type") or "public"
    arrival = post(
        "telegram",
        f"{channel.get('id') or message.get('from_id') or channel['name']}/{message['id']}",
        text,
        datetime.fromtimestamp(int(seconds), UTC).isoformat() if seconds else message.get("date"),
        author=message.get("from"),
        account=message.get("from") or channel.get("name"),
        likes=sum(reaction["count"] for reaction in message["reactions"]) if "reactions" in message else None,
        shared_from=message.get("forwarded_from"),
        public=not (whole_account and kind in _ONE_TO_ONE),
    )
    if not kind.startswith("public"):
        arrival.record["share"] = "none"
    return arrival
