import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import privacy
from parakh.corpus.personal.finder import PSEUDONYM, without_details
from parakh.corpus.personal.scrubber import Scrubber, anonymous_address, safe_address

scrub = Scrubber(b"salt", ["@WHO"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("संपर्क करें ९८७६५ ४३२१० पर", "संपर्क करें [PHONE] पर"),
        ("call (+91) 987 654 3210, or (022) 2345 6789 (9876543210)", "call [PHONE], or [PHONE] ([PHONE])"),
        ("PIN 400001 9876543210 9123456789", "PIN 400001 [PHONE] [PHONE]"),
        ("Rs 500 9876543210 Rs 500", "Rs 500 [PHONE] Rs 500"),
        ("આધાર ૨૩૪૫ ૬૭૮૯ ૦૧૨૩ છે", "આધાર [AADHAAR] છે"),
        ("కార్డు ౪౧౧౧-౧౧౧౧-౧౧౧౧-౧౧౧౧కు", "కార్డు [CARD]కు"),
        ("PAN ABCPE1234F, a/c 00112233445566778", "PAN [PAN], a/c [NUMBER]"),
        ("pay 9876543210@ybl or ram.k@okaxis.", "pay [UPI] or [UPI]."),
        ("a.b@example.orgపై, a [at] example [dot] org, राम@डाक.भारत", "[EMAIL]పై, [EMAIL], [EMAIL]"),
        ("9876543242 Lakhimpur, इस नंबर पर 9876543233 रुपये भेजें", "[PHONE] Lakhimpur, इस नंबर पर [PHONE] रुपये भेजें"),
        ("98765 43245 रुपये, *98765* *43240*, 98765\n43246", "[PHONE] रुपये, *[PHONE]*, [PHONE]"),
        ("\ufe0f\u20e3".join("9876543239"), "[PHONE]"),
        ("खाता 3012 3456 789, GST 27ABCPE1239F1Z5", "खाता [NUMBER], GST [PAN]"),
        ("ramesh7@जीमेल.कॉम, ramesh11 @paytm, upi://pay?pa=ramesh14%40ybl", "[EMAIL], [UPI], upi://pay?pa=[UPI]"),
        ("http://a.example/f?mobile=9876543250&m=r%40example.org", "http://a.example/f?mobile=[PHONE]&m=[EMAIL]"),
        ("https://wa.me/919876543210", "https://wa.me/[PHONE]"),
    ],
)
def test_details_become_marks(text, expected):
    assert scrub(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "₹9876543210, ९८७६५४३२१० रुपये, Rs. 7500000001 and 9,87,65,43,210",
        "in 2019 2020 2021 and 1998-1999 2000, on 12-05-2021 10:30, PIN ४००००१",
        "60000-70000 or 10001-90000 people, 9000000000 stars, 6-4 6-3 7-5 6-2 6-1, 3.14159265358",
        "meet @ 5 or @5pm, says @who: https://example.org/story/1234567890123456",
    ],
)
def test_amounts_years_and_public_handles_stay(text):
    assert scrub(text) == text


def test_an_account_has_one_pseudonym_everywhere_and_another_under_another_salt():
    names = PSEUDONYM.findall(scrub("@Ram_k, thanks@ram_K x.com/ram_k/status/1234567890123456789"))
    assert names == [scrub.account("ram_k")] * 3
    assert Scrubber(b"other", ()).account("ram_k") != names[0]
    assert scrub("@ram@social.example") == f"@{scrub.account('ram@social.example')}"
    assert anonymous_address("https://x.com/ram_k/status/12?s=20") == "https://x.com/i/status/12"
    assert without_details("a @ram b").split() == ["a", "@", "b"]


def test_addresses_and_ids_lose_only_what_is_personal():
    assert (
        safe_address("https://me:secret@a.example/@desk/1?id=9876543210&phone=9876543210&e=a@example.org")
        == "https://a.example/@desk/1?id=9876543210"
    )
    assert [scrub.identifier(one) == one for one in ("1234567890123456789", "a@example.org", "wa_919123456781_3")] == [
        True,
        False,
        False,
    ]
    scrubbed = scrub("facebook.com/profile.php?id=100012345678 sharechat.com/profile/ramesh25 @ ramesh_19")
    assert PSEUDONYM.sub("X", scrubbed) == "facebook.com/profile.php?id=X sharechat.com/profile/X @ X"


@settings(deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["🙏", "झूठ", "९८७६५४३२१०", "a@example.org", "@someone", "2021"]), min_size=1))
def test_spans_follow_their_words_and_scrubbing_twice_changes_nothing(words):
    text = ", ".join(words)
    starts = [sum(len(word) + 2 for word in words[:index]) for index in range(len(words))]
    spans = [{"start": s, "end": s + len(w), "kind": "", "annotator": "a"} for s, w in zip(starts, words, strict=True)]
    scrubbed, moved = scrub.with_spans(text, spans)
    assert [scrubbed[span["start"] : span["end"]] for span in moved] == list(map(scrub, words))
    assert scrub(scrubbed) == scrubbed


def test_a_span_inside_a_detail_covers_its_mark():
    text, (span,) = scrub.with_spans("call 9876543210 now", [{"start": 8, "end": 11, "kind": "", "annotator": "a"}])
    assert text[span["start"] : span["end"]] == "[PHONE]"


def test_planted_details_go_and_news_stays(eval_data):
    for language, sentences in privacy.ntrex(eval_data).items():
        assert privacy.missed(sentences, privacy.ZEROS[language], seed=1).total() <= 0.01 * len(sentences)
        # NTREX itself has a handle, a phone number and an e-mail address.
        assert [text for text in privacy.changed(sentences) if "@" not in text and "3680" not in text] == []
