"""A message in the JSON that Telegram Desktop exports."""

from datetime import UTC, datetime

from parakh.crawler.arrivals import Arrival
from parakh.crawler.social.posts import Json, post


def read_message(message: Json, channel: Json) -> Arrival:
    parts = message["text"] if isinstance(message["text"], list) else [message["text"]]
    text = "".join(part if isinstance(part, str) else part["text"] for part in parts)
    # `date` is in the exporter's own zone, which the file does not name.
    seconds = message.get("date_unixtime")
    return post(
        "telegram",
        f"{channel.get('id') or message['from_id']}/{message['id']}",
        text,
        datetime.fromtimestamp(int(seconds), UTC).isoformat() if seconds else message.get("date"),
        author=message.get("from"),
        account=message.get("from") or channel.get("name"),
        likes=sum(reaction["count"] for reaction in message["reactions"]) if "reactions" in message else None,
        shared_from=message.get("forwarded_from"),
    )
