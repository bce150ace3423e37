"""The forms in which networks give their posts, old and new."""

import json

import pytest

from parakh.crawler.importing import documents
from tests.support.files import zipped
from tests.support.pages import drawing, encoded, prose


def script(name, key, *records):
    return f"window.YTD.{name}.part0 = {json.dumps([{key: record} for record in records], indent=1)}"


def archived(number, text, **more):
    return {"id_str": number, "full_text": text, "created_at": f"Fri Mar 15 04:30:0{number} +0000 2024", **more}


@pytest.mark.parametrize("whole_up_to", [300, 1_000_000])
def test_an_x_archive_gives_its_posts_and_nothing_private(workspace, save, stored, monkeypatch, whole_up_to):
    monkeypatch.setattr(documents, "_READ_WHOLE", whole_up_to)
    media = {"media": [{"media_url_https": "https://pictures.example/media/Ab-1.jpg"}]}
    first = archived("1", "A shark", favorite_count="3", retweet_count="0", extended_entities=media)
    note = {"createdAt": "2024-03-15T04:30:03.000Z", "core": {"text": prose(1)}}
    members = {
        "Your archive.html": "<p>Open me</p>",
        "data/account.js": script("account", "account", {"username": "asha", "createdAt": "2024-03-05T00:00:00.000Z"}),
        "data/tweets.js": script("tweets", "tweet", first, archived("2", "RT @ravi: Banks close")),
        "data/tweets-part1.js": script("tweets", "tweet", archived("3", f"{prose(1)[:270]}…")),
        "data/note-tweet.js": script("note_tweet", "noteTweet", note),
        "data/direct-messages.js": script("direct_messages", "dmConversation", {"text": "private"}),
        "data/tweets_media/1-Ab-1.jpg": encoded(drawing(1)),
    }
    workspace.import_files(save("archive.zip", zipped(members)), source="s")
    assert stored("external_id", "text") == [("3", prose(1)), ("1", "A shark"), ("2", "Banks close")]
    assert stored("social")[1] == {"account": "asha", "shares": 0, "likes": 3, "account_age_days": 10}
    assert stored("social")[2]["shared_from"] == "ravi"
    assert list(stored("picture_links")[1][0]) == ["sha256"]


def test_exports_of_several_networks_in_one_folder_are_all_read(workspace, save):
    save("tweets.js", script("tweets", "tweet", archived("1", "A shark")))
    save("whatsapp.txt", "15/03/24, 9:05 am - Asha: Banks close")
    report = workspace.import_files(save("result.json", chat(7, "public_channel", "Schools too")).parent, source="s")
    assert [(file.format, file.added) for file in report.files] == [("telegram", 1), ("x", 1), ("whatsapp", 1)]


def test_xs_new_names(workspace, save, stored):
    repost = {"id": "2", "text": "RT @ravi: Ba…", "author_id": "a", "public_metrics": {"repost_count": 4}}
    reply = {
        "data": [repost | {"referenced_posts": [{"type": "retweeted", "id": "1"}]}],
        "includes": {
            "posts": [{"id": "1", "text": "Ba…", "note_post": {"text": "Banks close"}, "author_id": "r"}],
            "users": [
                {"id": "a", "username": "asha", "public_metrics": {"post_count": 9}},
                {"id": "r", "username": "ravi"},
            ],
        },
    }
    workspace.import_files(save("a.json", reply), source="s")
    social = {"account": "asha", "posts": 9, "shares": 4, "shared_from": "ravi", "shared_post": "1"}
    assert stored("text", "social") == [("Banks close", social)]


def chat(number, kind, *texts):
    messages = [
        {"id": n, "type": "message", "date": "2019-03-15T10:00:00", "text": text} for n, text in enumerate(texts)
    ]
    return {"name": f"Chat {number}", "type": kind, "id": number, "messages": messages}


def test_an_old_telegram_export(workspace, save, stored):
    export = chat(7, "public_channel", ["Banks ", {"type": "bold", "text": "close"}], "Schools too")
    del export["id"]
    save("files/sent.csv", "text\nnot a post\n")
    workspace.import_files(save("result.json", export).parent, source="s")
    assert stored("external_id", "text", "share") == [
        ("Chat 7/0", "Banks close", None),
        ("Chat 7/1", "Schools too", None),
    ]


@pytest.mark.parametrize("whole_up_to", [100, 1_000_000])
def test_a_whole_telegram_account_keeps_private_chats_private(workspace, save, stored, monkeypatch, whole_up_to):
    monkeypatch.setattr(documents, "_READ_WHOLE", whole_up_to)
    chats = [
        chat(1, "public_channel", "one", "two"),
        chat(2, "private_group", "three"),
        chat(3, "personal_chat", "four"),
    ]
    export = {
        "about": "Here is the data that you asked for.",
        "contacts": {"list": [{"first_name": "Asha"}]},
        "chats": {"list": [chat(9, "public_channel"), *chats]},
        "left_chats": {"list": [chat(4, "public_supergroup", "five")]},
    }
    workspace.import_files(save("result.json", json.dumps(export, indent=1)), source="s")
    assert stored("external_id", "share", "reason") == [
        ("1/0", None, None),
        ("1/1", None, None),
        ("2/0", "none", None),
        ("3/0", "none", "not_public"),
        ("4/0", None, None),
    ]


@pytest.mark.parametrize("with_quote", [False, True])
def test_a_bluesky_gallery_gives_its_pictures(workspace, save, stored, with_quote):
    gallery = {"$type": "app.bsky.embed.gallery#view", "items": [{"fullsize": "https://a.example/1", "alt": "A dam"}]}
    post = {"uri": "at://a/b/c", "author": {"did": "a", "handle": "asha"}, "record": {"text": "Look"}}
    workspace.import_files(save("a.json", post | {"embed": {"media": gallery} if with_quote else gallery}), source="s")
    assert stored("picture_links") == [[{"url": "https://a.example/1", "caption": "A dam"}]]


def test_a_mastodon_quote_loses_the_line_that_the_server_added(workspace, save, stored):
    content = '<p class="quote-inline">RE: <a href="https://m.example/@r/1">m.example/@r/1</a></p><p>Not so</p>'
    workspace.import_files(save("a.json", {"uri": "tag:2", "account": {}, "content": content}), source="s")
    assert stored("text") == ["Not so"]
