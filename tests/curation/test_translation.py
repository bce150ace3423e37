import gzip
import json
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.languages import known_languages
from parakh.corpus.models import loading, presets
from parakh.curation.clean import Clean
from parakh.curation.language.step import Identify
from parakh.curation.neural import embedder
from parakh.curation.translation.local import LocalEngine
from parakh.curation.translation.step import Translate
from parakh.curation.translation.translator import Translator

NUMBERS = (3, 5, 8, 12, 40, 76)
BOOKS = [(f"माझ्याकडे {number} पुस्तके आहेत।", f"I have {number} books.") for number in NUMBERS]
SOURCE = "सरकार ने किसानों को 500 रुपये देने की घोषणा की है।"
ENGLISH = "The government has announced that it will give farmers 500 rupees."


def translate(bench):
    return bench.run(Clean, Identify, Translate)[-1]


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: pytest.fail(f"{name} was called"))


@pytest.fixture(scope="module")
def pairs(eval_data):
    with gzip.open(eval_data / "parallel/tatoeba_en_mr.tsv.gz", "rt", encoding="utf-8") as lines:
        rows = [line.split("\t") for line in lines][9000:21000:1000]
    return [*BOOKS, *((marathi, english) for english, marathi, _ in rows)]


@pytest.fixture(scope="module")
def marian(pairs, tmp_path_factory):
    from tests.support.translators import train_marian

    train_marian(folder := tmp_path_factory.mktemp("models") / "tiny-marian", pairs)
    return folder


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """Tiny models are converted here, and the embedder is taken from the user's cache beforehand."""
    embedder.load_embedder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", None)
    monkeypatch.setenv("PARAKH_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def marathi_bench(bench, marian, own_cache):
    bench.configure(f'[translation.directions]\nmr-en = "{marian}"\nen-mr = "{marian}"')
    return bench


def test_marian_translates_each_sentence_once_and_loses_none(marathi_bench, pairs, monkeypatch):
    asked, engine = [], LocalEngine.__call__
    monkeypatch.setattr(LocalEngine, "__call__", lambda self, texts: asked.extend(texts) or engine(self, texts))
    marathi, english = zip(*pairs, strict=True)
    translator = Translator(marathi_bench.corpus)
    there, back = zip(*translator.round_trip(marathi, "mr"), strict=True)
    # Some processors round int8 more coarsely, and so tiny a model may then stumble on the rarer words.
    assert there == english and back[:6] == marathi[:6] and all(back)
    text = f"{' '.join(marathi[:6])}\n{marathi[0]}"
    assert translator.translate([text], "mr", "en") == [f"{' '.join(english[:6])}\n{english[0]}"]
    assert sorted(asked) == sorted(marathi + english)


def test_the_step_keeps_both_translations_with_scores_engine_and_licence(marathi_bench):
    text = " ".join(marathi for marathi, _ in BOOKS)
    marathi_bench.add("native", text)
    marathi_bench.add("english", "The ferry sails again on Monday.")
    assert translate(marathi_bench).processed == 1
    item, english = marathi_bench.items().values()
    assert (item.text, item.back_translation, item.translation_status) == (text, text, "accepted")
    assert item.text_en == " ".join(english for _, english in BOOKS)
    assert (item.translation["engine"], item.translation["licence"]) == ("tiny-marian", "cc-by-2.0")
    scores = item.translation["scores"]
    assert [scores[name] for name in ("round_trip", "chrf", "bleu", "ter")] == [1, 100, 100, 0]
    assert english.text_en is None


def test_a_new_threshold_or_a_second_run_uses_no_model(marathi_bench, monkeypatch):
    marathi_bench.add("a", BOOKS[0][0] + BOOKS[1][0])
    translate(marathi_bench)
    forbid(monkeypatch, embedder, "load_embedder")
    forbid(monkeypatch, Translator, "engine")
    assert translate(marathi_bench).processed == 0
    settings = (marathi_bench.root / "parakh.toml").read_text()
    marathi_bench.configure(f"{settings}\n[translation.gate]\nmin_agreement.mr = 3")
    assert translate(marathi_bench).processed == 0
    assert marathi_bench.items()["a"].translation_status == "review"


def test_noise_passes_through(marathi_bench):
    noise = ["!!! 🙏🙏 #viral", "https://example.org/a 2024", ""]
    assert Translator(marathi_bench.corpus).translate(noise, "mr", "en") == noise


def test_an_overlong_sentence_is_translated_in_parts(marathi_bench, monkeypatch):
    engine = Translator(marathi_bench.corpus).engine("mr", "en")
    given = []
    monkeypatch.setattr(engine._model, "generate", lambda inputs, *_: given.extend(inputs) or [""] * len(inputs))
    engine([sentence := "माझ्याकडे 3 पुस्तके आहेत, " * 60])
    assert [token for tokens in given for token in tokens[1:]] == engine._model.tokens(sentence)
    assert max(map(len, given)) < engine._model.longest


def test_a_wrong_target_token_is_refused(bench, marian, own_cache):
    bench.configure(f'[translation]\nmodel = {{ model = "{marian}", prefix = ">>mr<<" }}')
    bench.add("a", BOOKS[0][0])
    assert "no language token >>mr<<" in translate(bench).notes[0]


def test_nllb_gets_its_language_tokens(bench, own_cache):
    from tests.support.translators import train_nllb

    train_nllb(bench.root / "tiny-nllb", BOOKS)
    bench.configure('[translation]\nmodel = "tiny-nllb"')
    assert Translator(bench.corpus).round_trip([BOOKS[2][0]], "mr") == [BOOKS[2][::-1]]


def test_a_real_round_trip_through_german(bench):
    bench.configure('languages = ["de"]')
    bench.add("a", "Das Haus ist sehr groß. Die Stadt hat 25 Schulen.", declared_language="de")
    translate(bench)
    item = bench.items()["a"]
    assert all(word in item.text_en.lower() for word in ("house", "city", "25"))
    assert all(word in item.back_translation for word in ("Haus", "25"))
    assert (item.translation["engine"], item.translation["licence"]) == ("google/flan-t5-small", "apache-2.0")
    assert item.translation["scores"]["round_trip"] > 0.55


def test_without_a_translator_items_wait_and_imported_translations_are_gated(bench):
    bench.add("waits", "गांव में नया पुल अगले महीने खुलेगा।")
    bench.add("sound", SOURCE, given_text_en=ENGLISH)
    bench.add("wrong", SOURCE, given_text_en=ENGLISH.replace("500", "5000"))
    bench.add("romanised", "sarkar ne kisano ko 500 rupaye dene ki ghoshna ki hai", given_text_en=ENGLISH)
    bench.add("strayed", SOURCE, given_text_en=ENGLISH, given_back_translation="कल शाम को मैच में 500 लोग बारिश में भीग गए।")
    for _ in range(2):
        report = translate(bench)
        assert (report.pending, report.failed, len(report.notes)) == (1, 0, 2)
        assert report.notes[1].startswith("The gate doubts 2 ")
    found = {name: item.translation_status for name, item in bench.items().items()}
    assert found == {
        "waits": None,
        "sound": "accepted",
        "wrong": "review",
        "romanised": "accepted",
        "strayed": "review",
    }
    assert bench.items()["wrong"].translation["reasons"][0] == "figures: the translation lacks 500"


def test_only_suspects_meet_the_nli_model_and_they_wait_for_it(bench):
    source, english = f"{SOURCE} किसान इससे खुश नहीं हैं।", f"{ENGLISH} The farmers are unhappy with this."
    (bench.root / "empty").mkdir()
    bench.configure('checkpoints.contradiction_model = "empty"')
    bench.add("plain", SOURCE, given_text_en=ENGLISH)
    assert translate(bench).pending == 0
    bench.add("sound", source, given_text_en=english)
    bench.add("lost", source, given_text_en=english.replace("are unhappy", "are only too happy"))
    assert translate(bench).pending == 2
    # By themselves, the word lists are wrong about both.
    assert [item.translation_status for item in bench.items().values()] == ["accepted", "review", "pending"]
    bench.configure()
    translate(bench)
    reasons = [item.translation["reasons"] for item in bench.items().values()]
    assert reasons == [[], [], ["negation: the translation adds or drops one in sentence 2"]]


def test_a_poor_way_back_advises_and_does_not_hold(bench, marian, own_cache, monkeypatch):
    def verdict(poor):
        back = f'{{ model = "google/flan-t5-small", poor = {poor} }}'  # it cannot write Marathi
        bench.configure(f'[translation.directions]\nmr-en = "{marian}"\nen-mr = {back}')
        translate(bench)
        item = bench.items()["a"]
        return item.translation_status, item.translation["reasons"], item.translation["advice"]

    bench.add("a", " ".join(marathi for marathi, _ in BOOKS))
    status, reasons, advice = verdict("false")
    assert (status, advice) == ("review", []) and reasons
    forbid(monkeypatch, Translator, "engine")
    assert verdict("true") == ("accepted", [], reasons)


def test_the_default_preset_translates_every_language_both_ways():
    translators = presets()["default"].translators
    for code, language in known_languages().items():
        if code != "en":
            assert f"{code}-en" in translators and translators[f"en-{code}"].prefix == f">>{language.iso3}<<"


def test_the_curator_is_told_of_a_language_that_the_embedder_does_not_cover(bench):
    bench.add("a", "ప్రభుత్వం రైతులకు 500 రూపాయలు ఇస్తామని ప్రకటించింది.", given_text_en=ENGLISH)
    assert "does not cover te" in translate(bench).notes[0]


def test_a_checkpoint_that_cannot_be_loaded_is_named(bench):
    (bench.root / "empty").mkdir()
    bench.configure('[translation]\nmodel = "empty"')
    bench.add("a", SOURCE)
    (note,) = translate(bench).notes
    assert note.startswith("1 item is pending, since empty cannot be loaded")
    assert "\n" not in note


def test_a_gated_checkpoint_names_the_remedy(site):
    from huggingface_hub import hf_hub_download

    from tests.support.site import Reply

    site["/lab/gated/resolve/main/config.json"] = Reply("", 401, {"X-Error-Code": "GatedRepo"})
    site.RequestHandlerClass = type("Hub", (site.RequestHandlerClass,), {"do_HEAD": site.RequestHandlerClass.do_GET})
    with pytest.raises(ModelUnavailableError, match=r"lab/gated is gated.*HF_TOKEN"), loading("lab/gated"):
        hf_hub_download("lab/gated", "config.json", endpoint=site.url(), token=False)


def test_without_the_models_extra_the_command_succeeds(bench):
    bench.add("claim", "A crocodile lives under the jetty", kind="claim", rating="False")
    bench.add("wrong", SOURCE, given_text_en=ENGLISH.replace("500", "50"), given_back_translation=SOURCE)
    bench.add("sound", SOURCE, given_text_en=ENGLISH, given_back_translation=SOURCE)
    absent = ("torch", "transformers", "ctranslate2", "sacrebleu", "huggingface_hub", "tokenizers")
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); from parakh.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "-C", bench.root, "curate"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    remedied = {line.partition(":")[0] for line in done.stdout.splitlines() if "pip install '.[models]'" in line}
    assert remedied >= {"embed", "translate"}
    assert [item.translation_status for item in bench.items().values()] == [None, "review", "pending"]
    assert bench.items()["claim"].normalised_text == "crocodile lives under jetty"


class Api(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        answers = {SOURCE: ENGLISH, ENGLISH: SOURCE}
        if self.path == "/translate":
            reply = {"translatedText": [answers[text] for text in body["q"]]}
        else:
            reply = {"choices": [{"message": {"content": answers.get(body["messages"][-1]["content"], "Hello.")}}]}
        self.send_response(self.server.statuses.pop() if self.server.statuses else 200)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def api(bench, monkeypatch):
    monkeypatch.setenv("PARAKH_TRANSLATION_KEY", "s3cret")
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.requests, server.statuses = [], []
        server.use = lambda kind: bench.configure(
            f'[translation.api]\nkind = "{kind}"\nurl = "http://127.0.0.1:{server.server_port}"\nmodel = "m"'
        )
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", ["libretranslate", "openai"])
def test_an_api_stands_in_for_a_missing_checkpoint(bench, api, kind):
    api.use(kind)
    api.statuses.append(429)
    bench.add("a", SOURCE)
    translate(bench)
    item = bench.items()["a"]
    assert (item.text_en, item.translation_status, item.translation["engine"]) == (ENGLISH, "accepted", f"{kind}:m")
    assert len(api.requests) == 3
    assert "s3cret" in str(api.requests[0])


def test_a_model_that_refuses_a_temperature_is_asked_without_one(bench, api):
    api.use("openai")
    api.statuses.append(400)
    engine = Translator(bench.corpus).engine("hi", "en")
    assert engine([SOURCE]) == engine([SOURCE]) == [ENGLISH]
    assert ["temperature" in body for _, _, body in api.requests] == [True, False, False]
    api.statuses.append(400)
    with pytest.raises(ModelUnavailableError, match="answered 400"):
        engine([SOURCE])


def test_an_api_that_refuses_leaves_items_pending_until_it_answers(bench, api):
    api.use("libretranslate")
    api.statuses.append(403)
    bench.add("a", SOURCE)
    (note,) = translate(bench).notes
    assert "answered 403" in note
    assert "s3cret" not in note
    assert translate(bench).processed == 1


def test_romanised_text_reaches_the_engine_in_its_own_script(bench, api):
    api.use("openai")
    bench.add("a", text := "sarkar ne kaha hai ki yah nahi hoga")
    translate(bench)
    assert api.requests[0][2]["messages"][-1]["content"].startswith("सरकार ने कहा है")
    assert bench.items()["a"].text == text
