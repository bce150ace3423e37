"""Tables that are valid as files, and would be read wrongly if they were taken at their word."""

import csv
import io
import json

import pytest

from parakh import ParakhError
from parakh.corpus.item import item_id
from tests.support.files import edited, xlsx
from tests.support.pages import prose
from tests.support.workspaces import parakh

TEXTS = ['"Free scooters for every nurse from May', "The ferry runs again on Friday", 'The dam has risen by 12"']


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize(
    "others",
    [
        {"label": ["fake", "real", "real"]},
        {"id": ["9", "10", "11"]},
        {"label": ["1", "0", "0"], "topic": ["health", "", "weather"]},
        {"topic": ["health", "travel", "weather"]},
        {"url": ["https://a.example/1", "https://a.example/2", "https://a.example/3"]},
    ],
    ids="-".join,
)
def test_two_stray_quotes_swallow_no_rows(workspace, save, stored, separator, others):
    columns = others | {"text": TEXTS} if "id" in others else {"text": TEXTS} | others
    lines = [separator.join(row) for row in (columns, *zip(*columns.values(), strict=True))]
    labels = {"0": "real", "1": "fake"} if "label" in others else None
    assert workspace.import_files(save("a.csv", "\n".join(lines)), source="s", labels=labels).bad == 0
    assert stored("text") == TEXTS


def test_a_stray_quote_that_closes_in_another_column_swallows_no_rows(workspace, save, stored):
    workspace.import_files(save("a.csv", 'text,label,note\n"one,fake,x\ntwo,real,5"\nthree,real,y\n'), source="s")
    assert stored("text", "given_label") == [('"one', "fake"), ("two", "real"), ("three", "real")]


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("label", ["fake", "1"])
def test_a_text_of_several_lines_stays_whole(workspace, save, stored, separator, label):
    texts = [
        "Friends, read this\nand then, share it",
        "Every family gets Rs 5,000\nand each child Rs 2,500\nfrom May",
        "one,two\nthree,four",
        "It is not real, but fake\nsaid the police",
        "1\tBoil water\n2\tAdd salt and drink it",
    ]
    csv.writer(file := io.StringIO(), delimiter=separator).writerows([["text", "label"], *([t, label] for t in texts)])
    workspace.import_files(save("a.csv", file.getvalue()), source="s", labels={"1": "fake"})
    assert stored("text") == texts


@pytest.mark.parametrize("column", ["is_misleading", "फर्जी", "flagged", "target", "fake_label", "not_real"])
def test_true_is_asked_about_unless_its_column_means_truth(workspace, save, stored, column):
    path = save("a.csv", f"text,{column}\na,TRUE\nb,False.\n")
    with pytest.raises(ParakhError, match="could mean either class"):
        workspace.import_files(path, source="s", label=column)
    with pytest.raises(ParakhError, match="could mean either class"):
        workspace.import_files(
            path := save("a.csv", f"text,{column}\na,TRUE\nb,False\n"),
            source="s",
            columns={"rating": column, "label": ""},
        )
    workspace.import_files(path, source="s", label=column, labels={True: "fake", False: "real"})
    assert stored("given_label") == ["fake", "real"]


@pytest.mark.parametrize("column", ["label", "is_true", "Is Real", "veracity", "ground_truth", "सच", "authentic"])
def test_true_is_real_in_a_column_that_means_truth(workspace, save, stored, column):
    workspace.import_files(save("a.csv", f"text,{column}\na,TRUE\nb,FALSE\n"), source="s", label=column)
    assert stored("given_label") == ["real", "fake"]


def test_the_words_that_datasets_use_for_their_classes(workspace, save, stored):
    real = ["original", "Reliable", "credible", "non-rumours", "NOT_FAKE", "real news", "__label__real", "['real']"]
    fake = ["pants-fire", "fraudulent", "unreliable", "not real", "Fake.", "rumours", "inauthentic", "barely-true"]
    rows = ({"text": f"row {n}", "label": label} for n, label in enumerate([*real, *fake, "odd", "half-true", "other"]))
    report = workspace.import_files(save("a.json", list(rows)), source="s").files[0]
    assert stored("given_label") == ["real"] * 8 + ["fake"] * 8 + [None] * 3
    assert "--labels 'odd=?,other=?', with fake, real or none" in report.warnings["label"].message


@pytest.mark.parametrize("columns", ["claim,article", "claim,content", "Claim Text,Full Text", "statement,article"])
def test_beside_a_claim_the_article_is_its_debunk(workspace, save, stored, columns):
    path = save("a.csv", f"title,{columns},label\nNo it does not,Salt cures colds,{prose(1)},fake\n")
    workspace.import_files(path, source="s", kind="factcheck")
    workspace.import_files(path, source="s")
    assert stored("text", "title") == [(prose(1), "No it does not"), ("Salt cures colds", None)]


def test_beside_a_claim_the_title_is_the_fact_checkers(workspace, save, stored):
    workspace.import_files(save("a.csv", "title,claim,label\nNo it does not,Salt cures colds,fake\n"), source="s")
    assert stored("text", "title", "extra") == [("Salt cures colds", None, {"title": "No it does not"})]


def test_a_row_whose_label_contradicts_its_rating_is_refused(workspace, save, stored):
    path = save("a.csv", "text,label,verdict\nSalt cures colds,fake,True\nSalt cures gout,fake,False\n")
    assert workspace.import_files(path, source="s").bad == 1
    assert stored("text") == ["Salt cures gout"]


def test_a_row_whose_text_was_saved_as_nan_is_its_headline(workspace, save, stored):
    workspace.import_files(save("a.csv", "title,text,label\nSalt cures colds,nan,fake\n"), source="s")
    assert stored("text") == ["Salt cures colds"]


def test_beside_a_claim_a_column_named_text_is_asked_about(workspace, save, stored):
    with pytest.raises(ParakhError, match="--text claim if 'text' checks the claim"):
        workspace.import_files(save("a.csv", f"claim,text,label\nSalt cures colds,{prose(1)},fake\n"), source="s")
    workspace.import_files(save("b.csv", "text,claim,label\nSalt cures colds,1,fake\n"), source="s")
    workspace.import_files(save("c.csv", "tweet,claim,label\nTry salt!,Salt cures colds,fake\n"), source="s")
    assert stored("text") == ["Salt cures colds", "Try salt!"]


HEADERLESS = [
    [1, "fake", "कल से सभी बैंक, डाकघर और स्कूल बंद रहेंगे", "health"],
    [2, "real", "ज़िले में नया अस्पताल अगले साल खुलेगा", "news"],
    [3, "TRUE", "बोर्ड की परीक्षा मार्च में शुरू होगी", "text"],
]


def headerless(suffix):
    if suffix == "xlsx":
        return xlsx([["A note"]], HEADERLESS)
    csv.writer(file := io.StringIO(), delimiter={"csv": ",", "txt": "|"}.get(suffix, "\t")).writerows(HEADERLESS)
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["csv", "tsv", "txt", "xlsx"])
def test_a_row_of_data_is_never_taken_for_the_header(workspace, save, stored, suffix):
    path = save(f"a.{suffix}", headerless(suffix))
    with pytest.raises(ParakhError, match=r"seems to have no header.* --no-header --text 3 --label 2"):
        workspace.import_files(path, source="s")
    workspace.import_files(path, source="s", no_header=True, text=3, label=2, columns={"id": 1})
    assert stored("external_id", "text") == [(str(row[0]), row[2]) for row in HEADERLESS]
    assert stored("given_label", "extra")[1:] == [("real", {"4": "news"}), ("real", {"4": "text"})]


def test_no_header_on_the_command_line(workspace, save, stored):
    path = save("a.tsv", f"Collected in March\n{headerless('tsv')}")
    assert "3 ('कल से" in parakh(workspace, "import", path, "--source", "s", "--no-header").stderr
    done = parakh(workspace, "import", path, "--source", "s", "--no-header", "--text", "3", "--json")
    assert (json.loads(done.stdout)["added"], json.loads(done.stdout)["bad"]) == (3, 1)


def test_one_text_on_each_line_keeps_its_commas(workspace, save, stored):
    lines = ["Friends, the banks close tomorrow", "Drink hot water, says a doctor"]
    with pytest.raises(ParakhError, match="--no-header"):
        workspace.import_files(path := save("a.txt", "\n".join(lines)), source="s")
    workspace.import_files(path, source="s", no_header=True)
    assert stored("text") == lines


@pytest.mark.parametrize(
    ("header", "text"), [("0,1", "1"), ("Is it fake,Paste the message that you got", "Paste the message that you got")]
)
def test_an_unusual_header_is_still_a_header(workspace, save, header, text):
    path = save("a.csv", f"{header}\n0,{prose(1, 10)}\n1,{prose(2, 10)}\n")
    assert workspace.import_files(path, source="s", text=text).added == 2


def test_each_files_name_gives_its_split_and_the_report_says_which(workspace, save, stored):
    names = ["trainset.csv", "Task-1_devset.csv", "test2.csv", "valid_set/a.csv", "test_runs/a.csv"]
    paths = [save(name, f"text\nrow of {name}\n") for name in names]
    shown = parakh(workspace, "import", *paths, "--source", "s", "--keep-splits").stdout
    assert stored("given_split") == ["train", "validation", "test", "validation", None]
    assert "splits: validation 1" in shown


def test_mediaeval_alone_trains_on_its_devset(workspace, save, stored):
    path = save("devset/posts.txt", "post_id\tpost_text\timage_id(s)\tlabel\n1\tA shark\ts_1\tfake\n")
    workspace.import_files(path, source="s", keep_splits=True)
    assert stored("given_split") == ["train"]


@pytest.mark.parametrize(
    ("cell", "author"),
    [
        ("['Meera Joshi', \"D'Souza\"]", "Meera Joshi, D'Souza"),
        ("('Meera Joshi',)", "Meera Joshi"),
        ("['Meera' 'Ravi'\n 'Asha']", "Meera, Ravi, Asha"),
        ('["\\u092e\\u0940\\u0930\\u093e", null]', "मीरा"),
        ("[np.str_('Meera'), nan]", "Meera"),
        ("[]", None),
        ("[Staff]", "[Staff]"),
        ("('Guest')", "('Guest')"),
    ],
)
def test_a_list_as_pandas_saves_it(workspace, save, stored, cell, author):
    csv.writer(file := io.StringIO()).writerows([["text", "authors"], ["a text", cell]])
    workspace.import_files(save("a.csv", file.getvalue()), source="s")
    assert stored("author") == [author]


def test_a_text_saved_as_tokens_is_the_same_item_in_any_format(workspace, save, stored):
    content = "text,dates\n\"['बैंक', 'बंद', 'रहेंगे']\",\"[datetime.date(2021, 2, 15)]\"\n[1] is a note,\n"
    workspace.import_files(save("a.csv", content), source="s")
    listed = save(
        "a.json", [{"text": ["बैंक", "बंद", "रहेंगे"], "dates": ["2021-02-15", "2021-03-01"]}, {"text": "[1] is a note"}]
    )
    assert workspace.import_files(listed, source="s").unchanged == 2
    assert stored("text", "published_at") == [("बैंक बंद रहेंगे", "2021-02-15"), ("[1] is a note", None)]


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2/11/20", "3/25/20"], ["2020-02-11", "2020-03-25"]),
        (["02-11-98", "25-03-20 10:30"], ["1998-11-02", "2020-03-25T10:30:00"]),
        (["25/03/20", "03/25/20"], [None, None]),
        (["24/03/15", "24/03/16", "24/04/01"], [None] * 3),
        (["1/2/2020"] * 1001 + ["1/13/2020"], ["2020-01-02"] * 1001 + ["2020-01-13"]),
    ],
    ids=["month first", "day first", "both", "perhaps year first", "settled late"],
)
def test_the_dates_of_a_column_show_their_order_together(workspace, save, stored, cells, dates):
    workspace.import_files(save("a.csv", "text,date\n" + "".join(f"row,{cell}\n" for cell in cells)), source="s")
    assert stored("published_at") == dates


def test_a_workbook_keeps_its_line_breaks_and_long_ids(workspace, save, stored):
    book = xlsx([[], [None, "id", "text"], [None, 12345, "one_x000D_\ntwo"], [None, 7, None]])
    file = workspace.import_files(save("a.xlsx", edited(book, b"12345", b"1700000000000000003")), source="s").files[0]
    assert stored("external_id", "text") == [("1700000000000000003", "one\ntwo")]
    assert file.problems[0].line == 4


@pytest.mark.parametrize(
    ("name", "content", "identity", "before", "text"),
    [
        ("a.xlsx", xlsx([["text"], ["one_x000D_\ntwo"]]), ("", "one_x000D_ two"), {}, "one\ntwo"),
        ("a.csv", "text\n\"['one', 'two']\"\n", ("", "['one', 'two']"), {}, "one two"),
        ("a.csv", "text,authors,mood\none,['Asha'],calm\n", ("", "one"), {"author": "['Asha']"}, "one"),
        ("a.csv", "claim,article,label\nA claim,Its debunk,fake\n", ("", "Its debunk"), {}, "A claim"),
        ("devset.csv", "text\none\n", ("", "one"), {"given_split": "train"}, "one"),
        ("a.json", '[{"id": "5", "text": "one", "edit_history_post_ids": ["5"]}]', ("5", "one"), {}, "one"),
    ],
    ids=["escapes", "tokens", "authors", "debunk", "devset", "export"],
)
def test_a_row_that_was_stored_misread_is_corrected_in_place(
    workspace, save, stored, name, content, identity, before, text
):
    with workspace._reading() as corpus:
        corpus.store.add("s", {item_id("s", *identity): {"kind": "post", "text": identity[1], **before}})
    reports = [workspace.import_files(save(name, content), source="s", keep_splits=True) for _ in range(2)]
    assert [(report.updated, report.unchanged) for report in reports] == [(1, 0), (0, 1)]
    assert stored("id", "text") == [(item_id("s", *identity), text)]
