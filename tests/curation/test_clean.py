import pytest

from parakh.curation.clean import Clean, plain_text, statement
from tests.support.pages import prose


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("<p>पहला&nbsp;वाक्य</p><script>track()</script><p>दूसरा <b>वाक्य</b></p>", "पहला वाक्य\nदूसरा वाक्य"),
        ("Tom &amp;amp; Jerry &#8216;live&#8217;", "Tom & Jerry ‘live’"),
        ("a < b and I <3 <viral video>", "a < b and I <3 <viral video>"),
        ("http://127.0.0.1/?a=1&copy=2", "http://127.0.0.1/?a=1&copy=2"),
        ("ఆన్\u200cలైన్ दुसर्\u200dया \u095e 10²", "ఆన్\u200cలైన్ दुसर्\u200dया \u092b\u093c 10²"),
    ],
)
def test_markup_goes_and_text_stays(raw, clean):
    assert plain_text(raw) == clean


@pytest.mark.parametrize("text", ["पुल गिर गया।", "पुल गिर गया |", "“पुल गिर गया!”", "पुल गिर\nगया...", "'पुल गिर गया'।"])
def test_claims_and_headlines_end_alike(text):
    assert statement("claim", None, text) == statement("article", text, "The body.") == "पुल गिर गया"


def test_an_article_without_a_headline_states_its_first_sentence():
    assert statement("article", None, "The bridge fell. Nobody was hurt.") == "The bridge fell"


def test_the_long_minimum_is_for_articles_only(bench):
    for name, kind, count in (("49", "article", 49), ("50", "article", 50), ("claim", "claim", 3), ("two", "post", 2)):
        bench.add(name, "किसानों " * count, kind=kind)
    bench.add("emoji", "🙏 !!")
    bench.add("unspaced", "这座桥昨天倒塌了")
    bench.run(Clean)
    reasons = {name: item.reason for name, item in bench.items().items() if item.reason}
    assert reasons == {"49": "too_short", "two": "too_short", "emoji": "no_text"}


def test_prompts_leave_an_article_and_sentences_that_begin_alike_stay(bench):
    story = [prose(1), "Related cases were heard on Monday."]
    bench.add(
        "a", "\n".join([story[0], "Also Read: Ten bridges", "Advertisement", "यह भी पढ़ें - पुल", story[1]]), kind="article"
    )
    bench.run(Clean)
    assert bench.items()["a"].text.split("\n") == story


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("Warning <!-- this is not true", "Warning <!-- this is not true"),
        ("<b>Note</b> <not true> and a<b and c>d <!-- really", "Note <not true> and a<b and c>d <!-- really"),
        ("<p class='a'>Seen<!-- hidden --> on the <table> today</p>", "Seen on the <table> today"),
        ("<script> is a tag, and <i>this</i> stays", "<script> is a tag, and this stays"),
    ],
)
def test_a_word_in_angle_brackets_is_a_word(raw, clean):
    assert plain_text(raw) == clean
