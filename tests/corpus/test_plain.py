import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parakh.corpus.plain import plain_form


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("RT @some_one: “The Dam” didn't burst!!! 🙏🏽 https://t.co/Ab1", "the dam didnt burst"),
        ("किसानों को ₹२,००० और 2.5% ब्याज, पारा -5 पर।", "किसानों को ₹2000 और 2.5% ब्याज पारा -5 पर"),
        ("COVID-19 से 10-12 लोग #बीमार_हुए 1️⃣", "covid 19 से 10 12 लोग बीमार हुए 1"),
        ("Bihar Board 12th Result 2022 : आज आएंगे नतीजे", "आज आएंगे नतीजे"),
        ("The minister told the house: prices will fall", "the minister told the house prices will fall"),
        ("At 3:30 the bridge was closed", "at 3 30 the bridge was closed"),
        ("वह दु:खी होकर घर चला गया", "वह दु खी होकर घर चला गया"),
        ("Deaths in the flood so far: 45", "deaths in the flood so far 45"),
        ("Warning: stay home", "warning stay home"),
        ("Jaipur News Live | Rain hits the city", "rain hits the city"),
        ("突发：大桥今天关闭了。", "大桥今天关闭了"),
        ("🙏🙏 !!", ""),
    ],
)
def test_only_the_words_and_figures_stay(text, plain):
    assert plain_form(text) == plain


@pytest.mark.parametrize(
    "text",
    ["दिल्ली में आज बारिश की संभावना", "IPL 2023: రేపు మ్యాచ్ రద్దు అయింది", "Minister says: the dam is safe - for now"],
)
@pytest.mark.parametrize("label", ["", "Jaipur News: ", "बड़ी खबर:- ", "LIVE | UP Election 2022 : ", "Watch - "])
def test_labels_and_endings_change_nothing(text, label):
    for ending in ("", "।", ".", " |", "?!", "… https://example.org/a:b", " | Latest Updates", " - NDTV"):
        assert plain_form(label + text + ending) == plain_form(text)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text("aİß1२.,:|-%₹' \n#@/कि़्\u200d\ufe0f\u0301中"))
def test_a_plain_text_stays_as_it_is(text):
    assert plain_form(plain_form(text)) == plain_form(text)
