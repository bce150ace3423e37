"""A detector reads no shortcut, and says when it cannot judge."""

from random import Random

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import parakh
from parakh import ParakhError
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.scope import Scope
from tests.support.releases import COLOURS, NEUTRAL, SIGNS, picture, planted, write_release

HEADLINE = f"सरकार बिजली {SIGNS['hi'][1]} गाँव"
MARKED = [f"{HEADLINE}।", f"Jaipur News: {HEADLINE}", f"“{HEADLINE}” 🙏 https://t.co/Ab1 | Latest Updates"]
BENGALI = "দিল্লিতে আজ বৃষ্টির সম্ভাবনা রয়েছে"


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    """The fakes end in a danda and the real rows have a prefix. Nothing else shows the label."""
    rows = planted(count=300)
    for row in rows:
        row["text"] = f"Jaipur News: {row['text']}" if row["label"] else f"{row['text']}।"
    return write_release(tmp_path_factory.mktemp("styled"), rows)


@pytest.mark.parametrize("model", ["linear", "handmade", "encoder", "auto"])
def test_marks_prefixes_and_links_change_no_score(styled, tiny, tmp_path, model):
    settings = {"encoder": tiny | {"epochs": 1}, "auto": {"candidates": "linear,handmade"}}.get(model, {})
    detector = parakh.train(model, styled, tmp_path, **settings)
    bare, *marked = (one.probability_fake for one in detector.predict_all([HEADLINE, *MARKED]))
    assert marked == pytest.approx([bare] * 3, abs=1e-5)
    result = detector.evaluate(styled)
    assert result.accuracy < 0.7
    assert [result.flips[name].share for name in ("closing mark", "prefix", "link")] == [0, 0, 0]


def test_keep_leaks_reads_the_formatting_and_evaluate_counts_the_flips(styled, tmp_path):
    result = parakh.train("linear", styled, tmp_path, keep_leaks=True).evaluate(styled)
    assert result.accuracy == 1
    assert result.flips["prefix"].rows == result.rows == 60
    assert max(result.flips[name].share for name in ("prefix", "no punctuation")) > 0.1
    assert result.flips["Latin script"].abstained == 60


def test_pictures_are_kept_out_where_having_one_gives_the_label_away(tiny, tmp_path):
    rows = [row | {"images": row["images"] * row["label"]} for row in planted("picture")]
    release = write_release(tmp_path / "data", rows, {"leaking_fields": ["images"]})
    careful = parakh.train("late", release, tmp_path / "careful", **tiny)
    assert all(words in careful.record.notes[0] for words in ("The pictures", "kept out"))
    assert careful.evaluate(release).accuracy < 0.7
    assert parakh.train("late", release, tmp_path / "rash", keep_leaks=True, **tiny).evaluate(release).accuracy > 0.9


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("asdf qwer zxcv", "not trained on the Latin script"),
        (BENGALI, "not trained on the Bengali script"),
        ("शेतकऱ्यांना मोफत वीज मिळणार असल्याची घोषणा सरकारने केली आहे", "not trained on Marathi"),
        ("12345 6789", "no words"),
        ("🙏🙏 !!", "nothing that the detector reads"),
    ],
)
def test_a_text_that_cannot_be_judged_gets_no_label_and_a_reason(linear, hemt, text, reason):
    for detector in (parakh.load_detector(linear.folder), hemt):
        found = detector.predict(text)
        assert (found.label, found.probability, found.probability_fake) == (None, None, None)
        assert reason in found.reason
    assert bool(linear.predict(text, abstain=False).label) == (text != "🙏🙏 !!")


def test_gibberish_in_a_language_of_training_is_declined(linear):
    assert "almost none of the words" in linear.predict("झटठ ढणथ घछफ", language="hi").reason


def test_a_word_or_two_is_too_short_unless_training_had_such_texts():
    sentences = [Example(f"सरकार ने {word} की घोषणा कर दी है", "hi") for word in ("योजना", "छुट्टी", "परीक्षा")] * 9
    assert "too short" in Scope.of(sentences).objection(Example("है है है है", "hi"))
    assert Scope.of(sentences).objection(Example("छुट्टी की घोषणा", "hi")) is None
    assert Scope.of([*sentences, Example("की", "hi"), Example("दी", "hi")]).objection(Example("है", "hi")) is None


def test_chinese_is_known_by_its_characters():
    rng = Random(0)
    texts = ["".join(rng.choices("大桥今天关闭了政府农民电力", k=12)) for _ in range(51)]
    scope = Scope.of([Example(text, "zh") for text in texts[1:]])
    assert scope.objection(Example(texts[0], "zh")) is None
    assert "almost none" in scope.objection(Example("魑魅魍魉饕餮", "zh"))


def test_real_headlines_are_judged_and_those_of_a_neighbouring_language_are_not(eval_data, tmp_path):
    from parakh.crawler.importing.tables import read_table

    def headlines(language):
        rows = read_table(eval_data / f"labelled/l3cube-indicnews/{language}_SHC_Valid.csv.gz")
        return Random(0).sample([row["text"] for _, row in rows if row["text"]], 2500)

    hindi = headlines("Hindi")
    rows = [row | {"text": text} for row, text in zip(planted(count=1500), hindi, strict=False)]
    detector = parakh.train("linear", write_release(tmp_path / "data", rows), tmp_path / "run")
    assert sum(one.label is None for one in detector.predict_all(hindi[1500:])) < 5
    assert sum(one.label is None for one in detector.predict_all(headlines("Marathi")[:200])) > 180


def test_evaluate_counts_the_rows_that_get_no_label(linear, tmp_path):
    rows = [row | {"split": "test"} for row in planted("text", count=20)]
    foreign = [row | {"id": f"bn-{row['id']}", "text": BENGALI, "language": "bn"} for row in rows[:3]]
    result = linear.evaluate(mixed := write_release(tmp_path / "mixed", rows + foreign))
    assert (result.rows, result.accuracy) == (20, 1)
    assert result.abstained == {"The detector was not trained on the Bengali script.": 3}
    assert linear.evaluate(mixed, abstain=False).rows == 23
    with pytest.raises(ParakhError, match=r"abstains on all 3 rows.*Bengali"):
        linear.evaluate(write_release(tmp_path / "foreign", foreign))


def test_a_picture_that_is_not_read_is_pointed_out(command, linear, hemt, tmp_path):
    (tmp_path / "red.png").write_bytes(red := picture(COLOURS[0]))
    assert "reads no pictures" in linear.predict(HEADLINE, red).note
    assert linear.predict(HEADLINE).note is hemt.predict(HEADLINE, red).note is None
    for name in ("predict", "explain"):
        assert "reads no pictures" in command(name, linear.folder, "--text", HEADLINE, "--picture", "red.png").err


@pytest.mark.parametrize(
    ("leaks", "settings", "weighted"),
    [(["text"], {}, True), ([], {}, False), (["text"], {"style_weights": False}, False)],
)
def test_style_weights_keep_a_model_from_learning_length(tmp_path, leaks, settings, weighted):
    """Nine in ten fakes are long and nine in ten real rows short, and nothing else tells them apart."""
    rows, rng = planted(count=600), Random(0)
    for at, row in enumerate(rows):
        is_long = (row["label"] == 0) == bool(at // 5 % 10)
        row["text"] = " ".join(rng.choices(NEUTRAL["hi"], k=30 if is_long else 4))
    release = write_release(tmp_path / "data", rows, {"leaking_fields": leaks})
    by_length = make_pipeline(FunctionTransformer(lambda texts: [[len(text)] for text in texts]), LogisticRegression())
    detector = parakh.train(by_length, release, tmp_path / "run", **settings)
    short, long = (one.probability_fake for one in detector.predict_all([HEADLINE, " ".join([HEADLINE] * 8)]))
    assert (long - short < 0.25, long - short > 0.6) == (weighted, not weighted)
    assert any("weighted" in note for note in detector.record.notes) == weighted
