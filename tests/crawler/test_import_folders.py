"""Folders, zips, extra columns, and users' own formats."""

import pytest

from parakh import ParakhError
from tests.support.files import write, zipped
from tests.support.pages import article, drawing, encoded, prose
from tests.support.workspaces import configure, parakh


@pytest.fixture(params=["folder", "zip"])
def bundle(request, save):
    """The same files as a folder and as a zip."""

    def make(members, name="bundle"):
        if request.param == "zip":
            return save(f"{name}.zip", zipped(members))
        paths = [save(f"{name}/{member}", content) for member, content in members.items()]
        return next(folder for folder in paths[0].parents if folder.name == name)

    return make


def test_folders_give_each_text_its_label_and_split(workspace, bundle, stored):
    members = {
        "Corpus/Test/Fake/1.txt": f"\ufeffA headline, of a kind\r\n\t{prose(1)}",
        "Corpus/Train/legit/1.txt": prose(2).encode("utf-16"),
        "Corpus/Train/legit/2.txt": "",
        "Corpus/fake_news_dev/health/3.txt": prose(3),
        "Corpus/citation.txt": "Please cite the paper",
    }
    report = workspace.import_files(bundle(members), source="s", keep_splits=True)
    assert (report.files[0].format, report.bad) == ("texts", 1)
    assert "citation.txt" in report.notes[0]
    assert stored("external_id", "given_label", "given_split", "kind") == [
        ("1", "fake", "test", "article"),
        ("1", "real", "train", "article"),
        ("3", "fake", "validation", "article"),
    ]
    assert stored("text")[0] == f"A headline, of a kind\n\t{prose(1)}"


def test_the_name_of_a_dataset_is_no_label(workspace, bundle, stored):
    workspace.import_files(bundle({"a.txt": "one text", "b.txt": "another"}, "fake_news"), source="s")
    workspace.import_files(bundle({"a.txt": "a third"}, "Fake"), source="s")
    workspace.import_files(bundle({"a.txt": "a fourth"}, "mine"), source="s", label_all="real")
    assert stored("given_label") == [None, None, "fake", "real"]


def test_numbered_folders_are_asked_about(workspace, bundle, stored):
    path = bundle({"0/a.txt": "one text", "1/a.txt": "another"})
    with pytest.raises(ParakhError, match="--labels 0=fake,1=real or"):
        workspace.import_files(path, source="s")
    workspace.import_files(path, source="s", labels={0: "real", 1: "fake"})
    assert stored("given_label") == ["real", "fake"]


def test_tables_come_with_their_pictures_and_what_is_left_is_named(workspace, bundle, stored, tmp_path):
    write(tmp_path / "files/private.jpg", encoded(drawing(0)))
    members = {
        "set/train.csv": "text,label,image\none,fake,img/1.jpg\ntwo,real,../../private.jpg\n",
        "set/test.txt": "text\tlabel\nthree\treal\n",
        "set/img/1.jpg": encoded(drawing(1)),
        "set/submission.csv": "id,label\n1,0\n",
        "set/notes.txt": "The texts were collected in March.\nThey are not for sale.",
    }
    report = workspace.import_files(bundle(members), source="s", keep_splits=True)
    assert stored("text", "given_split") == [("three", "test"), ("one", "train"), ("two", "train")]
    assert list(map(len, stored("picture_links"))) == [0, 1, 0]
    assert "notes.txt" in report.notes[0] and "submission.csv" in report.notes[0]


def test_importing_again_restores_lost_pictures_and_pages(workspace, save):
    save("p.jpg", picture := encoded(drawing(1)))
    paths = save("a.csv", "text,image\none,p.jpg\n"), save("a.html", article(1))
    workspace.import_files(*paths, source="s")
    (file := next(workspace.root.glob("images/*/*"))).write_bytes(b"")
    next(workspace.root.glob("raw/*")).unlink()
    assert workspace.import_files(*paths, source="s").added == 0
    assert (file.read_bytes(), len(list(workspace.root.glob("raw/*")))) == (picture, 1)


def test_no_link_leads_out_of_a_folder(workspace, save, stored):
    outside, inside = save("private/b.csv", "text\nprivate\n"), save("set/a.csv", "text\none\n")
    inside.with_name("file.csv").symlink_to(outside)
    inside.with_name("folder").symlink_to(outside.parent)
    workspace.import_files(inside.parent, source="s")
    assert stored("text") == ["one"]


def test_one_file_of_a_zip_can_be_named(workspace, save, stored):
    path = save("a.zip", zipped({"Fake.csv": "text\none\n", "True.csv": "text\ntwo\n"}))
    assert "--label-all real" in workspace.import_files(path, source="s", dry_run=True).notes[1]
    workspace.import_files(path / "True.csv", source="s", label_all="real")
    assert stored("text", "given_label") == [("two", "real")]
    with pytest.raises(ParakhError, match="There is no file or folder"):
        workspace.import_files(path / "Other.csv", source="s")


def test_pages_and_a_dataset_card_are_found_in_a_zip(workspace, save, stored):
    card = "---\nconfigs: [{data_files: [{split: test, path: a.csv}]}]\n---\n"
    dataset = zipped({"set/README.md": card, "set/a.csv": "text\none\n", "set/b.csv": "text\ntwo\n"})
    paths = save("set.zip", dataset), save("pages.zip", zipped({"a.html": article(1)}))
    workspace.import_files(*paths, source="s", keep_splits=True)
    assert stored("title", "given_split") == [(None, "test"), ("Story 1", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"not a zip", "damaged"),
        (zipped({"a.csv": "text\none\n" * 50})[:-30], "damaged"),
        (zipped({"a.jpg": b"picture"}), "holds no importable files"),
        (zipped({"a.csv": "one,two\n1,2\n"}), "no column that looks like the text"),
        (zipped({"a.csv": "text\none\n"}).replace(b"\x14\0\0\0\x08\0", b"\x14\0\x01\0\x08\0"), "password"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}), "one inside another"),
    ],
    ids=range(6),
)
def test_a_zip_that_cannot_be_read_names_its_cause(workspace, save, content, message):
    with pytest.raises(ParakhError, match=message):
        workspace.import_files(save("a.zip", content), source="s")


def test_the_urdu_set_imports_with_its_counts(workspace, eval_data):
    path = eval_data / "labelled/urdu-bend-the-truth/dataset.zip"
    (file,) = workspace.import_files(path, source="s", keep_splits=True).files
    assert (file.labels, file.splits) == ({"fake": 400, "real": 500}, {"train": 638, "test": 262})


def test_the_malayalam_set_imports_with_its_labels_and_splits(workspace, eval_data):
    paths = sorted((eval_data / "labelled/malayalam-dravidianlangtech").glob("Task-1*"))
    dev, train = workspace.import_files(*paths, source="s", keep_splits=True).files
    assert (train.labels, list(dev.splits)) == ({"fake": 1599, "real": 1658}, ["validation"])


def test_other_columns_are_kept_as_text(workspace, save, stored):
    row = {"text": "one", "Mood": "calm", "score": 2.0, "tags": ["a", "ख"], "user": {"city": "Pune"}, "blank": ""}
    workspace.import_files(save("a.json", [row, {"text": "two"}]), source="s")
    workspace.import_files(save("a.csv", b",Unnamed: 0,text,note\n0,0,three,caf\xe9\n"), source="s")
    assert stored("extra") == [
        {"mood": "calm", "score": "2", "tags": '["a", "ख"]', "user.city": "Pune"},
        {},
        {"note": "caf?"},
    ]


FORMAT = '''
from pathlib import Path


def read_cards(path: Path):
    """Cards with a rating on their first line, and an empty line between them."""
    for card in path.read_text(encoding="utf-8").split("\\n\\n"):
        rating, _, claim = card.partition("\\n")
        yield {"claim": claim, "rating": rating, "desk": path.stem}
'''


def test_a_users_format_is_named_in_the_settings_and_loaded_only_by_import(workspace, save, stored):
    write(workspace.root / "my_formats.py", f"{FORMAT}\nPath(__file__).with_name('loaded').touch()")
    configure(workspace, settings='imports.formats.cards = "my_formats:read_cards"')
    path = save("pune.cards", "False\nSalt cures colds\n\nTrue\nThe ferry runs again")
    workspace.status()
    workspace.import_files(save("a.csv", "text\none\n"), source="s")
    assert not (workspace.root / "loaded").exists()
    assert "read as cards" in parakh(workspace, "import", path, "--source", "s", "--format", "cards").stdout
    assert stored("kind", "text", "rating", "extra")[1] == ("claim", "Salt cures colds", "False", {"desk": "pune"})


def test_a_function_is_a_format_and_is_called_once(workspace, save, stored):
    picture, calls = save("set/p.jpg", encoded(drawing(1))), []

    def read(path):
        calls.append(path)
        return [{"text": "one", "label": 1, "image": path / "p.jpg"}, "not a row"]

    file = workspace.import_files(picture.parent, source="s", format=read, labels={1: "fake"}).files[0]
    assert (calls, file.format, file.added, file.bad) == ([picture.parent], "read", 1, 1)
    assert (stored("given_label"), len(stored("picture_links")[0])) == (["fake"], 1)


def test_a_format_that_fails_stores_nothing(workspace, save, stored):
    def read(path):
        yield {"text": "one"}
        raise KeyError("rating")

    with pytest.raises(ParakhError, match=r"'read' failed on .*a\.cards, after 1 rows: KeyError: 'rating'"):
        workspace.import_files(save("a.cards", ""), source="s", format=read)
    assert not stored("id")
