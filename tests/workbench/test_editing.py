import csv
import json

import openpyxl
import pytest

from parakh import ParakhError
from parakh.corpus.folder import Corpus
from tests.support.newsroom import FORMULA, id_of, names, rows_by_name
from tests.support.workspaces import parakh


def decided(workspace):
    columns = ("label", "label_basis", "reason", "language", "topic", "statement", "duplicate_of")
    return {name: [row[column] for column in columns] for name, row in rows_by_name(workspace).items()}


def changed(workspace, before):
    return {name for name, values in decided(workspace).items() if values != before[name]}


def test_a_filter_is_relabelled_as_one_signed_batch_that_can_be_undone(own):
    before = decided(own)
    arguments = (
        "override",
        "--find",
        "quillfeather --status kept",
        id_of("nukta"),
        "--label",
        "real",
        "--reason",
        "True",
    )
    assert "would reach 3 items, of which 1 is a copy" in parakh(own, *arguments, "--dry-run").stdout
    assert (decided(own), own.batches()) == (before, [])

    assert parakh(own, *arguments, "--by", "Asha").returncode == 0
    (batch,) = own.batches()
    assert (batch.author, batch.summary, batch.reason, batch.size) == ("Asha", "label real", "True", 3)
    assert set(names(own.find(batch=batch.id))) == {"rumour", "copy", "nukta"}
    assert {"rumour", "nukta"} <= set(names(own.find(label="real", label_basis="override")))

    assert batch.id in parakh(own, "undo", "--by", "Ravi").stdout
    assert decided(own) == before
    with pytest.raises(ParakhError, match="Ravi has already undone"):
        own.undo(batch.id)
    with pytest.raises(ParakhError, match="nothing to undo"):
        own.undo()


@pytest.mark.parametrize(
    "change",
    [
        {"drop": True},
        {"topic": "water"},
        {"statement": "A new one"},
        {"language": "gu"},
        {"duplicate_of": id_of("telugu")},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_kind_of_override_survives_a_rerun_and_is_undone_whole(own, change):
    before = decided(own)
    own.override_many(map(id_of, ("nukta", "vaccine")), reason="Why", **change)
    own.curate()
    assert changed(own, before) - set(names(own.find(reason="withheld"))) == {"nukta", "vaccine"}
    own.undo()
    assert decided(own) == before


def test_undoing_a_batch_leaves_what_a_later_one_did(own):
    first = own.override_many(map(id_of, ("nukta", "vaccine")), label="real", topic="water", reason="First")
    own.override(id_of("nukta"), topic="floods", reason="Second")
    own.undo(first.batch.id)
    rows = rows_by_name(own)
    assert [(rows[name]["label"], rows[name]["topic"]) for name in ("nukta", "vaccine")] == [
        ("fake", "floods"),
        ("fake", None),
    ]


def test_an_item_is_moved_to_a_story_and_back(own):
    own.override(id_of("vaccine"), story=id_of("rumour"), reason="The same hoax")
    assert set(names(own.find(story=id_of("rumour")))) == {"rumour", "copy", "vaccine"}
    assert len({row["split"] for row in own.find(story=id_of("rumour"), status="kept")}) == 1
    own.undo()
    assert names(own.find(story=id_of("vaccine"))) == ["vaccine"]


def test_one_unknown_id_stops_the_whole_batch(own):
    before = decided(own)
    with pytest.raises(ParakhError, match="0" * 20):
        own.override_many([id_of("nukta"), "0" * 20], drop=True, reason="Why")
    assert (decided(own), own.batches()) == (before, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", "{0}  # a remark\n\n{1}\n"),
        ("ids.csv", "note,id\nx,{0}\ny,{1}\n"),
        ("ids.jsonl", '{{"id": "{0}"}}\n{{"id": "{1}"}}'),
    ],
)
def test_a_takedown_of_a_file_reaches_copies_and_is_undone(own, tmp_path, name, content):
    before = decided(own)
    (path := tmp_path / name).write_text(content.format(id_of("copy"), id_of("urdu")))
    assert parakh(own, "takedown", "--file", path, "--reason", "Asked").returncode == 0
    assert set(names(own.find(reason="taken_down"))) == {"rumour", "copy", "urdu"}
    own.undo()
    assert decided(own) == before


def test_a_takedown_is_listed_while_another_command_writes(own):
    with Corpus(own.root).writing():
        assert "next `curate` or `release`" in own.take_down_many([id_of("urdu")]).notes[0]
    own.curate()
    assert names(own.find(reason="taken_down")) == ["urdu"]


def test_a_filter_that_matches_nothing_or_is_empty_changes_nothing(own):
    done = parakh(own, "override", "--find", "zzzz", "--drop", "--reason", "Why", "--json")
    assert json.loads(done.stdout)["ids"] == []
    assert "needs words or a filter" in parakh(own, "takedown", "--find", "").stderr
    assert own.batches() == []


@pytest.fixture
def sheet(own, tmp_path):
    """Exported rows by name."""
    own.export_to(path := tmp_path / "exported.csv", own.find(source="posts").ids)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["external_id"]: row for row in csv.DictReader(file)}


def saved(sheet, path):
    """In another order, as after sorting."""
    lines = [list(next(iter(sheet.values()))), *(list(row.values()) for row in reversed(sheet.values()))]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(lines)
        return path
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["review.csv", "review.xlsx"])
def test_only_the_cells_that_were_changed_count(own, sheet, tmp_path, name):
    own.override(id_of("vaccine"), label="real", reason="Decided after the export")
    before = decided(own)
    assert own.apply_sheet(saved(sheet, tmp_path / name), reason="Nothing").batch is None

    sheet["nukta"] |= {"label": "REAL", "id": "1.2E+19"}
    sheet["urdu"]["status"] = "dropped"
    sheet["short"]["status"] = "kept"
    sheet["formula"]["topic"] = "lottery"
    sheet["telugu"]["text"] = "Another text"
    edit = own.apply_sheet(saved(sheet, tmp_path / name), reason="Second reading")
    rows = rows_by_name(own)
    assert changed(own, before) == {"nukta", "urdu", "short", "formula"}
    assert (rows["nukta"]["label"], rows["urdu"]["reason"], rows["short"]["reason"]) == ("real", "curator", None)
    assert (rows["formula"]["topic"], rows["formula"]["statement"]) == ("lottery", FORMULA)
    assert any("No override can set `text`" in note for note in edit.notes)
    own.undo()
    assert decided(own) == before


def test_every_wrong_cell_is_listed_at_once_with_what_it_takes(own, sheet, tmp_path):
    sheet["nukta"]["label"], sheet["urdu"]["language"], sheet["telugu"]["language"] = "flase", "Urdoo", "Hindi"
    with pytest.raises(ParakhError) as raised:
        own.apply_sheet(saved(sheet, tmp_path / "review.csv"), reason="Why")
    assert [line.partition(": ")[2] or line for line in str(raised.value).splitlines()] == [
        "`language` takes a language's code, such as hi, and not 'urdoo'.",
        "`label` takes fake, real or none, and not 'flase'.",
        "Nothing was changed.",
    ]


def test_a_language_that_would_drop_its_items_is_pointed_out(own):
    assert own.override_many([id_of("urdu")], language="Hindi", reason="Why", dry_run=True).notes == []
    [note] = own.override_many([id_of("urdu")], language="ta", reason="Why").notes
    assert "lacks ta" in note and rows_by_name(own)["urdu"]["reason"] == "language"


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"label": "maybe"}, "line 18.*label"),
        ({"status": "gone"}, "line 18"),
        ({"id": id_of("urdu")}, "Sort whole rows"),
    ],
    ids=["label", "status", "id"],
)
def test_a_wrong_cell_is_named_and_nothing_changes(own, sheet, tmp_path, cells, message):
    sheet["vaccine"]["label"] = "real"
    sheet["nukta"] |= cells
    with pytest.raises(ParakhError, match=message):
        own.apply_sheet(saved(sheet, tmp_path / "review.csv"), reason="Why")
    assert own.batches() == []
