from itertools import permutations

import numpy as np
import pytest
from scipy.special import logit

import parakh
from parakh import ParakhError
from parakh.modeling.explaining.surrogates import lime, shapley
from tests.support.releases import COLOURS, NEUTRAL, SIGNS, picture, planted, write_release

FAKE_SIGN, REAL_SIGN = SIGNS["hi"]


def strongest(explanation):
    word = max(explanation.words, key=lambda word: word.weight)
    return explanation.text[word.start : word.end]


@pytest.mark.parametrize("parts", [1, 2, 3, 6])
def test_shapley_values_are_exact_when_the_samples_allow(parts):
    table = np.random.default_rng(0).normal(size=2**parts)
    expected, orders = np.zeros(parts), list(permutations(range(parts)))
    for order in orders:
        for place, part in enumerate(order):
            before = sum(2**one for one in order[:place])
            expected[part] += (table[before + 2**part] - table[before]) / len(orders)
    found = shapley(lambda masks: table[masks @ 2 ** np.arange(parts)], parts, 300, np.random.default_rng(0))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("surrogate", "samples"), [(shapley, 300), (lime, 5000)])
def test_sampled_weights_share_an_interaction_and_keep_to_their_budget(surrogate, samples):
    own, asked = np.random.default_rng(0).normal(size=40), []

    def game(masks):
        asked.extend(masks)
        return masks @ own + 2 * (masks[:, 0] & masks[:, 1])

    found = surrogate(game, 40, samples, np.random.default_rng(0))
    np.testing.assert_allclose(found, own + (np.arange(40) < 2), atol=0.2)
    assert len(asked) <= samples + 2


@pytest.mark.parametrize("method", ["deletion", "shap", "lime"])
@pytest.mark.parametrize(("sign", "label"), [(FAKE_SIGN, "fake"), (REAL_SIGN, "real")])
def test_the_planted_word_speaks_most_for_the_prediction(hemt, method, sign, label):
    found = hemt.explain(f"🙏 सरकार किसानों बिजली। गाँव {sign} बारिश", method=method)
    assert (found.label, strongest(found), found.language) == (label, sign, "hi")
    assert [found.text[word.start : word.end] for word in found.words][:3] == ["🙏", "सरकार", "किसानों"]
    assert found.sentences[1].weight > abs(found.sentences[0].weight)


@pytest.mark.parametrize(("sign", "method"), [(FAKE_SIGN, "deletion"), (REAL_SIGN, "shap"), ("", "deletion")])
def test_the_parts_add_up_to_the_distance_from_the_threshold(hemt, linear, sign, method):
    text = f"Jaipur News: सरकार {sign} नदी! ₹2,000 गाँव 🙏 https://t.co/x | Latest Updates"
    for detector, shown in ((linear, None), (hemt, picture(COLOURS[0]))):
        found = detector.explain(text, shown, method=method, samples=32)
        assert found.margin == pytest.approx(abs(logit(found.probability_fake) - logit(found.threshold)), abs=1e-3)
        assert sum(found.modalities.values()) == pytest.approx(found.margin, abs=1e-3)
        for parts, modality in ((found.words, "text"), (found.sentences, "text"), (found.regions, "picture")):
            assert sum(part.weight for part in parts) == pytest.approx(found.modalities.get(modality, 0), abs=1e-3)
        assert "".join(text[word.start : word.end] for word in found.words) == "".join(text.split())
        read = [text[word.start : word.end] for word in found.words if not word.ignored]
        assert read == f"सरकार {sign} नदी ₹2,000 गाँव".split()
        assert not any(word.weight for word in found.words if word.ignored)


def test_punctuation_that_moves_the_score_is_marked(tmp_path):
    rows = [row | {"text": row["text"].replace("।", "") + "।" * (1 - row["label"])} for row in planted()]
    detector = parakh.train("linear", write_release(tmp_path / "data", rows), tmp_path / "run", formatting="keep")
    found = detector.explain("सरकार बिजली गाँव नदी।")
    assert (found.label, strongest(found)) == ("fake", "।")


def test_a_text_that_gets_no_label_gets_no_weights(linear):
    found = linear.explain_all(["asdf qwer zxcv", f"सरकार {FAKE_SIGN}"], measure=True)
    assert [(item.label, len(item.words), bool(item.reason)) for item in found.items] == [
        (None, 0, True),
        ("fake", 2, False),
    ]


def test_a_long_article_is_narrowed_down_to_its_word(linear):
    words = (NEUTRAL["hi"] * 50)[:600]
    words[431] = FAKE_SIGN
    found = linear.explain(" ".join(words))
    sign = 1 if found.label == "fake" else -1
    assert np.argmax([sign * word.weight for word in found.words]) == 431


def test_attention_is_traced_back_to_the_text_as_it_was_given(hemt):
    plain = hemt.explain("सरकार बिजली नदी गाँव", picture(COLOURS[0]), method="attention")
    disguised = hemt.explain("सर\u200bकार   बिजली। नदी https://t.co/x गाँव", picture(COLOURS[0]), method="attention")
    first, second, river, village = (word.weight for word in plain.words)
    assert [word.weight for word in disguised.words] == pytest.approx([first, second, 0, river, 0, village])
    assert min(first, village) > 0
    assert sum(plain.modalities.values()) == pytest.approx(1)


def test_the_planted_corner_of_a_picture_is_found(tiny_hemt, tmp_path):
    release = write_release(tmp_path / "data", planted("picture"))
    detector = parakh.train("hemt", release, tmp_path / "run", **tiny_hemt | {"epochs": 4, "patience": 4})
    for colour in COLOURS:
        found = detector.explain("सरकार नदी", picture(colour))
        if found.modalities["picture"] > 1:  # the class that a grey picture is not taken for
            assert max(max(found.regions, key=lambda region: region.weight).box) <= 0.5
            assert found.modalities["picture"] > 3 * abs(found.modalities["text"])
            return
    pytest.fail("neither picture had any weight")


def test_a_sample_of_a_dataset_gives_global_words_and_measures(hemt, release):
    result = hemt.explain_all(release, sample=12, measure=True, samples=64)
    assert len(result.items) == 12
    assert result.words[0].word in {fake for fake, _ in SIGNS.values()}
    assert result.words[-1].word in {real for _, real in SIGNS.values()}
    assert result.quality["top_shift"] > 2 * result.quality["random_shift"]
    assert min(result.quality[name] for name in ("fidelity", "stability", "rationale_overlap")) > 0.8
    assert result.quality["rationale_chance"] < 0.2


@pytest.mark.parametrize("text", ["नदी", "🙏🙏", "नदी नदी"])
def test_the_shortest_texts_are_explained(hemt, text):
    for method in ("deletion", "shap", "lime", "attention"):
        assert len(hemt.explain(text, method=method, measure=True, abstain=False).words) == text.count("नदी")


def test_a_model_with_no_attention_says_so(linear):
    with pytest.raises(ParakhError, match="no attention"):
        linear.explain("सरकार नदी", method="attention")
