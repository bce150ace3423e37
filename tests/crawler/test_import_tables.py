import csv
import io
import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pytest

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.formats import format_names
from parakh.crawler.importing.tables import read_table
from tests.support.files import columnar, gzipped, ods, xlsx, zipped
from tests.support.pages import drawing, encoded, prose
from tests.support.workspaces import configure, parakh

HEADER = ["id", "text", "label", "language", "date", "likes"]
ROWS = [
    [1, "सरकार ने किसानों को मुफ़्त बिजली दी, मंत्री बोले", "real", "hi", "2024-03-15", 1234],
    [2, 'He said "the moon is cheese"; owners agree', "fake", "en", "2024-01-02", 0],
    [3, "ગુજરાતમાં ભારે વરસાદ\nબીજી લીટી", "fake", "gu", "2023-12-25", 1200000],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
RESPELT = [
    ["१", ROWS[0][1], "TRUE", "Hindi", "१५ मार्च २०२४", "१,२३४"],
    ["2.0", f" {ROWS[1][1]} ", "Fake", "en-IN", "02/01/2024", "0.0"],
    [3, ROWS[2][1], "FALSE", "guj", "25/12/2023", "12,00,000"],
]


def delimited(rows=(HEADER, *ROWS), **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook():
    dated = ([*row[:4], datetime.fromisoformat(row[4]), row[5]] for row in ROWS)
    return xlsx([["These are notes"]], [["Claims"], [], HEADER, *dated])


SAVED = {
    "semicolons.csv": delimited(delimiter=";"),
    "tabs.txt": delimited(delimiter="\t"),
    "quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "bom.csv": delimited().encode("utf-8-sig"),
    "wide.tsv": delimited(delimiter="\t").encode("utf-16"),
    "unmarked.tsv": delimited(delimiter="\t").encode("utf-16-le"),
    "fullwidth.csv": delimited().replace("real", "ｒｅａｌ"),
    "commas.jsonl": "".join(f"{json.dumps(record)},\n" for record in RECORDS),
    "crlf.csv": delimited().replace("\n", "\r\n"),
    "packed.csv.gz": gzipped(delimited()),
    "untidy.csv": delimited([["News, March"], [], HEADER, ROWS[0], [], [""] * 6, HEADER, *ROWS[1:]]),
    "respelt.csv": delimited([["ID", " Tweet Text", "Class", "LANG", "Published At", "like_count"], *RESPELT]),
    "spaces.csv": delimited().replace("ने ", "ने\xa0"),
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"count": 3, "data": RECORDS}).encode("utf-16"),
    "named.json": json.dumps({"news": RECORDS}),
    "columns.json": json.dumps({name: {str(n): row[name] for n, row in enumerate(RECORDS)} for name in HEADER}),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl.gz": gzipped("\n\n".join(map(json.dumps, RECORDS))),
    "book.xlsx": workbook(),
    "book.xlsx.gz": gzipped(workbook()),
    "book.xls": (Path(__file__).parent / "data/table.xls").read_bytes(),
    "misnamed.xls": workbook(),
    "book.ods": ods([HEADER, *ROWS]),
    "table.zip": zipped({"news/table.csv": delimited(), "news/README.txt": "About it", "__MACOSX/._table.csv": b"\0"}),
    "zips.zip": zipped({"inner.zip": zipped({"book.xlsx": workbook()})}),
    "escapes.csv": delimited().replace("વરસાદ", "વરસાદ_x000D_"),
    "table.parquet": columnar(pa.Table.from_pylist(RECORDS)),
    "table.parquet.gz": gzipped(columnar(pa.Table.from_pylist(RECORDS))),
}


def column(workspace, name):
    return [row[name] for row in workspace.export()]


def given(workspace, name):
    with workspace._reading() as corpus:
        return [getattr(item, name) for item in corpus.store.items()]


@pytest.mark.parametrize("name", SAVED)
def test_a_table_saved_another_way_is_the_same_items(workspace, save, name):
    assert workspace.import_files(save("clean.csv", delimited()), source="s").added == 3
    report = workspace.import_files(save(name, SAVED[name]), source="s")
    assert (report.rows, report.added, report.bad, report.files[0].warnings) == (3, 0, 0, {})
    assert given(workspace, "given_label") == ["real", "fake", "fake"]
    assert given(workspace, "declared_language") == ["hi", "en", "gu"]
    assert column(workspace, "published_at") == [row[4] for row in ROWS]
    assert column(workspace, "social") == [{"likes": row[5]} for row in ROWS]


def test_a_code_page_is_named_and_never_guessed(workspace, save):
    path = save("a.csv", "text,label,année,date\nIt’s a café rumour,fake,,\nplain,real,,été\n".encode("cp1252"))
    (file,) = json.loads(parakh(workspace, "import", path, "--source", "s", "--json").stdout)["files"]
    assert "--encoding cp1252" in file["problems"][0]["message"]
    assert workspace.import_files(path, source="s", encoding="cp1252").added == 1
    assert column(workspace, "text") == ["plain", "It’s a café rumour"]
    with pytest.raises(ParakhError, match="line 2: it is not valid UTF-8"):
        list(read_table(path))


def test_short_utf_8_is_never_taken_for_a_code_page(workspace, save):
    text = "One patient remains in the ward.\u200b \u200b Yesterday 1057 tests were done"
    workspace.import_files(save("a.csv", f"text,label\n{text},real\n"), source="s")
    assert column(workspace, "text") == [text]


def test_read_table_gives_lines_and_lower_case_names(save):
    path = save("votes.csv", 'Round 1\nItem;Annotator\n"a\nb";x\nc;y\n')
    assert list(read_table(path, ["item"])) == [
        (3, {"item": "a\nb", "annotator": "x"}),
        (5, {"item": "c", "annotator": "y"}),
    ]
    with pytest.raises(ParakhError, match="line 2: it has 3 cells"):
        list(read_table(save("bad.csv", "a,b\n1,2,3\n")))


def test_bad_rows_are_reported_by_line_and_stop_nothing(workspace, save):
    lines = ["id,text,label", "1,दिल्ली की खबर,fake", '2,"never closed,real', "3,third,real", "4,a,b,fake", "5,,fake"]
    content = "\n".join([*lines, '6,"sixth, quoted",real', "7,bro\udcffken,real", "8,last,fake"])
    file = workspace.import_files(save("a.csv", content.encode(errors="surrogateescape")), source="s").files[0]
    assert [problem.line for problem in file.problems] == [3, 5, 6, 8]
    assert (file.rows, file.added, file.bad) == (8, 4, 4)
    assert column(workspace, "text") == ["दिल्ली की खबर", "third", "sixth, quoted", "last"]


def test_bad_json_lines_fail_alone(workspace, save):
    lines = [
        '{"text": "one", "tweets": []}',
        "{broken",
        "7",
        "[" * 100_000,
        '{"text": {"a": 1}}',
        '{"text": "two", "label": "fake"}',
    ]
    file = workspace.import_files(save("a.jsonl", "\n".join(lines)), source="s").files[0]
    assert [problem.line for problem in file.problems] == [2, 3, 4, 5]
    assert given(workspace, "given_label") == [None, "fake"]


def test_a_quote_in_a_tsv_is_text(workspace, save):
    workspace.import_files(save("a.tsv", 'text\tlabel\n"Open quote\tfake\n"Half" quoted\treal\n'), source="s")
    assert column(workspace, "text") == ['"Open quote', '"Half" quoted']


def test_no_row_overwrites_another(workspace, save):
    train = save("train.csv", "id,text,label\n1,a,fake\n1,b,real\n2,c,real\n2,c,real\n")
    test = save("test.csv", "id,text,label\n1,d,fake\n2,c,real\n")
    assert [workspace.import_files(f, source="s", keep_splits=True).added for f in (train, test)] == [4, 2]
    assert workspace.import_files(test, train, source="s", keep_splits=True).unchanged == 6
    assert given(workspace, "given_split") == ["train"] * 4 + ["test"] * 2


def test_a_copy_in_the_same_command_adds_nothing(workspace, save):
    report = workspace.import_files(save("a.csv", delimited()), save("b.json", json.dumps(RECORDS)), source="s")
    assert (report.added, report.unchanged) == (3, 3)


def test_one_text_under_two_labels_is_two_items_in_any_order(workspace, save):
    fake, real = save("a.csv", "text\nshared\na\nb\n"), save("b.csv", "text\nshared\nc\nd\n")
    for path, label, added in ((fake, "fake", 3), (real, "real", 3), (fake, "fake", 0), (real, "real", 0)):
        report = workspace.import_files(path, source="s", label_all=label)
        assert (report.added, report.updated) == (added, 0)
    assert workspace.import_files(save("c.csv", "text,label\nshared,real\nshared,fake\n"), source="s").unchanged == 2
    workspace.purge(column(workspace, "id")[3])
    assert workspace.import_files(real, source="s", label_all="real").files[0].purged == 1
    assert given(workspace, "given_label") == ["fake"] * 3 + ["real"] * 2


def test_a_corrected_label_updates_a_row_that_has_no_id(workspace, save):
    workspace.import_files(save("a.csv", "text,label\na,fake\nb,fake\nc,real\nc,fake\n"), source="s")
    ids = column(workspace, "id")
    corrected = save("b.csv", "text,label\nc,fake\nc,fake\nb,real\na,fake\na,real\n")
    report = workspace.import_files(corrected, source="s")
    assert (report.added, report.updated, report.unchanged) == (1, 2, 2)
    assert column(workspace, "id")[:4] == ids
    assert given(workspace, "given_label") == ["fake", "real", "fake", "fake", "real"]
    assert workspace.import_files(corrected, source="s").unchanged == 5


@pytest.mark.parametrize(
    ("content", "known", "flag"),
    [
        ("text,label\na,1\n", {}, "--labels 0=fake,1=real or --labels 0=real,1=fake"),
        ("text,label\na,१\nb,-1\n", {}, "--labels -1=fake,1=real or"),
        ("text,is_fake\na,TRUE\n", {}, "--labels false=real,true=fake"),
        ("text,label\na,Yes\n", {}, "--labels no=real,yes=fake"),
        ("text,label\na,0\nb,2\n", {"0": "real"}, "--labels 0=real,2=fake or"),
    ],
)
def test_the_question_about_labels_gives_the_flag_for_this_file(workspace, save, content, known, flag):
    with pytest.raises(ParakhError, match=flag):
        workspace.import_files(save("a.csv", content), source="s", labels=known)


def test_a_stray_number_among_words_fails_alone(workspace, save):
    file = workspace.import_files(save("a.csv", "text,label\na,fake\nb,1\nc,real\nd,real\n"), source="s").files[0]
    assert (file.added, file.problems[0].line) == (3, 3)
    assert "--labels 0=fake,1=real" in file.problems[0].message


def test_a_row_with_only_a_headline_or_an_odd_cell_is_kept(workspace, save):
    rows = [
        {"title": "Only a headline here", "text": "", "authors": ["Asha", "Ravi"], "date": {"of": "no use"}},
        {"title": "A story", "text": prose(1)},
    ]
    workspace.import_files(save("a.json", json.dumps(rows)), source="s")
    assert [given(workspace, field)[0] for field in ("text", "author", "kind")] == [
        "Only a headline here",
        "Asha, Ravi",
        "post",
    ]


def test_a_huge_cell_is_read_whole(workspace, save):
    text = "शब्द,\n" * 100_000 + "अंत"
    workspace.import_files(save("a.csv", delimited([["text"], [text], ["the next row"]])), source="s")
    assert given(workspace, "text") == [text, "the next row"]


def test_long_ids_joiners_and_indian_times_come_through(workspace, save):
    rows = [
        {"id": 2**63 + 1, "text": "ఆన్\u200cలైన్", "date": "2024/3/15 10:00:00"},
        {"id": 2**63 + 2, "text": "दुसर्\u200dया", "date": "15 March 2024 10:00 IST"},
    ]
    workspace.import_files(save("a.json", json.dumps(rows)), source="s")
    assert column(workspace, "external_id") == ["9223372036854775809", "9223372036854775810"]
    assert column(workspace, "text") == [row["text"] for row in rows]
    assert column(workspace, "published_at") == ["2024-03-15T10:00:00", "2024-03-15T10:00:00+05:30"]


def test_pictures_outlive_the_folder_they_came_from(workspace, save):
    picture = save("img/p.jpg", encoded(drawing(1)))
    workspace.import_files(save("a.csv", "text,image\nthree whole words,img/p.jpg\n"), source="s")
    picture.unlink()
    workspace.curate(only=["images"])
    assert column(workspace, "images")[0][0]["width"] == 320


def test_kind_does_not_tell_length_across_imports(workspace, save):
    long = save("long.csv", delimited([["text", "label"], [prose(1), "TRUE"], [prose(2), "real"]]))
    workspace.import_files(long, source="s")
    workspace.import_files(save("told.csv", delimited([["text"], [prose(3)]])), source="s", kind="article")
    assert "2 earlier rows" in workspace.import_files(save("short.csv", "text\na short text\n"), source="s").notes[0]
    assert column(workspace, "kind") == ["post", "post", "article", "post"]
    assert workspace.import_files(long, source="s").unchanged == 2


def test_a_corrected_label_updates_its_item_and_a_purged_one_stays_away(workspace, save):
    picture = save("p.jpg", encoded(drawing(1)))
    workspace.import_files(save("a.csv", "id,text,label,image\n1,a,fake,\n2,b,fake,p.jpg\n"), source="s")
    workspace.purge(column(workspace, "id")[1])
    file = workspace.import_files(
        save("b.csv", f"id,text,label,image\n1,a,real,\n2,b,fake,{picture}\n"), source="s"
    ).files[0]
    assert (file.added, file.updated, file.purged) == (0, 1, 1)
    assert given(workspace, "given_label") == ["real"]
    assert not list(workspace.root.glob("images/*/*"))


def test_numbers_as_labels_are_asked_about_before_anything_is_stored(workspace, save):
    files = save("words.csv", delimited()), save("numbers.csv", "text,label\na,0\nb,1.0\n")
    refused = parakh(workspace, "import", *files, "--source", "s")
    assert refused.returncode == 1
    assert "--labels 0=fake,1=real" in refused.stderr
    assert not column(workspace, "id")
    workspace.import_files(files[1], source="s", labels={"0": "real", "1": "fake"})
    mended = parakh(workspace, "import", files[1], "--source", "s", "--labels", "0=fake,1=real", "--json")
    assert json.loads(mended.stdout)["updated"] == 2
    assert given(workspace, "given_label") == ["fake", "real"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "one,two\na,b\n", {}, "Name one of 'one', 'two' with --text"),
        ("a.csv", "text\na\n", {"text": "body"}, "no column 'body'"),
        ("a.csv", "text,Text\na,b\n", {}, "2 columns named 'text'"),
        ("a.csv", "text,label\na,real\n", {"label_all": "fake"}, "has labels in 'label'"),
        ("a.csv", "text\na\n", {"columns": {"colour": "text"}}, "no field 'colour'"),
        ("a.csv", "text\na\n", {"format": "liar"}, "The formats are"),
        ("a.csv", "text\na\n", {"source": "../up"}, "'source'"),
        ("a.csv", "text\na\n", {"encoding": "klingon"}, "no encoding"),
        ("a.csv", "", {}, "no rows"),
        ("a.warc", "", {}, "not a WARC file"),
        ("a.csv", workbook(), {}, "name it .xlsx"),
        ("a.csv", "मार्च,आशा\n\nक्रम,खबर,लेबल\n1,क,असली\n", {}, "Name one of 'क्रम', 'खबर', 'लेबल'"),
        ("a.csv", "claim,verdict\na,0\nb,1\n", {}, "--labels 0=fake,1=real .* add --label verdict"),
        ("a.csv.gz", gzipped(b"text\na\n")[:-6], {}, "cut short"),
        ("a.csv.gz", gzipped(b"x" * 11_000_000), {}, "line 1: longer than the limit"),
        ("a.json", '[{"text": "a"},', {}, "not valid JSON"),
        ("a.json", "[" * 100_000, {}, "nested too deeply"),
        ("a.xlsx", "text\na\n", {}, "damaged"),
        ("a.parquet", "text\na\n", {}, "not a valid .parquet"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_names_its_cause(workspace, save, name, content, options, message):
    with pytest.raises(ParakhError, match=message):
        workspace.import_files(save(name, content), **{"source": "s", **options})


def test_the_unpacked_size_is_limited(workspace, save):
    configure(workspace, settings="imports.max_unpacked_gb = 0.000001")
    for name, content in (("a.csv.gz", gzipped(b"text\n" + b"a row\n" * 1000)), ("a.xlsx", workbook())):
        with pytest.raises(ParakhError, match="max_unpacked_gb"):
            workspace.import_files(save(name, content), source="s")


def test_an_ambiguous_date_is_left_out_until_the_curator_says(workspace, save):
    path = save("a.csv", "text,date\na,01/02/2024\nb,10-Mar-25\nc,45366\nd,1710496800\ne,3/12/24\n")
    warning = workspace.import_files(path, source="s").files[0].warnings["date order"]
    assert (warning.line, warning.rows) == (2, 2)
    assert column(workspace, "published_at") == [None, "2025-03-10", "2024-03-15", "2024-03-15T10:00:00+00:00", None]
    workspace.import_files(path, source="s", day_first=False)
    assert column(workspace, "published_at")[::4] == ["2024-01-02", "2024-03-12"]


def test_kind_is_one_for_a_whole_import(workspace, save):
    long = save("long.csv", delimited([["text"], [prose(1)], [prose(2)]]))
    short = save("short.csv", delimited([["text"], [prose(3)], ["a short text"]]))
    rated = save("rated.csv", "title,claim,verdict\nNo it is not,The moon is cheese,Pants on Fire\n")
    workspace.import_files(long, source="a")
    workspace.import_files(long, short, source="b")
    workspace.import_files(rated, source="c")
    workspace.curate(only=["label"])
    assert column(workspace, "kind") == ["article"] * 2 + ["post"] * 4 + ["claim"]
    claim = list(workspace.export())[-1]
    assert (claim["title"], claim["verdict"], claim["label_basis"]) == (None, "false", "factcheck")


def test_splits_are_kept_only_when_asked(workspace, save):
    path = save("train.csv", "text,split,text_en\na,dev,A\nb,,B\n")
    workspace.import_files(path, source="s")
    assert given(workspace, "given_split") == [None, None]
    assert workspace.import_files(path, source="s", keep_splits=True).updated == 2
    assert given(workspace, "given_split") == ["validation", "train"]
    assert given(workspace, "given_text_en") == ["A", "B"]


def test_a_dry_run_shows_rows_and_stores_nothing(workspace, save):
    save("p.jpg", encoded(drawing(1)))
    path = save("a.csv", "headline,Body,who,image,mood\nA title,A body,Asha,p.jpg,calm\n")
    shown = parakh(workspace, "import", path, "--source", "s", "--column", "author=who", "--dry-run").stdout
    assert all(
        line in shown for line in ("text from 'body'", "title: A title", "author: Asha", "kept under extra: mood")
    )
    assert not column(workspace, "id")
    assert not (workspace.root / "images").exists()


def test_the_help_names_every_format(workspace):
    shown = "".join(parakh(workspace, "import", "--help").stdout.split())
    assert [name for name in format_names() if name not in shown] == []


def test_a_row_reaches_only_pictures_in_allowed_folders(workspace, save, tmp_path):
    (outside := tmp_path / "private.jpg").write_bytes(encoded(drawing(0)))
    save("img/a b.jpg", encoded(drawing(1)))
    save("notes.jpg", "not a picture").with_name("link.jpg").symlink_to(outside)
    names = ["img\\a b.jpg", "../private.jpg", outside, "link.jpg", "notes.jpg", "gone.jpg"]
    path = save("a.csv", delimited([["text", "image"], *enumerate(names)]))
    assert workspace.import_files(path, source="s").files[0].warnings["images"].rows == 5
    assert list(map(len, given(workspace, "picture_links"))) == [1, 0, 0, 0, 0, 0]
    workspace.import_files(path, source="s", picture_folder=tmp_path)
    assert list(map(len, given(workspace, "picture_links"))) == [1, 1, 1, 1, 0, 0]


def test_picture_addresses_are_fetched_under_the_policy(workspace, save, site, new_site):
    unregistered = new_site()
    site["/robots.txt"] = "User-agent: *\nDisallow: /no"
    site["/a.jpg"] = site["/no.jpg"] = encoded(drawing(1))
    configure(workspace, {"sites": [site.url()]})
    links = f"{site.url('/a.jpg')}, {site.url('/no.jpg')}|{unregistered.url('/b.jpg')}"
    path = save("a.csv", delimited([["text", "image_url"], ["three whole words", links]]))
    workspace.import_files(path, source="outlet", fetch_pictures=False)
    assert not site.hits
    report = workspace.import_files(path, source="outlet")
    assert (report.pictures, report.not_fetched) == (1, {"forbidden": 1, "private_address": 1})
    assert not unregistered.hits


def test_a_dataset_folder_gives_its_default_config_with_class_names_and_pictures(workspace, save):
    features = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["real", "fake"]}}}}
    rows = [{"text": "a", "label": 1, "image": {"bytes": encoded(drawing(1)), "path": None}}]
    content = columnar(pa.Table.from_pylist(rows).replace_schema_metadata({"huggingface": json.dumps(features)}))
    save("set/hi/part.parquet", content)
    save("set/all/part.parquet", content)
    configs = [
        {"config_name": name, "default": name == "all", "data_files": [{"split": "test", "path": f"{name}/*"}]}
        for name in ("hi", "all")
    ]
    card = save("set/README.md", f"---\nconfigs: {json.dumps(configs)}\n---\n")
    assert workspace.import_files(card.parent, source="s", keep_splits=True).rows == 1
    workspace.curate(only=["images"])
    assert (given(workspace, "given_label"), given(workspace, "given_split")) == (["fake"], ["test"])
    assert column(workspace, "images")[0][0]["width"] == 320


def test_a_dataset_saved_to_disk_is_read(workspace, tmp_path):
    from datasets import ClassLabel, Dataset, DatasetDict, Features, Value

    features = Features(text=Value("string"), label=ClassLabel(names=["fake", "real"]))
    parts = {name: Dataset.from_dict({"text": [name], "label": [1]}, features) for name in ("train", "validation")}
    DatasetDict(parts).save_to_disk(tmp_path / "set")
    workspace.import_files(tmp_path / "set", source="s", keep_splits=True)
    assert given(workspace, "given_split") == ["train", "validation"]
    assert given(workspace, "given_label") == ["real", "real"]


def test_a_killed_import_loses_nothing_and_doubles_nothing(workspace, save):
    path = save("a.csv", "text,story_id\n" + "".join(f"row {n % 7},{n % 3}\n" for n in range(50)))
    script = """
import os, sys, parakh, parakh.crawler.importing.run as run
run._BATCH_ROWS = 20
parakh.Workspace(sys.argv[1], progress=lambda *_: os.kill(os.getpid(), 9)).import_files(sys.argv[2], source="s")
"""
    assert subprocess.run([sys.executable, "-c", script, workspace.root, path], check=False).returncode == -9
    report = workspace.import_files(path, source="s")
    assert (report.unchanged, report.added) == (20, 30)
    with workspace._reading() as corpus:
        assert len(corpus.links.of(range(51))) == 50 - 3
