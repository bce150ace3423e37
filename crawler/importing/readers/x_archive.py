"""The archive that X gives an account's owner. What a post in tweets.js lacks is in the files beside it."""

import re
from collections import defaultdict
from pathlib import Path

from parakh.corpus.dates import parse_time
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing.documents import read_documents
from parakh.crawler.importing.files import Fault, File
from parakh.crawler.importing.inputs import InputFile
from parakh.crawler.social.posts import Json
from parakh.crawler.social.x import read_v1

POSTS_FILE = re.compile(r"tweets?(?:-part\d+)?\.js(?:\.gz)?", re.IGNORECASE)
_REPOST = re.compile(r"RT @(\w+): ")
_COUNTS = ("favorite_count", "retweet_count")


class XArchive:
    def __init__(self, given: InputFile) -> None:
        self._given = given
        account = next(iter(self._beside("account.js", "account")), {})
        names = {"screen_name": "username", "name": "accountDisplayName", "created_at": "createdAt"}
        self._user = {ours: account.get(theirs) for ours, theirs in names.items()}
        # The whole text of a long post is kept apart, and only its time says which post it belongs to.
        notes = self._beside("note-tweet.js", "noteTweet")
        self._long_texts = {_second(note["createdAt"]): note["core"]["text"] for note in notes}
        self._pictures: dict[str, list[Path]] = defaultdict(list)
        for folder in map(self._file_beside, ("tweets_media", "tweet_media")):
            for file in folder.contents() if folder.is_folder() else ():
                self._pictures[file.path.name.partition("-")[2]].append(file.path)

    def read(self, line: int, tweet: Json) -> Arrival:
        text = self._long_texts.get(_second(tweet["created_at"]), "")
        shown = tweet.get("full_text") or tweet["text"]
        repost = _REPOST.match(shown)
        text = text if text[:20] == shown[:20] else shown[repost.end() if repost else 0 :]
        counts = {name: int(float(tweet[name])) for name in _COUNTS if name in tweet}
        arrival = read_v1({**tweet, **counts, "full_text": text, "user": self._user})
        if repost:
            arrival.record.setdefault("social", {})["shared_from"] = repost[1]
        for link in arrival.record.pop("picture_links", ()):
            saved = self._pictures.get(link["url"].rpartition("/")[2])
            self._given.attach(line, arrival, saved[0] if saved else link["url"])
        return arrival

    def _beside(self, name: str, key: str) -> list[Json]:
        file = self._file_beside(name)
        documents = read_documents(file) if file.is_file() else ()
        return [each.value[key] for each in documents if not isinstance(each, Fault) and key in each.value]

    def _file_beside(self, name: str) -> File:
        return self._given.file.at(self._given.file.path.with_name(name))


def _second(time: str) -> str:
    return (parse_time(time) or "")[:19]
