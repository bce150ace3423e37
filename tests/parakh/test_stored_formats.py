"""What each version stored, as scripts/make_fixture.py saved it. A fixture is never made again."""

import json
import tarfile
from pathlib import Path

import pytest

import parakh
from parakh.corpus.releases import read_manifest
from tests.support.released import read

ARCHIVES = sorted(Path(__file__).parents[1].glob("fixtures/*.tar.xz"))
# The first archive was made before the script held a round of annotation and trained networks.
WITH_VOTES_AND_NETWORKS = [path for path in ARCHIVES if path.name != "0.1.0.tar.xz"]


def each(archives):
    return pytest.mark.parametrize("archive", archives, ids=lambda path: path.name)


@pytest.fixture
def expected(archive, tmp_path):
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, filter="data")
    return json.loads((tmp_path / "expected.json").read_text())


@each(ARCHIVES)
def test_a_workspace_a_release_and_a_run_open_whole(expected, tmp_path):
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


@each(WITH_VOTES_AND_NETWORKS)
def test_votes_are_kept_and_still_decide_their_labels(expected, tmp_path):
    workspace = parakh.Workspace(tmp_path / "workspace")
    assert sum(map(len, expected["votes"].values())) == 11
    for id_, votes in expected["votes"].items():
        for vote, stored in zip(workspace.show(id_).votes, votes, strict=True):
            assert {name: vote[name] for name in stored} == stored
    queues = workspace.annotation_status().queues
    for name, stored in expected["queues"].items():
        assert {figure: getattr(queues[name], figure) for figure in stored} == stored
    assert workspace.agreement().fleiss_kappa == pytest.approx(expected["fleiss_kappa"])

    def decided(rows):
        fields = ("label", "label_basis", "split", "rationales")
        return {row["id"]: [row[name] for name in fields] for row in rows if row["id"] in expected["votes"]}

    workspace.curate()
    assert decided(workspace.export()) == decided(expected["export"])


@each(WITH_VOTES_AND_NETWORKS)
@pytest.mark.parametrize("name", ["hemt", "auto", "ensemble"])
def test_networks_and_their_combinations_predict_as_they_did(expected, tmp_path, name):
    # A run names the folders of its encoders, and these have moved.
    for path in (tmp_path / name).rglob("settings.json"):
        path.write_text(path.read_text().replace(expected["folder"], str(tmp_path)))
    items = [
        item | {"picture": tmp_path / item["picture"]} if "picture" in item else item for item in expected["items"]
    ]
    found, stored = parakh.load_detector(tmp_path / name).predict_all(items), expected["runs"][name]
    assert [one.label for one in found] == [one["label"] for one in stored]
    assert [one.probability_fake for one in found] == pytest.approx(
        [one["probability_fake"] for one in stored], abs=1e-4
    )
