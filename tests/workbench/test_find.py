import csv
import json
import sqlite3

import pyarrow.parquet as pq
import pytest

from parakh import ParakhError
from parakh.corpus.folder import Corpus
from parakh.workbench.search.words import SCHEMA, WordIndex
from tests.support.newsroom import FORMULA, RUMOUR, id_of, names, rows_by_name
from tests.support.pages import prose
from tests.support.released import add
from tests.support.workspaces import parakh


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("बड़ा", {"nukta", "no nukta"}),
        ("ब\u095cा", {"nukta", "no nukta"}),
        ("बडा", {"nukta", "no nukta"}),
        ("bada", {"nukta", "no nukta"}),
        ("बड़ी", {"other vowel"}),
        ("पान", {"other vowel"}),
        ("pani", {"nukta", "romanised", "gujarati"}),
        ("पानी", {"nukta", "romanised"}),
        ("बड़ा पानी", {"nukta"}),
        ('"पानी"', {"nukta"}),
        ("ఉచిత", {"telugu"}),
        ("شہر", {"urdu"}),
        ("FREE electricity", {"telugu", "vaccine"}),
        ('"free electricity"', {"telugu"}),
        ("vaccin", set()),
        ("vaccin*", {"vaccine"}),
        ("quillfeather", {"rumour", "copy"}),
    ],
)
def test_a_word_is_found_in_its_other_spellings_and_in_translations(newsroom, typed, expected):
    assert set(names(newsroom.find(typed))) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("pani", {"पानी", "పని"}),
        ("bada", {"बडा"}),
        ("band", {"बंद"}),
        ("gandhi", {"गांधी"}),
        ("rama", {"రామ"}),
        ("video", {"वीडियो"}),
        ("police", {"पुलिस"}),
        ("vaccine", {"वैक्सीन"}),
        ("bank", {"बैंक"}),
        ("pak*", {"पाकिस्तान"}),
    ],
)
def test_a_romanised_word_finds_what_people_mean_by_it_and_not_all_that_it_could_spell(typed, expected):
    db = sqlite3.connect(":memory:")
    db.executescript(";".join(SCHEMA))
    with (index := WordIndex(db)).adding(few=False):
        corpus = "पानी अपनी పని बड़ा बाद बाढ़ बंद भद्दा गांधी गंदी राम రామ वीडियो पुलिस वैक्सीन बैंक पाकिस्तान"
        index.add([(1, b"", corpus.encode())])
    assert index.spellings(typed.rstrip("*"), typed.endswith("*"), exactly=False).indic == expected


@pytest.mark.parametrize(
    "typed", ["ferry OR moths", "NEAR(ferry moths)", "text:ferry", '"', "*", "'; DROP TABLE x", "\0"]
)
def test_a_querys_punctuation_and_keywords_are_only_text(newsroom, typed):
    assert newsroom.find(typed).total == 0


def test_the_typed_spelling_a_headline_and_a_kept_item_come_first(newsroom):
    assert names(newsroom.find("पानी")) == ["nukta", "romanised"]
    assert names(newsroom.find("paani"))[0] == "romanised"
    assert names(newsroom.find("electricity"))[-1] == "telugu"
    assert names(newsroom.find("quillfeather")) == ["rumour", "copy"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"language": "HI,gu", "label": "real"}, {"no nukta", "other vowel", "gujarati"}),
        ({"language": "hi", "script": "Latn"}, {"romanised"}),
        ({"status": "dropped"}, {"copy", "short"}),
        ({"reason": "too_short"}, {"short"}),
        ({"label": "none", "status": "kept"}, {"unchecked", "rated"}),
        ({"kind": ["article", "claim"]}, {"headline", "rated"}),
        ({"picture": "yes"}, {"gujarati"}),
        ({"since": "2024"}, {"nukta", "no nukta"}),
        ({"since": "2023-12-31", "until": "2024-03"}, {"nukta", "other vowel"}),
        ({"story": id_of("copy")}, {"rumour", "copy"}),
        ({"conflict": True}, {"contrary", "contrary copy"}),
        ({"unlabelled": "unknown_rating"}, {"rated"}),
        ({"where": "extra.likes>100"}, {"vaccine"}),
        ({"where": ["title~returns", "label!=fake"]}, {"headline"}),
    ],
)
def test_filters(newsroom, filters, expected):
    assert set(names(newsroom.find(**filters))) == expected


def test_each_count_is_what_its_value_would_select_and_agrees_with_status(newsroom):
    for facet, counts in newsroom.find(label="fake").facets.items():
        assert counts == {value: newsroom.find(**{"label": "fake", facet: value}).total for value in counts}
    total, kept = newsroom.status().total, newsroom.find(status="kept").facets
    assert (kept["kind"], kept["label"]["fake"]) == (total.kinds, total.labels["fake"])


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"since": "March"}, "not a date"),
        ({"where": "titel=x"}, "Did you mean 'title'"),
        ({"where": "title"}, "not a condition"),
        ({"limit": -1}, "negative"),
        ({"story": "0" * 20}, "no item"),
        ({"config": "best"}, "not a config"),
        ({"finding": "colour"}, "no finding 'colour'"),
    ],
)
def test_a_wrong_filter_is_explained(own, filters, message):
    with pytest.raises(ParakhError, match=message):
        own.find(**filters)


def test_a_value_that_no_item_has_gets_a_note(newsroom):
    assert newsroom.find(source="post").notes == ["No item has the source 'post'. Some have filler, posts."]


def test_a_sample_is_repeatable_and_keeps_to_the_filters(newsroom):
    first, again, other = (newsroom.find(source="filler", sample=5, seed=seed) for seed in (1, 1, 2))
    assert first.ids == again.ids != other.ids
    assert (first.total, [row["source"] for row in first]) == (40, ["filler"] * 5)


def test_items_like_one_are_found_by_their_words_when_there_are_no_vectors(own):
    add(own, "reworded", "fake", "From next week no ferry runs at Quillfeather, its owners warn")
    own.curate()
    found = own.find(like=id_of("rumour"), status="kept")
    assert names(found)[0] == "reworded"
    assert "Only words" in found.notes[0]


def test_a_search_sees_new_and_changed_items_while_another_command_writes(own):
    assert own.find("halden").total == 1
    with Corpus(own.root).writing():
        add(own, "unchecked", None, "It was the Velmora marsh all along")
        add(own, "late", "real", "A late story from Velmora, with a zero\u200bwidth space")
        assert set(names(own.find("velmora"))) == set(names(own.find(uncurated=True))) == {"unchecked", "late"}
    own.curate()
    assert own.find("halden").total == 0


@pytest.mark.parametrize("content", [b"", b"not a database" * 1000], ids=["empty", "garbled"])
def test_a_damaged_index_is_built_again(own, content):
    (own.root / "search.sqlite").write_bytes(content)
    assert own.find("quillfeather").total == 2


def test_a_purge_leaves_no_word_in_the_index(own):
    assert own.find("quillfeather").total == 2
    own.purge(id_of("rumour"))
    assert own.find("quillfeather").total == 0
    assert b"quillfeather" not in (own.root / "search.sqlite").read_bytes().lower()


def test_a_finding_leads_to_the_rows_that_show_it(workspace):
    for number in range(80):
        add(workspace, number, ("fake", "real")[number % 2], prose(number, 20) + " https://a.example/x" * (number % 2))
    workspace.audit()
    found = workspace.find(finding="urls")
    assert found.total >= 40
    assert all(("https://" in row["text"]) == (row["label"] == "real") for row in found)


def test_the_command_prints_rows_as_export_does_or_a_summary(newsroom):
    ran = parakh(newsroom, "find", "pani", "--label", "fake", "--json")
    assert "This also finds paani, पानी, પાણી." in ran.stderr
    lines = ran.stdout.splitlines()
    assert sorted(map(json.loads, lines), key=str) == sorted(
        newsroom.export(map(id_of, ("nukta", "romanised"))), key=str
    )
    assert "40 items match, and 20 are shown" in parakh(newsroom, "find", "--source", "filler").stdout


def test_export_takes_the_filters_and_writes_a_csv_that_runs_no_formula(newsroom, tmp_path):
    arguments = ("export", "--source", "posts", "--label", "fake", "--out", path := tmp_path / "rows.csv")
    assert parakh(newsroom, *arguments).returncode == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["external_id"]: row for row in csv.DictReader(file)}
    assert list(rows) == names(newsroom.find(source="posts", label="fake"))
    assert (rows["formula"]["text"], rows["rumour"]["text"]) == (f"'{FORMULA}", RUMOUR)
    assert "may hold your changes" in parakh(newsroom, *arguments).stderr


def test_exported_suspects_come_with_their_reasons(newsroom, tmp_path):
    path = tmp_path / "review.csv"
    assert parakh(newsroom, "export", "--suspect", "--out", path).returncode == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        reasons = {row["external_id"]: row["suspicion"] for row in csv.DictReader(file)}
    assert f"Its copy {id_of('contrary copy')} has another label." in reasons["contrary"]
    assert newsroom.apply_sheet(path, reason="Unchanged", dry_run=True).ids == []


def test_parquet_holds_what_json_lines_do(newsroom, tmp_path):
    path = tmp_path / "rows.parquet"
    assert newsroom.export_to(path) == 57
    written, columns = pq.read_table(path).to_pylist(), ("id", "text", "label", "reason", "code_mixed", "published_at")
    assert [[row[n] for n in columns] for row in written] == [[row[n] for n in columns] for row in newsroom.export()]
    pictures = next(row["images"] for row in written if row["external_id"] == "gujarati")
    assert json.loads(pictures) == rows_by_name(newsroom)["gujarati"]["images"]
    assert newsroom.export_to(tmp_path / "none.parquet", []) == pq.read_table(tmp_path / "none.parquet").num_rows == 0
    with pytest.raises(ParakhError, match="jsonl, csv or parquet"):
        newsroom.export_to(tmp_path / "rows.doc")
