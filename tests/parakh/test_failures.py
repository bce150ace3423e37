"""A fault of the machine costs no item, and a job that is left alone can tell what went wrong."""

import errno
import json

import pytest

from parakh import ParakhError
from parakh.corpus.folder import Corpus
from parakh.curation import clean
from tests.support.pages import drawing, encoded, publish, rss
from tests.support.released import add, add_many, read
from tests.support.site import Reply
from tests.support.workspaces import configure, parakh


def break_cleaning(monkeypatch, error):
    def measure(self, inputs):
        raise error

    monkeypatch.setattr(clean.Clean, "measure", measure)


@pytest.mark.parametrize(
    "error", [OSError(errno.EIO, "Input/output error"), RuntimeError("CUDA failed with error 999")]
)
def test_a_fault_of_the_machine_leaves_items_pending_and_unreleased(workspace, monkeypatch, error):
    add_many(workspace, range(3))
    with monkeypatch.context() as patched:
        break_cleaning(patched, error)
        assert {report.step: report.pending for report in workspace.curate() if report.pending} == {"clean": 3}
        assert workspace.status().total.kept == 3
        with pytest.raises(ParakhError, match="`clean` is not finished"):
            workspace.release("1")
    assert workspace.release("1").rows == 3


def test_a_failure_is_logged_with_its_traceback_and_can_be_tried_again(workspace, monkeypatch):
    (id_,) = add_many(workspace, range(1))
    with monkeypatch.context() as patched:
        break_cleaning(patched, ValueError("a slip"))
        workspace.curate()
    log = (workspace.root / "parakh.log").read_text()
    assert id_ in log and "Traceback" in log and "ValueError: a slip" in log
    workspace.curate()
    assert workspace.show(id_).item["reason"] == "clean_failed"
    assert parakh(workspace, "curate", "--retry-failed").returncode == 0
    assert (workspace.show(id_).item["reason"], workspace.status().failures) == (None, [])


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_damaged_picture_fails_alone_until_it_is_restored(workspace, damage):
    ids = add_many(workspace, range(4), pictures=True)
    workspace.curate()
    picture = workspace.show(ids[0]).item["images"][0]
    for digest in {picture["sha256"], picture["original"]}:
        damage(Corpus(workspace.root).pictures.path(digest))
    release = workspace.release("1")
    assert {row["id"]: len(row["images"]) for row in read(release.path)} == {id_: id_ != ids[0] for id_ in ids}
    assert [failure.id for failure in workspace.status().failures] == [ids[0]]
    assert any("picture" in note for note in release.notes)
    add(workspace, 0, "fake", picture=encoded(drawing(0)))
    assert all(row["images"][0]["bytes"] for row in read(workspace.release("2").path))
    assert workspace.status().failures == []


def test_a_run_that_reads_no_source_fails_and_releases_nothing(workspace, site):
    site["/feed"] = rss(*publish(site, 3))
    configure(workspace, {"feeds": [site.url("/feed")], "trusted": True}, {"name": "an-import", "share": "text"})
    workspace.run("1")
    workspace.run("2")  # nothing new is no failure
    site["/feed"] = Reply(status=503)
    for arguments in (["run", "3"], ["crawl"]):
        done = parakh(workspace, *arguments)
        assert done.returncode == 1 and "No source could be read" in done.stderr
    assert not (workspace.root / "releases/news-3").exists()


def test_balanced_does_not_shrink_while_topics_are_behind(workspace):
    store = Corpus(workspace.root).store
    fakes = [add(workspace, number, "fake") for number in range(40)]
    workspace.curate()
    store.save("enrich", {number: {"topic": "health"} for number in store.numbers(fakes).values()})
    for number in range(40, 120):
        add(workspace, number, "real")
    assert sum(workspace.release("1").configs["balanced"].values()) >= 70


def test_a_report_overwrites_only_a_report(workspace, tmp_path):
    add_many(workspace, range(4))
    (table := tmp_path / "keep.csv").write_text("text,label\n")
    with pytest.raises(ParakhError, match="is not a report"):
        workspace.report(table)
    assert table.read_text() == "text,label\n"
    assert workspace.report(workspace.report(tmp_path / "page.html")).exists()


def test_a_warning_is_said_once_without_verbose_and_a_traceback_is_not(workspace):
    (workspace.root / "mine.py").write_text(
        "import logging\n"
        "def wary(item):\n"
        "    logging.getLogger('parakh.mine').warning('The GPU cannot be used.')\n"
        "    raise ValueError('no good')\n"
    )
    configure(workspace, settings='workers = 1\nsteps = ["mine:wary"]')
    add_many(workspace, range(3))
    errors = parakh(workspace, "curate").stderr
    assert errors.count("The GPU cannot be used.") == 1 and "Traceback" not in errors
    assert "Traceback" in (workspace.root / "parakh.log").read_text()


def test_repeated_options_add_up_and_verbose_logs_the_steps(workspace):
    add_many(workspace, range(2))
    done = parakh(workspace, "--verbose", "curate", "--skip", "images", "--skip", "balance,fair", "--json")
    steps = {report["step"] for report in json.loads(done.stdout)}
    assert "split" in steps and not steps & {"images", "balance", "fair"}
    assert "clean looked at 2 items" in done.stderr
