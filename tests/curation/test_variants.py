import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pytest
from PIL import Image, ImageChops

from parakh.corpus.folder import Corpus
from parakh.curation.variants import pictures, wordnet
from parakh.curation.variants.attacks import ATTACKS, attack
from parakh.curation.variants.content_words import may_replace
from parakh.curation.variants.meaning import keeps_facts
from parakh.curation.variants.romanisation import romanised
from tests.support.pages import drawing, encoded
from tests.support.released import WITHOUT_MODELS, add, add_many, read
from tests.support.workspaces import configure

TEXTS = {
    "hi": ("सरकार ने किसानों को 15 लाख रुपये नहीं दिए, वीडियो पुराना है", ("15", "लाख", "नहीं")),
    "gu": ("સરકારે ખેડૂતોને ૫૦૦ રૂપિયા આપ્યા નથી, વીડિયો જૂનો છે", ("૫૦૦", "નથી")),
    "te": ("ప్రభుత్వం రైతులకు ఉచిత విద్యుత్ 24 గంటలు లేదు https://t.co/abc", ("24", "లేదు", "https://t.co/abc")),
}


def variants(workspace):
    workspace.curate(only=["augment"])
    return [variant for item in Corpus(workspace.root).store.items() for variant in item.current_variants]


@pytest.mark.parametrize("name", ATTACKS)
@pytest.mark.parametrize("language", TEXTS)
def test_an_attack_changes_words_but_no_figure_negation_or_link(name, language):
    text, protected = TEXTS[language]
    attacked = {attack(name, text, seed, share=0.5) for seed in range(10)}
    assert text not in attacked and len(attacked) > 1
    assert all(word in one for one in attacked for word in protected)
    assert attack(name, text, 3) == attack(name, text, 3)


def test_romanisation_is_what_people_type():
    assert list(map(romanised, ("सरकार", "भारत", "ખેડૂત", "ప్రభుత్వం"))) == ["sarkar", "bharat", "khedut", "prabhutvam"]


def test_a_changed_figure_or_negation_is_another_claim():
    assert keeps_facts("They didn't pay 5 lakh", "They did not give ५ lakh")
    assert not keeps_facts("They paid 5 lakh", "They paid 5 crore")
    assert not keeps_facts("सरकार ने पैसे दिए", "सरकार ने पैसे नहीं दिए")


def test_a_weekday_an_inflection_or_another_script_is_no_synonym():
    offers = [("साल", "वर्ष"), ("शनिवार", "रविवार"), ("लोग", "लोगों"), ("साल", "ਸਾਲ"), ("शहर", "दिल्ली")]
    assert [may_replace(*pair) for pair in offers] == [True, False, False, False, False]


@pytest.mark.parametrize("method", pictures._EDITS)
def test_a_picture_edit_depends_only_on_its_seed(method):
    original = encoded(drawing(1), quality=95)
    content, fields = pictures.edited(original, method, 7)
    assert pictures.edited(original, method, 7)[0] == content
    assert (fields["width"], fields["height"]) == (320, 240)
    assert ImageChops.difference(*(Image.open(BytesIO(one)) for one in (original, content))).getbbox()


def test_a_second_run_does_nothing_and_one_in_twenty_is_for_a_spot_check(workspace):
    configure(workspace, settings=WITHOUT_MODELS)
    add_many(workspace, range(400))
    made = variants(workspace)
    assert 0.03 < sum(variant["spot_check"] for variant in made) / len(made) < 0.07
    assert workspace.curate(only=["augment"])[-1].processed == 0


def test_pairs_are_exported_and_purging_erases_edited_pictures(workspace):
    configure(workspace, settings=WITHOUT_MODELS)
    ids = add_many(workspace, range(30), pictures=True)
    variants(workspace)
    assert {len(row["images"]) for row in workspace.export(variants=True) if row["aligned"] is False} == {1}
    configure(workspace, settings=f"seed = 7\n{WITHOUT_MODELS}")
    variants(workspace)
    assert workspace.purge(ids[0]).pictures == 3
    assert ids[0] not in {variant.get("donor") for variant in variants(workspace)}


def test_models_and_wordnets_rewrite_sentences_and_keep_their_facts(workspace):
    (workspace.root / "en.tab").write_text("# A wordnet\n1-n\teng:lemma\tcar\n1-n\teng:lemma\tautomobile\n")
    methods = '["synonyms", "back_translation", "paraphrase"]'
    configure(
        workspace,
        settings=f'[augment]\nadversarial = {methods}\nword_share = 0.5\nmin_similarity = 0.8\nwordnets.en = "en.tab"',
    )
    english = [
        "The government has given a new car to 15 teachers in the city.",
        "The police did not find any money in the house of the minister.",
        "Doctors say that drinking hot water every morning can kill the virus.",
        "The new law will make it easier for farmers to sell their crops.",
        "The house is very big and the garden is beautiful.",
    ]
    hindi = ["पिछले साल शहर में ज़्यादा बारिश हुई थी", "इस साल देश में ज़्यादा लोग बीमार हुए", "हर साल यहां ज़्यादा भीड़ होती है"]
    for language, texts in {"en": english, "hi": hindi}.items():
        for text in texts:
            add(workspace, text, "fake", text, given_split="test", declared_language=language)
    made = variants(workspace)
    assert Counter(variant["augmentation"] for variant in made).keys() == {"synonyms", "back_translation", "paraphrase"}
    texts = [variant["text"] for variant in made]
    # The small models offer "Scientists say", "did not find anything" and "have not paid".
    assert all("find any money" in text for text in texts if "police" in text)
    assert all(text.startswith("Doctors") for text in texts if "virus" in text)
    assert english[0].replace("car", "automobile") in texts
    assert any(not text.isascii() for text in texts) and not set(texts) & {*english, *hindi}
    for item in Corpus(workspace.root).store.items():
        assert all(keeps_facts(item.text, one["text"]) and one["similarity"] >= 0.8 for one in item.variants)


def test_the_english_wordnet_gives_synonyms_of_the_commonest_sense():
    if not wordnet.SYSTEM_WORDNET.is_dir():
        pytest.skip("install wordnet-base")
    known = wordnet.synonyms(str(wordnet.SYSTEM_WORDNET))
    assert "auto" in known["car"] and "railcar" not in known["car"]
    assert not known.keys() & {"week", "property"}


class Falsifier(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][1]["content"]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": asked.replace("15", "90")}}]}).encode())


def test_generated_fakes_are_marked_and_follow_their_parents_split(workspace):
    with ThreadingHTTPServer(("127.0.0.1", 0), Falsifier) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        endpoint = f'url = "http://127.0.0.1:{server.server_port}/v1"\nmodel = "any"\nshare = 1'
        configure(workspace, settings=f"[augment]\ntraining = []\nadversarial = []\n[augment.synthetic]\n{endpoint}")
        add(workspace, "train", "real", "The council opened 15 new schools today.", given_split="train")
        add(workspace, "test", "real", "The railway delayed 15 trains this morning.", given_split="test")
        add(workspace, "echoed", "real", "The museum was repaired after the festival.", given_split="train")
        add(workspace, "fake", "fake", "The river rose by 15 metres in a minute.", given_split="train")
        workspace.curate(only=["augment"])
        server.shutdown()
    folder = workspace.release("1").path
    rows = read(folder, "augmented") + read(folder, "adversarial")
    assert [(row["split"], row["label"], row["synthetic"], "90" in row["text"]) for row in rows] == [
        ("train", 0, True, True),
        ("test", 0, True, True),
    ]
