"""`evaluate` on files that are no release."""

import json
import shutil

import pytest
from openpyxl import Workbook

import parakh
from parakh import ParakhError
from tests.support.releases import COLOURS, picture, planted

ROWS = [(row["text"], ("fake", "real")[row["label"]]) for row in planted("text", count=20)]
# One label is wrong, so that reading the labels backwards would show.
ROWS[0] = ROWS[0][0], "real" if ROWS[0][1] == "fake" else "fake"


def write(path, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def test_a_table_is_read_however_it_is_saved(command, linear, tmp_path):
    write(tmp_path / "plain.csv", [("text", "label"), *ROWS])
    write(tmp_path / "bare.tsv", [(int(label == "fake"), text) for text, label in ROWS], "\t")
    book = Workbook()
    for row in (("खबर", "जाँच"), *ROWS):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    for number, (text, label) in enumerate(ROWS):
        (tmp_path / "texts" / label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / label / f"{number}.txt").write_text(text, encoding="utf-8")
    shutil.make_archive(tmp_path / "texts", "zip", tmp_path / "texts")
    write(tmp_path / "checks.csv", [("claim", "rating"), *((text, label == "real") for text, label in ROWS)])
    for arguments in (
        ["plain.csv"],
        ["bare.tsv", "--no-header", "--text", 2, "--label", 1, "--labels", "1=fake,0=real"],
        ["book.xlsx", "--text", "खबर", "--column", "label=जाँच"],
        ["texts"],
        ["texts.zip"],
        ["checks.csv"],
    ):
        scores = json.loads(command("evaluate", linear.folder, *arguments, "--json").out)
        assert (scores["split"], scores["rows"], scores["accuracy"]) == ("all", 20, 0.95), arguments


def test_a_tables_splits_sources_and_dates_are_used_and_what_is_left_out_is_counted(linear, tmp_path):
    rows = [
        (*row, ("train", "test")[at % 2], ("outlet-0", "new")[at < 4], f"{2020 + at // 10}-05-17")
        for at, row in enumerate(ROWS)
    ]
    faulty = [("नदी गाँव", "", "test", "", ""), ("", "fake", "test", "", "")]
    table = write(tmp_path / "rows.csv", [("text", "label", "split", "source", "date"), *rows, *faulty])
    result = parakh.evaluate(linear.folder, table)
    assert (result.split, result.rows, linear.evaluate(table, split="all").rows) == ("test", 10, 20)
    sizes = {by: {name: one.rows for name, one in result.slices[by].items()} for by in ("source", "time")}
    assert sizes == {"source": {"seen": 8, "unseen": 2}, "time": {"2020": 5, "2021": 5}}
    assert "first at line 23" in result.notes[0]
    assert "1 rows have no label, and are left out." in result.notes


def test_a_tables_pictures_are_scored(hemt, tmp_path):
    (tmp_path / "red.png").write_bytes(picture(COLOURS[0]))
    (text, label), table = ROWS[0], tmp_path / "rows.csv"
    [error] = hemt.evaluate(
        write(table, [("text", "label", "image"), (text, label, "red.png")])
    ).diagnostics.worst_errors
    assert error.probability_fake == pytest.approx(hemt.predict(text, tmp_path / "red.png").probability_fake)
    assert error.probability_fake != pytest.approx(hemt.predict(text).probability_fake)


def test_rows_of_one_class_have_no_macro_f1(command, linear, tmp_path):
    table = write(tmp_path / "fakes.csv", [("text",), *((text,) for text, label in ROWS[1:] if label == "fake")])
    result = linear.evaluate(table, label_all="fake")
    assert (result.accuracy, result.macro_f1, result.gain) == (1, None, None)
    assert "Macro-F1 " not in command("evaluate", linear.folder, table, "--label-all", "fake").out


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("absent.csv", {}, "absent.csv"),
        ("texts.csv", {}, "no labelled rows.*--label-all"),
        ("numbers.csv", {}, "--labels"),
        ("numbers.csv", {"config": "fair"}, "has no configs"),
        ("numbers.csv", {"labels": {0: "fake", 1: "real"}, "split": "test"}, "no test split. Give --split all"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(linear, tmp_path, name, options, message):
    write(tmp_path / "texts.csv", [("text",), ("नदी गाँव",)])
    write(tmp_path / "numbers.csv", [("text", "label"), ("नदी गाँव", 0), ("सड़क गाँव", 1)])
    with pytest.raises(ParakhError, match=message):
        linear.evaluate(tmp_path / name, **options)
