import pytest
from pyarrow import parquet

from parakh import ParakhError
from tests.support.files import zipped
from tests.support.pages import drawing, encoded, prose
from tests.support.workspaces import configure

EVENING = "2024-03-15T21:05:00"


@pytest.mark.parametrize(
    ("stamp", "time"),
    [
        ("15/03/24, 9:05\u202fpm - ", EVENING),
        ("15/03/2024, 21:05 - ", EVENING),
        ("3/15/24, 9:05 PM - ", EVENING),
        ("15/3/2024 9:05 p.\xa0m. - ", EVENING),
        ("2024-03-15, 9:05 p.m. - ", EVENING),
        ("2024/03/15, 21:05 - ", EVENING),
        ("15.03.24, 21:05 - ", EVENING),
        ("15/03/24 21.05 - ", EVENING),
        ("15-03-2024 21:05 - ", EVENING),
        ("15/03/2024 à 21:05 - ", EVENING),
        ("15/03/2024, 9:05 in the evening - ", EVENING),
        ("15/3/24, रात 9:05 - ", EVENING),
        ("१५/३/२४, ९:०५ म.उ. - ", EVENING),
        ("১৫/৩/২৪, ৯:০৫ PM - ", EVENING),
        ("15/3/24, பிற்பகல் 9:05 - ", EVENING),
        ("١٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ", EVENING),
        ("2024. 3. 15. 오후 9:05 - ", EVENING),
        ("21:05, 15/03/2024 - ", EVENING),
        ("15 Mar 2024, 21:05 - ", EVENING),
        ("15/03/24, 12:05 am - ", "2024-03-15T00:05:00"),
        ("15/03/24, 9:05 xyz - ", "2024-03-15"),
        ("[15/03/24, 9:05:12\u202fPM] ", "2024-03-15T21:05:12"),
        ("[3/15/24, 21:05:12] ", "2024-03-15T21:05:12"),
        ("[15.3.2024 klo 9.05.12] ", "2024-03-15T09:05:12"),
        ("[2024/3/15 下午9:05:12] ", "2024-03-15T21:05:12"),
        ("15/03/2024 21:05:12: ", "2024-03-15T21:05:12"),
    ],
)
def test_each_phones_dates_and_clocks(workspace, save, stored, stamp, time):
    workspace.import_files(save("chat.txt", f"\ufeff{stamp}Asha: सूचना: बैंक बंद\r\n\r\nसबको भेजें\r\n"), source="s")
    assert stored("text", "published_at", "social") == [("सूचना: बैंक बंद\n\nसबको भेजें", time, {"account": "Asha"})]


ANDROID = """\
15/03/24, 9:00 am - Messages and calls are end-to-end encrypted. Only people in this chat can read them. Learn more.
15/03/24, 9:00 am - Asha changed the group name from "News: old" to "News: new"
15/03/24, 9:01 am - +91 98765 43210: <Media omitted>
15/03/24, 9:01 am - Asha: <मीडिया के बिना>
15/03/24, 9:02 am - Asha: <Media omitted>
The bridge has fallen
15/03/24, 9:03 am - Ravi: This message was deleted
15/03/24, 9:03 am - Ravi: यह मैसेज मिटाया गया
15/03/24, 9:03 am - Ravi: null
15/03/24, 9:03 am - Ravi:
15/03/24, 9:04 am - Ravi: location: https://maps.google.com/?q=18.52,73.85
15/03/24, 9:04 am - Ravi: POLL:
Is it true?
OPTION: Yes (1 vote)
15/03/24, 9:05 am - Ravi: IMG-20240315-WA0001.jpg (file attached)
A shark on the road
15/03/24, 9:05 am - Ravi: IMG-20240315-WA0002.jpg (फ़ाइल संलग्न)
15/03/24, 9:06 am - Ravi: STK-20240315-WA0003.webp (file attached)
15/03/24, 9:06 am - Ravi: members.csv (file attached)
members.csv
15/03/24, 9:07 am - \u202a+91\xa098765\xa043210\u202c: Ask @\u2068Meera Joshi\u2069 <This message was edited>
15/03/24, 9:08 am - Asha: They wrote:
[14/03/24, 8:00:00 PM] Someone: schools close
15/03/24, 9:09 am - Asha: <not true>
15/03/24, 9:09 am - Asha: bank.example (official)
"""
IOS = """\
[15/03/24, 9:00:00 AM] News: \u200eMessages and calls are end-to-end encrypted. No one outside can read them.
[15/03/24, 9:00:01 AM] Ravi: \u200eAsha ने Ravi को जोड़ा
\u200e[15/03/24, 9:01:00 AM] Asha: \u200eimage omitted
\u200e[15/03/24, 9:01:00 AM] Asha: \u200eवीडियो छोड़ा गया
[15/03/24, 9:01:30 AM] Asha: sticker omitted
\u200e[15/03/24, 9:02:00 AM] ~\u202fMeera: The bridge has fallen \u200evideo omitted
[15/03/24, 9:03:00 AM] Ravi: \u200eThis message was deleted.
\u200e[15/03/24, 9:05:00 AM] Ravi: A shark on the road \u200e<attached: 00000012-PHOTO-2024-03-15-09-05-00.jpg>
\u200e[15/03/24, 9:05:01 AM] Ravi: \u200e<अटैच: 00000013-PHOTO-2024-03-15-09-05-01.jpg>
\u200e[15/03/24, 9:06:00 AM] Ravi: list.pdf • \u200e3 pages \u200e<attached: 00000014-list.pdf>
\u200e[15/03/24, 9:06:00 AM] Ravi: list.pdf • \u200e3 pages \u200edocument omitted
[15/03/24, 9:07:00 AM] Asha: Schools close \u200e<संपादित किया गया>
"""


def test_an_android_zip_gives_only_what_people_wrote(workspace, save, stored):
    members = {"WhatsApp Chat with News.txt": ANDROID, "members.csv": "text\nnot a message\n"}
    members |= {f"IMG-20240315-WA000{n}.jpg": encoded(drawing(n)) for n in (1, 2)}
    (file,) = workspace.import_files(save("chat.zip", zipped(members)), source="s").files
    assert file.skipped == {"system line": 4, "media omitted": 3, "deleted": 2, "poll": 1, "attachment without text": 2}
    assert stored("text") == [
        "The bridge has fallen",
        "A shark on the road",
        "",
        "Ask @Meera_Joshi",
        "They wrote:\n[14/03/24, 8:00:00 PM] Someone: schools close",
        "<not true>",
        "bank.example (official)",
    ]
    assert list(map(len, stored("picture_links")))[:4] == [0, 1, 1, 0]
    assert stored("social")[3] == {"account": "+91 98765 43210"}
    assert set(stored("share", "kind")) == {("none", "post")}


def test_an_ios_folder_gives_only_what_people_wrote(workspace, save, stored):
    save("00000012-PHOTO-2024-03-15-09-05-00.jpg", encoded(drawing(1)))
    (file,) = workspace.import_files(save("_chat.txt", IOS).parent, source="s").files
    assert stored("text") == ["The bridge has fallen", "A shark on the road", "Schools close"]
    assert (stored("social")[0], list(map(len, stored("picture_links")))) == ({"account": "Meera"}, [0, 1, 0])
    assert "00000013-PHOTO" in file.warnings["images"].message


def chat(*days):
    return "".join(f"{day}, 21:05 - Asha: message {number}\n" for number, day in enumerate(days))


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["02/03/24", "13/03/24"], "2024-03-02"),
        (["02/03/24", "02/13/24"], "2024-02-03"),
        (["11/03/24", "02/04/24"], "2024-03-11"),
        (["24/03/15", "24/03/16", "24/04/02"], "2024-03-15"),
    ],
)
def test_a_chats_dates_show_their_order_together(workspace, save, stored, days, first):
    workspace.import_files(save("chat.txt", chat(*days)), source="s")
    assert stored("published_at")[0] == f"{first}T21:05:00"


def test_a_later_export_adds_only_its_new_messages(workspace, save, stored):
    report = workspace.import_files(save("a.txt", chat("02/03/24") * 2), source="s")
    assert "--day-first" in report.files[0].warnings["date order"].message
    assert stored("published_at") == [None, None]
    report = workspace.import_files(save("b.txt", chat("02/03/24") + chat("02/03/24", "15/03/24")), source="s")
    assert (report.added, report.updated) == (1, 2)


def test_a_release_names_no_sender_and_a_public_one_holds_no_message(workspace, save):
    lines = (f"15/03/24, 9:05 am - Meera Joshi: {prose(n, 20)} Ask @\u2068Ravi Kale\u2069\n" for n in range(3))
    workspace.import_files(save("chat.txt", "".join(lines)), source="chat", label_all="fake")
    workspace.import_files(save("a.csv", f"text,label\n{prose(9, 20)},real\n"), source="table")
    configure(workspace, {"name": "table", "share": "text"})
    workspace.release("1")
    workspace.release("2", public=True)
    private, public = (
        [
            row
            for file in workspace.root.glob(f"releases/news-{version}/data/en/*.parquet")
            for row in parquet.read_table(file).to_pylist()
        ]
        for version in "12"
    )
    assert (len(private), [row["source"] for row in public]) == (4, ["table"])
    assert not any(name in str(private) for name in ("Meera", "Joshi", "Ravi", "Kale"))


def test_what_is_no_chat_is_refused_as_one(workspace, save):
    with pytest.raises(ParakhError, match="not a WhatsApp chat"):
        workspace.import_files(save("a.txt", "text\none\n"), source="s", format="whatsapp")
