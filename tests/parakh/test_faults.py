"""A full disk, a read-only folder and a newer store: a clear message, and nothing damaged."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from parakh import Workspace
from parakh.corpus.folder import Corpus
from tests.support.pages import prose, publish, rss
from tests.support.released import add_many
from tests.support.workspaces import command, configure, parakh


def assert_clear_failure(done, cause):
    assert done.returncode == 1
    assert (
        done.stderr.splitlines()[-1].startswith("parakh: ") and cause in done.stderr and "Traceback" not in done.stderr
    )


def with_room_for(kilobytes, workspace, *arguments):
    """Mounting a small disk takes privileges, so the kernel's limit on a file's size stands in for one."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    return subprocess.run(command(workspace, *arguments), preexec_fn=limit, capture_output=True, text=True, check=False)


def test_a_full_disk_stops_each_command_and_the_next_one_completes_it(workspace, site, tmp_path):
    site["/feed"] = rss(*publish(site, 30))
    configure(workspace, {"feeds": [site.url("/feed")], "trusted": True, "delay": 0.001})
    (table := tmp_path / "posts.jsonl").write_text(
        "\n".join(json.dumps({"text": prose(n), "label": "fake"}) for n in range(400))
    )
    undisturbed = Workspace(workspace.backup(tmp_path / "undisturbed"))
    for arguments in (["crawl"], ["import", table, "--source", "posts"], ["curate"], ["release", "1"]):
        assert_clear_failure(with_room_for(60, workspace, *arguments), "disk")
        assert not list(workspace.root.glob("releases/*"))
        assert [parakh(one, *arguments).returncode for one in (workspace, undisturbed)] == [0, 0]
    assert list(workspace.export()) == list(undisturbed.export())


def test_a_read_only_workspace_can_be_read_and_says_why_it_cannot_be_changed(workspace):
    add_many(workspace, range(5))
    workspace.curate()
    before = parakh(workspace, "export").stdout
    paths = [workspace.root, *workspace.root.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    # Root may write anywhere, unless it gives that right up.
    as_user = [shutil.which("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        return subprocess.run([*as_user, *command(workspace, *arguments)], capture_output=True, text=True, check=False)

    try:
        assert run("export").stdout == before
        assert "5 items came in" in run("status").stdout
        for arguments in (["curate"], ["release", "1"]):
            assert_clear_failure(run(*arguments), "read-only")
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)


def test_a_store_from_a_newer_version_is_left_alone(workspace):
    add_many(workspace, range(5))
    with closing(sqlite3.connect(store := workspace.root / "store.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
    before = store.read_bytes()
    for name in ("status", "curate"):
        assert_clear_failure(parakh(workspace, name), "newer Parakh")
    assert store.read_bytes() == before


def test_a_workspace_on_a_full_disk_can_still_be_read(workspace):
    add_many(workspace, range(5))
    workspace.curate()
    for name in ("status", "export"):
        assert with_room_for(0, workspace, name).stdout == parakh(workspace, name).stdout != ""


def test_a_second_writer_is_refused_and_a_reader_is_not(workspace):
    add_many(workspace, range(5))
    with Corpus(workspace.root).writing():
        assert_clear_failure(parakh(workspace, "curate"), "Another command")
        assert workspace.status().awaiting_curation == 5
        assert workspace.take_down(next(workspace.export())["id"])
    assert workspace.release("1").rows == 4


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_a_curate_and_its_workers(workspace, tmp_path, workers):
    import psutil

    configure(workspace, settings=f"workers = {workers}")
    (table := tmp_path / "posts.jsonl").write_text("\n".join(json.dumps({"text": prose(n, 200)}) for n in range(8000)))
    workspace.import_files(table, source="posts")
    with subprocess.Popen(
        command(workspace, "curate"), stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while not workspace.status().by_language.keys() - {"unknown"}:
            assert process.poll() is None
        children = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (130, False), errors
    assert workspace.status().awaiting_curation
    assert [child for child in psutil.wait_procs(children, 20)[1] if child.status() != psutil.STATUS_ZOMBIE] == []
