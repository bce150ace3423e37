"""`kill -9` in the middle of a command, and then the same command again."""

import signal
import subprocess
import sys
import time
from random import Random

import pyarrow.parquet as pq
import pytest
from warcio.archiveiterator import ArchiveIterator

from benchmarks import kills
from parakh import Workspace
from tests.support.pages import article, drawing, encoded, figure, rss
from tests.support.workspaces import command, configure, kept, parakh

# Runs a method, and kills itself when a task reports progress past a point.
SELF_KILLING = """
import os, sys, parakh
root, task, done, method, *arguments = sys.argv[1:]
def progress(name, count, total):
    if name.startswith(task) and count >= int(done):
        os.kill(os.getpid(), 9)
getattr(parakh.Workspace(root, progress=progress), method)(*arguments)
"""


def kill_during(workspace, task, done, *call):
    process = subprocess.run([sys.executable, "-c", SELF_KILLING, workspace.root, task, str(done), *call], check=False)
    assert process.returncode == -signal.SIGKILL


def serve(site, workspace, count, **source):
    for number in range(count):
        site[f"/p/{number}.jpg"] = encoded(drawing(number))
        site[f"/a/{number:03}"] = article(number % (count - 2), body=figure(f"/p/{number % (count - 2)}.jpg"))
    site["/feed"] = rss(*(site.url(f"/a/{number:03}") for number in range(count)))
    configure(workspace, {"feeds": [site.url("/feed")], "trusted": True, **source})


def test_a_killed_crawl_loses_nothing_and_stores_nothing_twice(workspace, site):
    serve(site, workspace, 20, delay=0.02)
    with subprocess.Popen(command(workspace, "crawl")) as process:
        while len(site.asked("/a/")) < 10:
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    warc = next(workspace.root.glob("raw/*"))
    with warc.open("ab") as torn:
        torn.write(warc.read_bytes()[:100])
    # The rest of the queue must come from the store: the feed has moved on.
    site["/feed"] = rss()
    kill_during(workspace, "pictures", 5, "crawl")
    assert parakh(workspace, "run", "1").returncode == 0

    expected = [site.url(f"/a/{number:03}") for number in range(20)]
    assert sorted(row["url"] for row in workspace.export()) == expected
    assert [len(row["images"]) for row in workspace.export()] == [1] * 20
    assert len(site.asked("/a/")) <= 21
    with warc.open("rb") as file:
        assert sorted(record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file)) == expected


def test_ctrl_c_stops_a_crawl_that_is_waiting(workspace, site):
    serve(site, workspace, 3, delay=100)
    with subprocess.Popen(command(workspace, "crawl"), stderr=subprocess.PIPE, text=True) as process:
        while not site.hits:
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=50)
    assert process.returncode == 130
    assert "Traceback" not in errors


@pytest.fixture
def crawled(workspace, site):
    serve(site, workspace, 40)
    workspace.crawl()
    return workspace


def test_a_curate_killed_in_every_step_ends_as_an_undisturbed_one(crawled, tmp_path):
    undisturbed = Workspace(crawled.backup(tmp_path / "undisturbed"))
    undisturbed.curate()
    for step in ("clean", "language", "claims", "images", "dedup", "stories", "label", "split", "fair", "index"):
        kill_during(crawled, step, 1, "curate")
    crawled.curate()
    assert list(crawled.export()) == list(undisturbed.export())
    assert len(kept(crawled)) == crawled.find("story", status="kept").total == 38


def test_a_killed_release_does_not_appear(crawled):
    kill_during(crawled, "rows", 1, "release", "1")
    assert not (crawled.root / "releases" / "news-1").exists()
    release = crawled.release("1")
    assert list((crawled.root / "releases").iterdir()) == [release.path]
    assert sum(pq.read_metadata(path).num_rows for path in release.path.glob("data/en/*.parquet")) == 38


def test_kills_at_random_moments_leave_what_an_undisturbed_run_does(site, tmp_path):
    trial = kills.building(tmp_path, site, 40)
    assert trial.disturbed(Random(0), kills_a_command=1) == trial.expected
    assert trial.kills.total() >= 3
    assert len(trial.expected[0]) == 850


def test_a_slow_page_does_not_change_the_order_of_items(workspace, site):
    serve(site, workspace, 12)
    slow = site.pages["/a/000"]
    site["/a/000"] = lambda hit: time.sleep(0.3) or slow
    workspace.crawl()
    assert [row["url"] for row in workspace.export()] == [site.url(f"/a/{number:03}") for number in range(12)]
