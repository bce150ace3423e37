import json
from collections import Counter

import pyarrow as pa
import pytest
from pyarrow import parquet

import parakh
from parakh import ParakhError
from parakh.modeling.inputs.dataset import read_dataset
from parakh.modeling.inputs.disguises import undisguised
from parakh.modeling.inputs.folds import fold_of_groups
from parakh.modeling.inputs.spans import part_spans, sentence_spans
from parakh.modeling.inputs.view import View
from tests.support.releases import planted, variant, write_release


def foreign(folder, rows, names=None):
    """A dataset that Parakh did not make: one split, and no manifest."""
    features = {"label": {"_type": "ClassLabel", "names": names}} if names else {}
    table = pa.Table.from_pylist(rows).replace_schema_metadata(
        {"huggingface": json.dumps({"info": {"features": features}})}
    )
    parquet.write_table(table, folder / "rows.parquet")
    files = "- config_name: default\n  data_files:\n  - split: train\n    path: rows.parquet"
    (folder / "README.md").write_text(f"---\nconfigs:\n{files}\n---\n")
    return folder


def test_columns_that_state_the_label_reach_no_model(tiny_hemt, tmp_path):
    rows = planted(count=300)
    for row in rows:
        row |= {"label_basis": ("factcheck", "source")[row["label"]], "evidence": [{"id": "x"}] * row["label"]}
    release = write_release(tmp_path / "data", rows)
    assert parakh.train("hemt", release, tmp_path / "run", **tiny_hemt).evaluate(release).accuracy < 0.7


@pytest.mark.parametrize(("signal", "leak"), [("source", "source"), ("followers", "social")])
def test_metadata_that_the_audit_flagged_is_kept_out_unless_asked_for(tiny_hemt, tmp_path, signal, leak):
    release = write_release(tmp_path / "data", planted(signal, count=300), audit={"leaking_fields": [leak]})
    settings = tiny_hemt | {"cnn": False, "lstm": False, "epochs": 5, "patience": 5, "width": 64}
    careful = parakh.train("hemt", release, tmp_path / "careful", notify=(said := []).append, **settings)
    assert "kept out" in said[0]
    assert careful.record.notes == said[:1]
    assert careful.evaluate(release).accuracy < 0.7
    assert (
        parakh.train("hemt", release, tmp_path / "rash", keep_leaks=True, **settings).evaluate(release).accuracy > 0.9
    )


def test_the_statement_is_read_when_kind_predicts_the_label(tmp_path):
    rows = [row | {"text": row["text"] + " लंबा लेख" * 9 * row["label"]} for row in planted(count=300)]
    release = write_release(tmp_path / "data", rows, audit={"leaking_fields": ["kind"]})
    careful = parakh.train("linear", release, tmp_path / "careful")
    assert "`statement`" in careful.record.notes[0]
    assert careful.evaluate(release).accuracy < 0.7
    assert careful.predict("पूरा लेख", title="शीर्षक यहाँ।").text == "शीर्षक यहाँ"
    assert parakh.train("linear", release, tmp_path / "rash", field="text").evaluate(release).accuracy == 1


def test_withheld_texts_are_neither_learnt_nor_scored(tmp_path):
    rows = [row | {"text": None, "title": "शीर्षक"} if at % 4 == 0 else row for at, row in enumerate(planted("text"))]
    detector = parakh.train("linear", release := write_release(tmp_path / "data", rows), tmp_path / "run")
    assert detector.record.rows["train"] == 90
    assert "150 of 200 rows" in detector.record.notes[0]
    result = detector.evaluate(release)
    assert (result.rows, result.coverage.rows) == (30, 40)
    assert "`parakh hydrate`" in result.notes[0]


def test_a_release_of_statements_trains_on_them_and_one_of_links_points_to_hydrate(linear, tmp_path):
    statements = write_release(tmp_path / "statements", [row | {"text": None} for row in planted("text")])
    assert parakh.train("linear", statements, tmp_path / "run").evaluate(statements).accuracy == 1
    links = write_release(tmp_path / "links", [row | {"text": None, "statement": None} for row in planted()])
    for attempt in (lambda: parakh.train("linear", links, tmp_path / "other"), lambda: linear.evaluate(links)):
        with pytest.raises(ParakhError, match="parakh hydrate"):
            attempt()


def test_test_rows_have_no_say_in_a_run(tiny_hemt, tmp_path):
    rows = planted("text", pictures=True)
    spoilt = [row | {"label": 1 - row["label"], "source": "x"} if row["split"] == "test" else row for row in rows]
    first, second = (
        parakh.train("hemt", write_release(tmp_path / name, each), tmp_path / f"{name}-run", **tiny_hemt, cache_gb=0)
        for name, each in (("first", rows), ("second", spoilt))
    )
    assert first.predict("सरकार नदी", source="outlet-1") == second.predict("सरकार नदी", source="outlet-1")


@pytest.mark.parametrize("names", [["Real", "Fake"], None])
def test_another_dataset_is_read_by_the_names_of_its_classes(linear, tmp_path, names):
    labels = (1, 0) if names else ("fake", "real")
    dataset = foreign(
        tmp_path, [{"text": row["text"], "label": labels[row["label"]]} for row in planted("text")], names
    )
    with pytest.raises(ParakhError, match=r"no test split. Give --split train or all"):
        linear.evaluate(dataset)
    assert linear.evaluate(dataset, split="all").accuracy == 1


@pytest.mark.parametrize(
    ("row", "message"), [({"text": "a", "label": 1}, "neither fake nor real"), ({"body": "a", "label": 1}, "no 'text'")]
)
def test_classes_and_columns_are_never_guessed(tmp_path, row, message):
    with pytest.raises(ParakhError, match=message):
        read_dataset(foreign(tmp_path, [row]))


def test_validation_stories_are_set_aside_with_their_variants(tmp_path):
    rows = [row | {"split": "train"} for row in planted("text", count=120)]
    release = write_release(tmp_path / "data", rows, augmented=[variant(row, "copy") for row in rows])
    counts = parakh.train("linear", release, tmp_path / "run").record.rows
    assert counts["train"] == counts["variants"] == 120 - counts["validation"] == pytest.approx(100, abs=2)


def test_one_class_cannot_be_trained_on(tmp_path):
    release = write_release(tmp_path / "data", [row | {"label": 0} for row in planted(count=50)])
    with pytest.raises(ParakhError, match="40 fake and 0 real"):
        parakh.train("linear", release, tmp_path / "run")


def test_folds_are_even_in_size_and_class(release):
    rows = read_dataset(release).rows
    folds = fold_of_groups(rows, 5, seed=0)
    for label in (0, 1):
        sizes = Counter(folds[row.group] for row in rows if row.label == label).values()
        assert len(sizes) == 5
        assert max(sizes) - min(sizes) <= 1


def test_words_and_sentences_are_whole():
    text = "🙏 डॉ. शर्मा  ने किसा\u200bनों को मुफ़्त बिजली दी। ఆన్\u200cలైన్ don't https://t.co/a_b/c=1\n@some_one"
    assert [text[slice(*span)] for span in part_spans(text)] == [
        *("🙏", "डॉ", ".", "शर्मा", "ने", "किसा\u200bनों", "को", "मुफ़्त", "बिजली", "दी", "।"),
        *("ఆన్\u200cలైన్", "don't", "https://t.co/a_b/c=1", "@some_one"),
    ]
    assert [text[slice(*span)][-3:] for span in sentence_spans(text)] == ["दी।", "c=1", "one"]


def test_a_figure_is_one_part_with_its_sign():
    text = "(₹2,000), 2.5% -5°C 3:30 १,२०० COVID-19 #टैग_एक?!"
    expected = ["(", "₹2,000", "),", "2.5%", "-5", "°", "C", "3:30", "१,२००", "COVID", "-", "19", "#टैग_एक", "?!"]
    assert [text[slice(*span)] for span in part_spans(text)] == expected


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("vаccinе 𝐜𝐮𝐫𝐞 ｎｏｗ", "vaccine cure now"),
        ("सर\u200bका\xadर", "सरकार"),
        ("सरકार", "सरकार"),
        ("Россия 10² સરકાર। सरकार", "Россия 10² સરકાર। सरकार"),
    ],
)
def test_disguises_are_undone_and_other_text_is_left_alone(given, read):
    assert undisguised(given) == read


@pytest.mark.parametrize(
    ("links", "read"),
    [("host", "देखें t.co bbc.com"), ("remove", "देखें"), ("keep", "देखें https://t.co/Ab1 www.bbc.com/x")],
)
def test_links_are_kept_shortened_or_removed(links, read):
    assert View(links=links).prepared("देखें https://t.co/Ab1 www.bbc.com/x") == read


def test_no_pair_shows_a_held_out_picture_to_training(tmp_path):
    rows = planted("text", "picture", count=50)
    swapped = [variant(rows[0], f"swap-{at}", aligned=False, images=rows[at]["images"]) for at in (1, 3, 4)]
    release = write_release(tmp_path / "data", rows, misaligned=swapped)
    assert parakh.train("linear", release, tmp_path / "run").record.rows["pairs"] == 1
