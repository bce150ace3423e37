"""What each version stored, as scripts/make_fixture.py saved it. A fixture is never made again."""

import json
import tarfile
from pathlib import Path

import pytest

import parakh
from parakh.corpus.releases import read_manifest
from tests.support.released import read


@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).parents[1].glob("fixtures/*.tar.xz")), ids=lambda path: path.name
)
def test_a_workspace_a_release_and_a_run_open_whole(archive, tmp_path):
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    workspace = parakh.Workspace(tmp_path / "workspace")
    for row, stored in zip(workspace.export(), expected["export"], strict=True):
        assert {name: row[name] for name in stored} == stored

    earlier, later = workspace.root / "releases/news-1", workspace.release("2").path
    assert [(row["id"], row["split"], row["images"]) for row in read(later)] == [
        (row["id"], row["split"], row["images"]) for row in read(earlier)
    ]
    assert read_manifest(later).changes.since == "1"

    detector = parakh.load_detector(tmp_path / "run")
    assert {text: detector.predict(text).probability_fake for text in expected["predictions"]} == pytest.approx(
        expected["predictions"], abs=1e-4
    )
    assert detector.evaluate(earlier).rows == read_manifest(earlier).configs["all"]["test"]
