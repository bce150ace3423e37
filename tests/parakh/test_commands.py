import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import datasets
import pytest
from warcio.archiveiterator import ArchiveIterator

from parakh import ParakhError, Workspace
from tests.support.pages import article, drawing, encoded, factcheck, figure, publish, rss
from tests.support.workspaces import configure, kept, parakh

SECRET = "Quillfeather"


@pytest.fixture
def built(workspace, site):
    """A curated workspace: 8 articles, one of them with a picture; a copy; a fact-check and its claim."""
    links = publish(site, 7)
    site["/p.jpg"] = encoded(drawing(1))
    site["/pictured"] = article("p", body=f"{figure('/p.jpg')}<p>The {SECRET} library opened in the old market.</p>")
    site["/copy"] = site.pages["/a/0"]
    site["/check"] = factcheck("c", ("The council \x1b[31m sold the [bold]old river bridge to a circus", "False"))
    site["/feed"] = rss(*links, *map(site.url, ("/pictured", "/copy", "/check")))
    configure(workspace, {"feeds": [site.url("/feed")], "trusted": True, "licence": "CC0 | <b>"})
    workspace.crawl()
    workspace.curate()
    return workspace


def row_at(workspace, path):
    return next(row for row in workspace.export() if row["url"].endswith(path))


def test_a_new_workspace_lists_five_languages_and_contacts_nobody(tmp_path):
    fresh = Workspace.init(tmp_path / "मेरा डेटा")
    assert {language for source in fresh.sources() for language in source.languages} == {"hi", "gu", "mr", "te", "en"}
    assert not any(source.enabled for source in fresh.sources())
    assert "No source is switched on" in parakh(fresh, "crawl").stdout
    with pytest.raises(ParakhError, match="already has"):
        Workspace.init(fresh.root)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("parakh.toml", "[clean]\nmin_artcle_words = 3", "unknown setting 'clean.min_artcle_words'"),
        ("parakh.toml", "[split]\ntrain = 0.9", "add up to 1"),
        ("parakh.toml", "name = ", "not valid TOML"),
        ("parakh.toml", 'name = "../up"', "'name'"),
        ("sources.toml", '[[source]]\nname = "a"\nfeed = []', "unknown setting 'source[1].feed'"),
        ("sources.toml", '[[source]]\nname = "a"\nfeeds = ["a.example/rss"]', "not an http"),
        ("sources.toml", '[[source]]\nname = "a"\n[[source]]\nname = "a"', "2 sources are named 'a'"),
    ],
)
def test_a_bad_setting_names_its_file_and_key(workspace, file, text, message):
    (workspace.root / file).write_text(text)
    done = parakh(workspace, "status")
    assert (done.returncode, done.stdout) == (1, "")
    assert file in done.stderr
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_status_accounts_for_every_item(built):
    found = json.loads(parakh(built, "status", "--json").stdout)
    assert found["total"]["items"] == len(parakh(built, "export").stdout.splitlines()) == 11
    assert found["by_source"]["outlet"]["dropped"] == {"duplicate": 1}
    assert found["by_language"]["en"]["labels"] == {"real": 8, "fake": 1}
    assert found["awaiting_curation"] == 0


def test_a_second_curate_does_nothing_and_only_runs_what_is_needed(built):
    assert not any(step.processed for step in built.curate())
    assert [step.step for step in built.curate(only=["language"])] == ["extract", "clean", "language"]
    with pytest.raises(ParakhError, match="no step 'dedupe'"):
        built.curate(skip=["dedupe"])


def test_show_gives_the_history_and_crawled_text_stays_text(built):
    shown = parakh(built, "show", kept(built, "claim")[0]["id"]).stdout
    assert "[bold]old river" in shown
    assert "\x1b" not in shown
    assert "{'" not in shown.partition("\n\n")[0]
    assert all(step in shown for step in ("record", "clean", "language", "label", "split", "reviewed"))


def test_overrides_are_logged_and_survive_reruns(built, site):
    copy = next(row for row in built.export() if row["reason"] == "duplicate")["id"]
    relabelled, dropped, merged, original = (row_at(built, f"/a/{number}")["id"] for number in (1, 2, 3, 4))
    assert parakh(built, "override", relabelled, "--label", "fake", "--language", "hi", "--reason", "Retracted").stdout
    built.override(copy, keep=True, reason="Not a copy")
    built.override(dropped, drop=True, reason="An advert")
    built.override(merged, duplicate_of=original, reason="A rewrite")
    configure(built, {"feeds": [site.url("/feed")], "trusted": True}, settings="[clean]\nmin_article_words = 10")
    built.crawl()
    built.curate()
    rows = {row["id"]: row for row in built.export()}
    assert [rows[relabelled][name] for name in ("label", "label_basis", "language")] == ["fake", "override", "hi"]
    assert [rows[id_]["reason"] for id_ in (copy, dropped, merged)] == [None, "curator", "duplicate"]
    assert rows[copy]["split"]
    assert rows[merged]["group"] == rows[original]["group"]
    assert "Retracted" in parakh(built, "show", relabelled).stdout


def test_a_purged_item_leaves_no_trace_and_does_not_come_back(built):
    def traces():
        files = [path for path in built.root.rglob("*") if path.is_file()]
        contents = {p.name: gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files}
        return {
            name
            for name, data in contents.items()
            if SECRET.encode() in data or b"/pictured" in data or b"JFIF" in data
        }

    assert len(traces()) == 3
    id_ = row_at(built, "/pictured")["id"]
    built.purge(id_)
    assert not traces()
    with next(built.root.glob("raw/*")).open("rb") as file:
        assert sum(record.rec_type == "response" for record in ArchiveIterator(file)) == 9
    assert built.crawl()["outlet"].new == 0
    with pytest.raises(ParakhError, match="was purged"):
        built.show(id_)


def test_a_live_workspace_can_be_read_and_backed_up_but_not_changed(built, site, tmp_path):
    asked, release = Event(), Event()
    site["/feed"] = lambda hit: asked.set() or (release.wait(20) and rss())
    with ThreadPoolExecutor() as threads:
        crawl = threads.submit(built.crawl)
        asked.wait(20)
        copy = Workspace(built.backup(tmp_path / "elsewhere"))
        assert built.status().total.items == 11
        assert "Another command" in parakh(built, "curate").stderr
        release.set()
        crawl.result()
    assert list(copy.export()) == list(built.export())
    shutil.rmtree(built.root)
    assert copy.release("1").rows == 9


def test_a_release_loads_anywhere_without_its_workspace(built, tmp_path):
    expected = {row["id"]: row for row in kept(built) if row["label"]}
    moved = shutil.move(built.release("1.0").path, tmp_path / "moved")
    shutil.rmtree(built.root)
    for config, streaming in (("all", False), ("en", False), (None, True)):
        loaded = datasets.load_dataset(str(moved), config, streaming=streaming, cache_dir=str(tmp_path / "cache"))
        rows = {row["id"]: (split, row) for split, part in loaded.items() for row in part}
        assert rows.keys() == expected.keys()
        for id_, (split, row) in rows.items():
            assert (split, ("fake", "real")[row["label"]]) == (expected[id_]["split"], expected[id_]["label"])
        assert [image.size for _, row in rows.values() for image in row["images"]] == [(320, 240)]
    assert r"CC0 \| \<b\>" in (moved / "README.md").read_text()


def test_a_release_is_never_overwritten_and_never_empty(built, tmp_path):
    card = built.release("1.0").path / "README.md"
    before = card.read_bytes()
    for version, message in (("1.0", "never overwritten"), ("../1", "cannot be a version")):
        with pytest.raises(ParakhError, match=message):
            built.run(version)
    assert card.read_bytes() == before
    with pytest.raises(ParakhError, match="no kept item has a label"):
        Workspace.init(tmp_path / "empty").release("1.0")


def test_a_large_split_is_written_as_several_shards(built, monkeypatch, tmp_path):
    monkeypatch.setattr("parakh.datasets_card.shards._ROW_GROUP_ROWS", 2)
    monkeypatch.setattr("parakh.datasets_card.shards._SHARD_BYTES", 1)
    release = built.release("1")
    assert len(list(release.path.glob("data/en/train-*"))) > 2
    loaded = datasets.load_dataset(str(release.path), split="train", cache_dir=str(tmp_path / "cache"))
    assert len(set(loaded["id"])) == len(loaded) == release.configs["all"]["train"]
