"""The checks that a translation or a variant still says what its source says."""

import pytest

from parakh.corpus.folder import Corpus
from parakh.corpus.languages import known_languages
from parakh.corpus.models import presets
from parakh.corpus.text import loose
from parakh.curation.language.scripts import words_by_script
from parakh.curation.neural.nli import Nli, load_nli
from parakh.curation.translation import negation
from parakh.curation.translation.alignment import aligned
from parakh.curation.variants import meaning
from parakh.curation.variants.rewriting import Rewriter, Sentence
from parakh.curation.variants.synonyms import Synonyms, listed_synonyms
from parakh.curation.wording import Phrases
from tests.support.encoders import tiny_text_encoder
from tests.support.released import add
from tests.support.workspaces import configure


def test_deberta_with_fewer_distances_gives_what_transformers_gives(tmp_path):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer, DebertaV2Config

    config = DebertaV2Config(
        vocab_size=AutoConfig.from_pretrained(tiny_text_encoder(tmp_path)).vocab_size,
        hidden_size=16,
        pooler_hidden_size=16,
        intermediate_size=16,
        initializer_range=0.4,
        num_hidden_layers=2,
        num_attention_heads=2,
        position_buckets=32,
        share_att_key=True,
        relative_attention=True,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        id2label=dict(enumerate(["CONTRADICTION", "NEUTRAL", "ENTAILMENT"])),
    )
    torch.manual_seed(0)
    plain = AutoModelForSequenceClassification.from_config(config).eval()
    plain.save_pretrained(tmp_path)
    ours, tokenizer = Nli(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    for pair in [("the river", "a ferry sails"), ("the river rose and fell " * 6, "a ferry"), ("it rose", "it fell")]:
        expected = plain(**tokenizer(*pair, return_tensors="pt")).logits.softmax(1)[0, [2, 0]].tolist()
        assert ours([pair])[0] == pytest.approx(expected, abs=0.002 if ours._model.dtype == torch.float32 else 0.05)


def test_a_word_list_may_have_exceptions():
    assert Phrases(["un*", "!unit*", "!uncle"]).found_in("An unhappy uncle of the United team, unwell") == [
        "unhappy",
        "unwell",
    ]


def test_sentences_are_aligned_though_one_was_split():
    source = ["बारिश हुई।", "नदी का पानी रात भर बढ़ता रहा और सुबह तक पुल के ऊपर से बहने लगा।", "कोई घायल नहीं हुआ।"]
    english = [
        "It rained.",
        "The river kept rising all night.",
        "By morning it ran over the bridge.",
        "Nobody was hurt.",
    ]
    assert aligned(" ".join(source), " ".join(english)) == list(
        zip(source, [english[0], " ".join(english[1:3]), english[3]], strict=True)
    )
    assert aligned(source[0], "") == [(source[0], "")]


@pytest.mark.parametrize(
    ("language", "source", "sound", "damaged"),
    [
        ("hi", "बिना टिकट वाले यात्री ट्रेन में न चढ़ें।", "should not board", "should board"),
        ("gu", "ટિકિટ વગરના મુસાફરોએ ટ્રેનમાં ન ચડવું જોઈએ.", "should not board", "should board"),
    ],
)
def test_a_negation_is_found_beside_one_that_could_stand_for_it(language, source, sound, damaged):
    nli = load_nli(presets()["small"].contradiction_model)

    def is_held(verb):
        found = negation.suspects(source, language, f"Passengers without a ticket {verb} the train.")
        return any(map(negation.is_confirmed, negation.judged(nli, found)))

    assert (is_held(sound), is_held(damaged)) == (False, True)


def test_a_rewriting_must_entail_its_parent_both_ways():
    nli = load_nli(presets()["small"].entailment_model)
    parent = "On Monday the court found that the lost bomb had never been armed."
    rewritings = {
        parent.replace("found", "determined"): True,
        parent.replace("court", "government"): False,
        parent.replace("lost", "stolen"): False,
        parent.replace("On Monday the", "The"): False,
        parent.replace("armed", "armed, as three experts had warned"): False,
    }
    assert meaning.entail_each_other(nli, [(parent, one) for one in rewritings]) == list(rewritings.values())


def test_a_variant_keeps_its_names_and_their_order():
    parent = "The police said that Asha Rao met Vikram in Pune."
    assert meaning.keeps_names(parent, "Asha Rao met Vikram in Pune, said the police.")
    for changed in ("Usha Rao met Vikram", "Vikram met Asha Rao", "Asha Rao met him"):
        assert not meaning.keeps_names(parent, parent.replace("Asha Rao met Vikram", changed))
    hindi, english = "मंत्री सुरेश ने दिल्ली में सभा की", "The minister Suresh held a meeting in Delhi"
    assert meaning.keeps_names(hindi, hindi.replace("सभा", "बैठक"), english)
    assert not meaning.keeps_names(hindi, hindi.replace("सुरेश", "रमेश"), english)
    assert not meaning.keeps_names(hindi, hindi.replace("दिल्ली", "मुंबई"))


def test_a_marathi_variant_takes_no_hindi():
    parent = "गावात पिण्याचे पाणी मिळत आहे"
    assert meaning.keeps_language(parent, "गावात पिण्याचे पाणी उपलब्ध आहे", "mr")
    assert not meaning.keeps_language(parent, "गांव में पीने का पानी मिल रहा है", "mr")
    assert meaning.is_foreign("पानी", "mr") and not meaning.is_foreign("पाणी", "mr")


@pytest.mark.parametrize("language", known_languages())
def test_listed_synonyms_are_in_their_script_and_change_no_fact(language):
    listed = listed_synonyms(language)
    assert listed
    for word, other in ((word, other) for word, others in listed.items() for other in others):
        assert set(words_by_script(f"{word} {other}")) == {known_languages()[language].script}, (word, other)
        assert loose(word) != loose(other) and meaning.keeps_facts(word, other), (word, other)


def test_a_word_with_another_sense_is_offered_but_not_replaced(bench):
    synonyms = Synonyms(bench.corpus)
    assert synonyms.replaced("हमें उम्मीद है", 1, "hi") == "हमें आशा है"
    assert synonyms.replaced("यह आशा है", 1, "hi") == "यह आशा है"
    assert synonyms.replaced("तो न्यायालयाचा आहे", 1, "mr") == "तो कोर्टाचा आहे"


def test_a_named_masked_language_model_is_asked_about_unlisted_words(bench):
    (bench.root / "empty").mkdir()
    sentence = Sentence("गांव में नया पुल अगले महीने खुलेगा", 1)
    assert Rewriter(bench.corpus).rewrite("synonyms", [sentence], "hi") == [None]
    bench.configure('checkpoints.masked_lm = "empty"')
    with pytest.raises(Exception, match="empty cannot be loaded"):
        Rewriter(bench.corpus).rewrite("synonyms", [sentence], "hi")


def test_without_the_nli_model_nothing_is_rewritten(workspace):
    (workspace.root / "empty").mkdir()
    configure(
        workspace, settings='checkpoints.entailment_model = "empty"\naugment.adversarial = ["synonyms", "invisible"]'
    )
    add(workspace, "a", "fake", "पिछले साल शहर में बारिश हुई थी", given_split="test", declared_language="hi")
    report = workspace.curate(only=["augment"])[-1]
    assert report.pending == 1 and "empty cannot be loaded" in report.notes[0]
    [item] = Corpus(workspace.root).store.items()
    assert [variant["augmentation"] for variant in item.variants] == ["invisible"]


def test_a_poor_way_back_or_a_language_beyond_the_nli_model_makes_no_variants(bench, monkeypatch):
    monkeypatch.setenv("PARAKH_MODELS", "default")
    rewriter = Rewriter(bench.corpus)
    assert [rewriter.offers("back_translation", code) for code in ("hi", "te")] == [True, False]
    assert [rewriter.offers("synonyms", code) for code in ("te", "kn")] == [True, False]
