import json
import shutil
import subprocess
import sys
from collections import Counter
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from parakh import ParakhError, Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import data_files, read_manifest
from tests.support.pages import drawing, encoded, prose
from tests.support.released import WITHOUT_MODELS, add, add_many, everything_in, read
from tests.support.workspaces import configure, parakh

SHARED = {"name": "posts", "share": "text"}
LOAD_EVERYTHING = """
import sys, datasets
for config in datasets.get_dataset_config_names(sys.argv[1]):
    loaded = datasets.load_dataset(sys.argv[1], config, cache_dir="cache")
    streamed = datasets.load_dataset(sys.argv[1], config, streaming=True)
    for split, rows in loaded.items():
        assert rows.features["label"].names == ["fake", "real"]
        assert [row["id"] for row in streamed[split]] == list(rows["id"])
        print(config, len(rows), rows[0]["images"][0].size[0] > 0)
assert "parakh" not in sys.modules
"""


def augmented(workspace, names=range(40), settings=""):
    configure(workspace, SHARED, settings=WITHOUT_MODELS + settings)
    ids = add_many(workspace, names, pictures=True)
    workspace.curate(only=["augment"])
    return ids


def test_every_config_loads_with_datasets_alone_once_the_workspace_is_gone(workspace, tmp_path):
    import mlcroissant

    augmented(workspace)
    release = workspace.release("1.0")
    moved = Path(shutil.move(release.path, tmp_path / "moved"))
    shutil.rmtree(workspace.root)
    done = subprocess.run(
        [sys.executable, "-c", LOAD_EVERYTHING, moved], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert list(release.configs) == ["all", "en", "adversarial", "augmented", "balanced", "misaligned"]
    expected = [f"{config} {rows} True" for config, splits in release.configs.items() for rows in splits.values()]
    assert sorted(done.stdout.splitlines()) == sorted(expected)

    croissant = mlcroissant.Dataset(moved / "croissant.json")
    assert not croissant.metadata.issues.errors
    assert {record["all/id"].decode() for record in croissant.records("all")} == {row["id"] for row in read(moved)}


def test_variants_name_their_parent_and_lie_where_it_does(workspace):
    augmented(workspace)
    folder = workspace.release("1").path
    parents = {row["id"]: row for row in read(folder)}
    assert not any(row["variant_of"] or row["synthetic"] for row in parents.values())
    assert set(data_files(folder)["augmented"]) == {"train"}
    assert set(data_files(folder)["adversarial"]) == {"validation", "test"}
    for row in read(folder, "augmented") + read(folder, "adversarial"):
        parent = parents[row["variant_of"]]
        assert [row[name] == parent[name] for name in ("group", "split", "label")] == [True] * 3
        assert (row["text"] != parent["text"]) != (row["images"] != parent["images"])
        assert row["augmentation"] and row["seed"] is not None

    owners = {row["image_details"][0]["sha256"]: row for row in parents.values()}
    pairs = read(folder, "misaligned")
    assert 2 * sum(row["aligned"] for row in pairs) == len(pairs) >= 32
    for row in pairs:
        owner, parent = owners[row["image_details"][0]["sha256"]], parents[row["variant_of"] or row["id"]]
        assert (owner["group"] == row["group"], owner["split"]) == (row["aligned"], row["split"])
        assert (row["text"], row["label"]) == (parent["text"], parent["label"])


@settings(max_examples=8, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 25), st.integers(0, 40)), min_size=6, max_size=14), min_size=2, max_size=3
    )
)
def test_no_group_crosses_a_split_and_no_test_item_is_ever_trained_on(tmp_path_factory, batches):
    workspace = Workspace.init(tmp_path_factory.mktemp("growing"))
    configure(workspace, settings=WITHOUT_MODELS)
    tested = set()
    for version, batch in enumerate(batches):
        for index, (story, picture) in enumerate(batch):
            add(workspace, f"{version} {index}", ("fake", "real")[story % 2], prose(story, 20), picture=picture)
        if version != 1:  # one release is made with variants that are out of date
            workspace.curate(only=["augment"])
        folder = workspace.release(str(version)).path
        rows = [row for config in data_files(folder) for row in read(folder, config)]
        assert len({(row["group"], row["split"]) for row in rows}) == len({row["group"] for row in rows})
        pictures = {(picture["sha256"], row["split"]) for row in rows for picture in row["image_details"]}
        assert len(pictures) == len(dict(pictures))
        tested |= {row["id"] for row in rows if row["split"] == "test"}
        assert not tested & {row["variant_of"] or row["id"] for row in rows if row["split"] != "test"}


def test_the_same_store_gives_the_same_bytes_and_the_manifest_says_what_changed(workspace):
    ids = augmented(workspace, settings='[annotation]\nurl = "http://secret.example"\n')
    first = read_manifest(workspace.release("1").path)
    assert parakh(workspace, "release", "2").returncode == 0
    second = read_manifest(folder := workspace.root / "releases/news-2")
    assert {
        name: sum_ for name, sum_ in first.files.items() if name.startswith("data/")
    }.items() <= second.files.items()
    assert "secret.example" not in everything_in(folder)
    assert "translate" in (folder / "README.md").read_text().partition("These steps did not run")[2]

    workspace.override(ids[0], label="real", reason="checked")
    workspace.take_down(ids[1])
    add_many(workspace, range(40, 43))
    add(workspace, 2, "fake", prose("reworded", 20))
    changes = read_manifest(workspace.release("3").path).changes
    assert dict(changes) == {"since": "2", "added": 3, "removed": 1, "relabelled": 1, "reworded": 1, "moved": 0}


def test_balance_is_one_to_one_in_each_split_and_oversampling_stays_in_training(workspace):
    for number in range(120):
        add(workspace, number, "real" if number % 4 else "fake", published_at=f"2024-0{number % 9 + 1}-01")
    add(workspace, "too old", "fake", published_at="2001-01-01")
    under = read(workspace.release("1").path, "balanced")
    configure(workspace, settings='[balance]\nmethod = "oversample"')
    over = read(workspace.release("2").path, "balanced")
    for rows in (under, over):
        fake, real = (sorted((r["split"], len(r["text"])) for r in rows if r["label"] == label) for label in (0, 1))
        assert len(fake) > 20
        for (split, length), (other_split, other_length) in zip(fake, real, strict=True):
            assert split == other_split and 0.8 < length / other_length < 1.25
        assert len({row["id"] for row in rows}) == len(rows)
        assert "too old" not in {row["external_id"] for row in rows}
    originals = {row["id"]: row for row in under}
    copies = [row for row in over if row["variant_of"]]
    assert len(copies) > 20 and {row["split"] for row in copies} == {"train"}
    assert all(sorted(row["text"].split()) == sorted(originals[row["variant_of"]]["text"].split()) for row in copies)
    assert sum(row["text"] != originals[row["variant_of"]]["text"] for row in copies) > 0.8 * len(copies)


def test_equal_languages():
    from parakh.corpus.settings.release import BalanceSettings
    from parakh.datasets_card.pairs.matching import Candidate, matched_pairs

    rows = [
        Candidate(str(n), n, "hi" if n < 20 else "te", "train", ("fake", "real")[n % 2], None, 50, None)
        for n in range(26)
    ]
    pairs = matched_pairs(rows, BalanceSettings(equal_languages=True))
    assert Counter(one.language for one, _ in pairs) == {"hi": 3, "te": 3}


def test_no_personal_detail_is_in_any_released_field(workspace):
    configure(workspace, SHARED, settings=WITHOUT_MODELS)
    exif = Image.Exif()
    exif[0x013B] = "the photographer"
    text = f"Write to secret.one@example.org or @secret_two, or call ९८७६५४३२१० today. {prose(1, 20)}"
    fields = {"author": "Secret Three", "social": {"account": "secret_two"}, "url": "https://x.com/secret_two/status/1"}
    id_ = add(workspace, 1, "fake", text, picture=encoded(drawing(1), exif=exif), **fields)
    workspace.curate(only=["augment"])
    store, start = Corpus(workspace.root).store, text.index("today")
    item = store.item(id_)
    found = {item.images[0]["sha256"]: {"text": "pay secret@ybl", "notes": []}}
    store.save("enrich", {item.number: {"picture_findings": found}})
    store.save(
        "translate", {item.number: {"text_en": "call 98765 43210", "back_translation": "secret.one@example.org"}}
    )
    span = {"start": start, "end": start + 5, "kind": "misleading", "annotator": "secret@example.org"}
    store.save("votes", {item.number: {"rationales": [span]}})

    release = workspace.release("1")
    released = everything_in(release.path).lower()
    assert [word for word in ("secret", "98765", "९८७६५", "photographer") if word in released] == []
    (row,) = read(release.path)
    assert row["text"][row["rationales"][0]["start"] : row["rationales"][0]["end"]] == "today"
    assert f"@{row['social']['account']}" in row["text"]
    assert row["image_details"][0]["text"] == "pay [UPI]"
    assert any(variant["text"] != row["text"] for variant in read(release.path, "augmented"))


def test_a_public_row_holds_what_its_source_allows_and_nothing_derived_from_the_rest(workspace):
    shares = ("text", "statement", "links", "none")
    configure(workspace, *({"name": share, "share": share} for share in shares), settings=WITHOUT_MODELS)
    for number in range(100):
        source, label = (*shares, "imported")[number % 5], ("fake", "real")[number % 2]
        body = f"{prose(number, 60)} body{source} {'zzyzx' * (label == 'fake' and source != 'text')}"
        add(workspace, number, label, body, source, number, kind="article", title=f"{prose(-number, 10)} head{source}")
    workspace.curate(only=["augment"])
    assert "zzyzx" in str(workspace.audit())

    done = parakh(workspace, "release", "1", "--public")
    assert "40 of them can be trained on as they stand: 20 on their text" in done.stdout
    released = everything_in(folder := workspace.root / "releases/news-1")
    present = [
        part + source for part in ("head", "body") for source in (*shares, "imported") if part + source in released
    ]
    assert present == ["headtext", "headstatement", "bodytext"]
    assert "zzyzx" not in released
    rows = read(folder)
    assert Counter((row["share"], bool(row["images"])) for row in rows) == {
        ("text", True): 20,
        ("statement", False): 20,
        ("links", False): 40,
    }
    shared = {picture["sha256"] for row in rows for picture in row["image_details"]}
    assert {row["image_details"][0]["sha256"] for row in read(folder, "misaligned")} <= shared
    assert {row["source"] for row in read(folder, "augmented")} == {"text"}


def test_a_takedown_keeps_an_item_with_its_variants_and_its_picture_out(workspace):
    ids = augmented(workspace)
    by_address = add(workspace, "page", "fake", url="https://www.example.org/ख़बर/")
    assert parakh(workspace, "takedown", ids[0], "--reason", "asked\nby its author").returncode == 0
    with (workspace.root / "takedowns.txt").open("a") as file:
        file.write("\r\n# a comment\r\nhttp://example.org/%E0%A4%96%E0%A4%BC%E0%A4%AC%E0%A4%B0?utm_source=x")
    release = workspace.release("1")
    released = everything_in(release.path)
    assert release.taken_down == 2
    assert [
        gone for gone in (ids[0], by_address, workspace.show(ids[0]).item["images"][0]["sha256"]) if gone in released
    ] == []
    (workspace.root / "takedowns.txt").write_text("the second story")
    with pytest.raises(ParakhError, match="line 1: 'the' is neither"):
        workspace.release("2")


def test_the_papers_equalised_pictures_are_an_option(workspace):
    configure(workspace, settings="[release]\nequalised_pictures = true")
    dim = Image.linear_gradient("L").point(lambda level: 100 + level // 8).resize((400, 300))
    add(workspace, 1, "fake", picture=encoded(dim))
    picture = Image.open(BytesIO(read(workspace.release("1").path)[0]["images"][0]["bytes"]))
    low, high = picture.convert("L").getextrema()
    assert picture.size == (224, 224) and high - low > 200


def test_crawled_text_stays_text_in_the_card(workspace):
    add(workspace, 1, "fake", licence="<img src=x> | [link](http://example.org)")
    folder = workspace.release("1").path
    assert r"\<img src=x\> \| \[link\]" in (folder / "README.md").read_text()
    assert json.loads((folder / "manifest.json").read_text())["seed"] == 42
