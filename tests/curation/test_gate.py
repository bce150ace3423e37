import numpy as np
import pytest

from benchmarks.translation_gate import ntrex, review_rates
from parakh.corpus.models import presets
from parakh.corpus.settings.models import GateSettings
from parakh.curation.amounts import amounts
from parakh.curation.neural.calibration import Calibration, coverage_notes
from parakh.curation.translation import gate
from parakh.curation.translation.scores import overlaps
from parakh.curation.transliteration.model import in_own_script

SOURCE = "मंत्री ने कहा कि सरकार इस साल 15 लाख किसानों को मुफ़्त बिजली नहीं देगी।"
ENGLISH = "The minister said that the government will not give free power to 1.5 million farmers this year."


def failed_checks(english, back=None):
    measured = gate.measure(gate.Translation("hi", SOURCE, english, back))
    reasons = gate.reasons(measured, "hi", GateSettings(), Calibration())
    return {reason.split(":")[0] for reason in reasons + gate.reasons_of_the_way_back(measured, GateSettings())}


def test_a_sound_translation_passes():
    assert failed_checks(ENGLISH, SOURCE.replace("15", "१५")) == set()


@pytest.mark.parametrize(
    ("check", "english"),
    [
        ("figures", ENGLISH.replace("1.5", "15")),
        ("figures", ENGLISH.replace("million", "billion")),
        ("figures", ENGLISH.replace("this year", "in 2019")),
        ("negation", ENGLISH.replace("not ", "")),
        ("length", "Not to 1.5 million farmers."),
        ("length", ""),
        ("loop", ENGLISH.replace("free power", "free power and free power and free power and")),
        ("script", SOURCE),
        ("untranslated", ENGLISH.replace("free power", "मुफ़्त बिजली")),
        ("untranslated", "mantri ne kaha ki sarkar is saal 15 lakh kisanon ko muft bijli nahin degi"),
    ],
)
def test_each_fault_is_named(check, english):
    assert check in failed_checks(english)


def test_a_short_translation_must_agree_better():
    def agreement(english):
        translation = gate.Translation("hi", SOURCE, english)
        [scores] = gate.meaning_scores(lambda texts: np.ones((len(texts), 1)), [translation], Calibration())
        return scores["agreement"]

    assert agreement("The government will give nothing.") < 0.8 < 1 <= agreement(ENGLISH)


def test_a_back_translation_is_checked_too():
    assert failed_checks(ENGLISH, SOURCE.replace("15", "50")) == {"figures"}
    assert "script" in failed_checks(ENGLISH, ENGLISH)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2 करोड़", "20 million"),
        ("૧,૫૦,૦૦૦", "150,000"),
        ("5 लोग", "five people"),
        ("3 వేల", "3,000"),
        ("25", "twenty-five"),
    ],
)
def test_one_amount_in_two_spellings(one, other):
    assert amounts(one).missing_from(amounts(other)) == amounts(other).missing_from(amounts(one)) == []


def test_overlap_scores_see_vowel_signs():
    scores = overlaps("राम ने सीता को पानी दिया", "रोमा ने सुता की पीने दया")
    assert scores["chrf"] < 40 < scores["ter"]


def test_an_unknown_embedder_is_said_to_be_uncalibrated():
    assert "not calibrated for hi" in coverage_notes("lab/other", {"hi"}, "beware")[0]
    assert coverage_notes("sentence-transformers/LaBSE", {"hi", "te"}, "beware") == []


@pytest.mark.parametrize(
    ("language", "roman", "native"),
    [
        ("hi", "bharat ki sarkar", "भारत की सरकार"),
        ("mr", "aahe aani", "आहे आणि"),
        ("gu", "ane che", "અને છે"),
        ("te", "mariyu oka", "మరియు ఒక"),
    ],
)
def test_transliteration_leaves_links_handles_and_acronyms(language, roman, native):
    rest = " BJP @someone https://example.org/ab 25"
    assert in_own_script(roman + rest, language) == native + rest


def test_damage_to_real_translations_is_caught(eval_data):
    kinds = ("sound", "figure", "half", "loop", "unrelated", "script", "negation lost")
    rates = review_rates(presets()["small"], ntrex(eval_data, held_out=True)[::8], "hi", kinds)
    assert rates["sound"] <= 0.06
    assert min(rates[kind] for kind in ("figure", "half", "loop", "unrelated", "script")) >= 0.94
    assert rates["negation lost"] >= 0.75
