import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import privacy
from parakh.corpus.personal.finder import PSEUDONYM, without_details
from parakh.corpus.personal.scrubber import Scrubber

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
        ("http://a.example/f?mobile=9876543250&m=r%40example.org", "http://a.example/f"),
        ("https://me:pw@a.example/x?id=4&token=abc, www.a.example/#key=z", "https://a.example/x?id=4, www.a.example/"),
        ("3456:7890:1234 or 3456/7890/1234 or 3456 · 7890 · 1234", "[AADHAAR] or [AADHAAR] or [AADHAAR]"),
        ("91234/56780, 9 1234 56780, 91234_56780, 91 23 45 67 80", "[PHONE], [PHONE], [PHONE], [PHONE]"),
        ("1.9123456780 2.8123456780", "1.[PHONE] 2.[PHONE]"),
        ("https://a.example/sale,ring:9123456780", "https://a.example/sale,ring:[PHONE]"),
        ("asha.m @ firm.example, asha at firm dot example", "[EMAIL], [EMAIL]"),
        ("H.No. 8-3-214, Vidya Nagar, Warangal 506001", "[ADDRESS], Warangal 506001"),
        ("Flat 7B, Lotus Apartments, Station Road, Surat", "[ADDRESS], Surat"),
        (
            "She lives at 45 Tilak Road, Indore, and C-12, Sector 9, Noida",
            "She lives at [ADDRESS], Indore, and [ADDRESS], Noida",
        ),
        ("मकान नंबर ४५, गली नंबर 3, शांति नगर, दिल्ली 110092", "[ADDRESS], दिल्ली 110092"),
        ("ઘર નંબર 14, શાંતિ નગર, સુરત; ఇంటి నంబర్ 8-2-293, గాంధీ నగర్", "[ADDRESS], સુરત; [ADDRESS]"),
        ("https://wa.me/919876543210", "https://wa.me/[PHONE]"),
        ("ring 91234,56780, Aadhaar 3456, 7890, 1234", "ring [PHONE], Aadhaar [CODE]"),
        ("Password: marsh42, OTP is 5831, पासवर्ड heron@77", "Password: [CODE], OTP is [CODE], पासवर्ड [CODE]"),
        ("passport no. Z7654321, a/c 204816325, XYZ7654321", "passport no. [CODE], a/c [CODE], [CODE]"),
        ("Join chat.whatsapp.com/Hj7Kq2LmN0pQ or t.me/+Zx81abQ", "Join chat.whatsapp.com/ or t.me/"),
        (
            "https://maps.example/?q=21.1702,72.8311 upi://pay?am=5&pn=Asha%20M",
            "https://maps.example/ upi://pay?am=5&pn=",
        ),
        ("at 17A Tilak Road Indore", "at [ADDRESS] Indore"),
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
        "on 12/05/2021 10:30:45, at 10:30 11:45 12:00, 120/80 130/90, train 12009/12010, 0.9876543210, 9 800 000 000",
        "12 road accidents, flat 50% off, On May 12, Gandhi Nagar had rain, in 1870, St. Martin's, 3 नगर निगम",
        "Aadhaar 2.0, passport 2025 rules, Aadhaar 250, account is 15000, खाता 253417 रुपये, 65000,70000, u/s 144",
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
    assert PSEUDONYM.findall(scrub("Twitter.com/Ram_K")) == names[:1]
    assert PSEUDONYM.findall(scrub("u/ram_k paypal.me/ram_k")) == names[:2]
    pasted = "[12/03, 8:01 pm] Ram K: It is shut\n[20:02, 12/03/2024] +91 91234 56780: Yes\n[Update 10:30] Police: No"
    assert scrub(pasted) == pasted.replace("Ram K", scrub.account("Ram K")).replace(
        "+91 91234 56780", scrub.account("+91 91234 56780")
    )
    assert without_details("a @ram b").split() == ["a", "@", "b"]


@pytest.mark.parametrize(
    ("address", "released"),
    [
        ("https://me:secret@a.example/news/1?id=4&phone=9876543210&sig=zz#key=z", "https://a.example/news/1?id=4"),
        ("https://a.example/city/articleshow/112345678.cms", "https://a.example/city/articleshow/112345678.cms"),
        ("https://x.com/ram_k/status/12?s=20", "https://x.com/i/status/12"),
        ("https://toots.example/users/ram/statuses/12/activity", "https://toots.example/web/statuses/12"),
        ("https://www.facebook.com/people/Ram-K/100012345678901/posts/99", "https://www.facebook.com/99"),
        ("https://www.facebook.com/permalink.php?story_fbid=7&id=100012345678901", "https://www.facebook.com/7"),
        ("https://twitter.com/WHO", "https://twitter.com/WHO"),
        ("https://www.facebook.com/people/Ram-K/100012345678901/", None),
        ("https://t.me/ram_k/12", None),
        ("https://wa.me/919876543210", None),
        ("https://a.example/u/ram@example.org/post", None),
        ("https://a.example/offer/98765-43210", None),
        ("https://ram_k.blogs.example/post", None),
        ("file:///home/ram/page.html", None),
    ],
)
def test_an_address_keeps_only_what_is_known_to_be_safe(address, released):
    assert scrub.address(address, ["Ram_K"]) == released


def test_an_id_that_may_be_personal_becomes_a_hash():
    personal = ("a@example.org", "wa_919123456781_3", "4111111111111111", "2345 6789 0123", "234567890124", "ram_k/12")
    assert [one for one in personal if not scrub.identifier(one, ["ram_k"]).startswith("id_")] == []
    assert [scrub.identifier(one) for one in ("1234567890123456789", "row-17")] == ["1234567890123456789", "row-17"]


def test_profile_links_lose_their_names():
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
