import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parakh.corpus.text import figures, fold, normalise, sentences, without_links, words
from parakh.curation.duplicates.word_hashes import word_hashes


def hashes(text):
    return word_hashes([normalise(text)])[0].tolist()


def test_words_keep_their_vowel_signs():
    assert words("किसानों को मुफ़्त बिजली") == ["किसानों", "को", "मुफ़्त", "बिजली"]
    assert words("नकली वीडियो!") == ["नकली", "वीडियो"]
    assert words("આ વીડિયો ખોટો છે. ఇది నిజం కాదు") == ["આ", "વીડિયો", "ખોટો", "છે", "ఇది", "నిజం", "కాదు"]


def test_a_word_is_found_whole_and_never_inside_another():
    assert "दिल्ली" in words("दिल्ली में")
    assert "राम" not in words("रामायण")


@pytest.mark.parametrize(("one", "other"), [("कुल", "कल"), ("राम ने सीता को पानी दिया", "रोमा ने सुता की पीने दया")])
def test_vowel_signs_tell_texts_apart(one, other):
    assert fold(one) != fold(other)
    assert hashes(one) != hashes(other)


@pytest.mark.parametrize("word", ["ఆన్\u200cలైన్", "दुसर्\u200dया"])
def test_joiners_are_stored_but_not_compared(word):
    plain = word.replace("\u200c", "").replace("\u200d", "")
    assert words(normalise(word)) == [word]
    assert fold(word) == plain
    assert hashes(word) == hashes(plain)


def test_normalising_is_canonical_only():
    assert normalise("10²") == "10²"
    assert normalise("\u095e") == "\u092b\u093c"
    assert normalise(unicodedata.normalize("NFD", "లైన్ café")) == "లైన్ café"


def test_normalising_removes_what_cannot_be_seen():
    assert normalise("\ufeff एक\u00a0 दो\u200b \r\n\r\n तीन\x00\ud83d ") == "एक दो\nतीन"


@pytest.mark.parametrize("encoding", ["latin-1", "cp866"])
@pytest.mark.parametrize("text", ["OMG: दुसर्\u200dया दिवशी", "આ ખોટું છે", "ఇది నిజం కాదు"])
def test_mojibake_is_undone(text, encoding):
    assert normalise(text.encode().decode(encoding)) == text


def test_windows_mojibake_is_undone():
    assert normalise("Itâ€™s false") == "It’s false"
    assert normalise("à¤¸à¤¤à¥\x8dà¤¯ à¤¹à¥ˆ") == "सत्य है"


@pytest.mark.parametrize("text", ["voilà « déjà »", "Он очень рад, рев реки", "рев", "सही à¤¸à¤¤"])
def test_sound_text_is_not_taken_for_mojibake(text):
    assert normalise(text) == text


def test_dandas_and_emoji_are_not_words():
    assert words("🙏 यह झूठ है।❤️") == ["यह", "झूठ", "है"]


@pytest.mark.parametrize(
    "expected",
    [
        ["यह झूठ है।", "क्या आपने देखा?", "हाँ!"],
        ["डॉ. शर्मा ने 2.5 लाख दिए।", "फिर वे गए।"],
        ["Dr. A. Rao paid Rs. 500.", 'He said "no."', "Then he left."],
        ["ఇది నిజం కాదు.", "ఇది పాత వీడియో."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_line_break_ends_a_sentence_even_after_an_initial():
    assert sentences("Take vitamin C.\nIt helps") == ["Take vitamin C.", "It helps"]


def test_figures_are_read_in_any_digits_and_grouping():
    assert figures("१,२५,००० लोग, ૨.૫ ટકા, ౧౦ మంది, 1,2") == ["125000", "2.5", "10", "1", "2"]


def test_links_go_and_the_words_beside_them_stay():
    assert words(without_links("देखें https://t.co/a1?b=cयह pic.twitter.com/x and/or")) == ["देखें", "यह", "and", "or"]


def test_hashes_ignore_case_punctuation_and_the_kind_of_digit():
    assert hashes("PM ने ₹१,२५,००० दिए।") == hashes("pm ने, ₹125000 दिए |")


@pytest.mark.parametrize(("one", "other"), [("2.5", "25"), ("2.5", "2 5"), ("5%", "5"), ("₹5", "$5"), ("कलम", "कमल")])
def test_hashes_tell_apart(one, other):
    assert hashes(one) != hashes(other)


def test_only_words_with_digits_have_odd_hashes():
    assert [value % 2 for value in hashes("आज ५० लोग 5G पर")] == [0, 1, 0, 1, 0]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["कुल", "कल", "ఆన్\u200cలైన్", "Ab", "aB", "१२", "12", "।", "🙏", ""]))))
def test_hashing_a_batch_agrees_with_splitting_each_text(batch):
    texts = [" ".join(pieces) for pieces in batch]
    values, counts = word_hashes(texts)
    split = [words(fold(text)) for text in texts]
    assert counts.tolist() == [len(found) for found in split]
    assert values.tolist() == [hashes(word)[0] for found in split for word in found]
