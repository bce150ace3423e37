import json
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from parakh import ParakhError, hydrate
from tests.support import pages
from tests.support.hub import Hub
from tests.support.released import add_many, read
from tests.support.site import Reply
from tests.support.workspaces import command, configure


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path / "hub-home") as started:
        yield started


def publish(workspace, hub, *arguments, **environment):
    return subprocess.run(
        command(workspace, "publish", *arguments),
        env=hub.environment | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def test_publishing_is_private_tagged_and_can_be_run_again_after_a_failure(workspace, hub):
    configure(workspace, {"name": "posts", "share": "text"})
    add_many(workspace, range(20))
    folder = workspace.release("1.0", public=True).path
    (folder / "notes.txt").write_text("not part of the release")
    for hub.broken in ("/commit/", "/tag/"):
        failed = publish(workspace, hub, "1.0", "lab/news")
        assert failed.returncode == 1 and "Run the command again" in failed.stderr and "Traceback" not in failed.stderr
    hub.broken = None
    assert json.loads(publish(workspace, hub, "1.0", "lab/news", "--json").stdout)["uploaded"]
    repository = hub.repositories["lab/news"]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    del files["notes.txt"]
    published = repository.files("1.0")
    assert repository.private and published.keys() == files.keys()
    assert {name for name in files if published[name] != files[name]} == {"README.md", "manifest.json"}
    assert "already has" in publish(workspace, hub, "1.0", "lab/news").stdout

    (workspace.root / "takedowns.txt").write_text("\n".join(r["id"] for r in read(folder) if r["split"] == "test"))
    assert "has since been taken down" in publish(workspace, hub, "1.0", "lab/other").stderr
    workspace.release("1.1", public=True)
    assert publish(workspace, hub, "1.1", "lab/news", "--public").returncode == 0
    assert not repository.private and repository.files("1.0") == published
    assert "data/en/test-00000.parquet" in files.keys() - repository.files("1.1").keys()
    assert "open to everyone" in publish(workspace, hub, "1.1", "lab/news").stderr


def test_what_may_not_be_published_is_refused_before_anything_is_sent(workspace, hub):
    configure(workspace, {"name": "posts", "share": "text"})
    add_many(workspace, range(6))
    workspace.release("1")
    assert "not in the public form" in publish(workspace, hub, "1", "lab/news").stderr
    assert "There is no release" in publish(workspace, hub, "9", "lab/news").stderr
    (workspace.release("2", public=True).path / "README.md").write_text("edited")
    assert "was changed after" in publish(workspace, hub, "2", "lab/news").stderr
    workspace.release("3", public=True)
    refused = publish(workspace, hub, "3", "lab/news", HF_TOKEN="hf_wrong").stderr
    assert "Set HF_TOKEN" in refused and "hf_wrong" not in refused
    configure(workspace)
    assert "than its `share` now allows" in publish(workspace, hub, "3", "lab/news").stderr
    assert hub.repositories == {}


def test_hydrate_needs_no_workspace_and_reports_what_changed_or_vanished(workspace, new_site, tmp_path):
    news, desk = new_site(), new_site()
    for number in range(4):
        news[f"/{number}"] = pages.article(
            number,
            body=pages.figure("/p.jpg") * (number == 0) + "<p>Ask @someone on 9876543210 about the new bridge.</p>",
        )
    news["/p.jpg"] = Reply(pages.encoded(pages.drawing(1)), type="image/jpeg")
    claims = [f"{pages.prose(f'claim {number}', 10)}" for number in range(4)]
    desk["/0"] = pages.factcheck("two", (claims[0], "False"), (claims[1], "True"))
    desk["/1"], desk["/2"] = (pages.factcheck(f"one {n}", (claims[n], "False")) for n in (2, 3))
    for site, count in ((news, 4), (desk, 3)):
        site["/feed"] = pages.rss(*(site.url(f"/{number}") for number in range(count)))
    configure(
        workspace,
        {"name": "news", "trusted": True, "feeds": [news.url("/feed")]},
        {"kind": "factcheck", "feeds": [desk.url("/feed")], "share": "links"},
    )
    whole = {row["id"]: row for row in read(workspace.run("1").release.path)}
    public = shutil.move(workspace.release("2", public=True).path, tmp_path / "public")
    shutil.rmtree(workspace.root)

    news.hits.clear()
    guarded = hydrate(public, out=tmp_path / "guarded", delay=0)
    assert news.hits == [] and len(guarded.vanished) == 8 and "--allow" in str(guarded.vanished)

    news["/1"], news["/2"] = pages.article("removed"), Reply(status=410)
    news["/robots.txt"] = Reply("User-agent: *\nDisallow: /3", type="text/plain")
    desk["/0"] = pages.factcheck("two", (claims[1], "True"), (claims[0], "False"))
    desk["/1"], desk["/2"] = pages.article("a debunk with no ClaimReview"), pages.factcheck("one", (claims[3], "True"))
    result = hydrate(public, out=tmp_path / "whole", allow=[news.url(), desk.url()], delay=0)
    assert result.unchanged == 3
    assert {whole[id_]["url"] for id_ in result.changed} == {news.url("/1"), desk.url("/2")}
    assert {whole[id_]["url"] for id_ in result.vanished} == {news.url("/2"), news.url("/3"), desk.url("/1")}
    assert "/3" not in news.asked()
    for row in read(result.path):
        before = whole[row["id"]]
        assert (row["text"] is None, row["label"], row["split"]) == (
            row["id"] in result.vanished or row["url"] == news.url("/1"),
            before["label"],
            before["split"],
        )
        assert "9876543210" not in (row["text"] or "")
        if row["text"] and row["id"] not in result.changed:
            assert (row["text"][-50:], row["statement"], row["images"]) == (
                before["text"][-50:],
                before["statement"],
                before["images"],
            )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["guarded", "public", "whole"]


def test_a_release_that_was_made_with_fewer_rules_is_hydrated_whole(workspace, site, tmp_path, monkeypatch):
    claim = pages.prose("claim", 10)
    site["/0"] = pages.article(0, body="<p>Ask @someone at 45 Tilak Road, Indore, or on 9876543210.</p>")
    site["/1"] = pages.factcheck("one", (f"Claim: {claim} Fact: It is not so.", "False"))
    site["/news"], site["/checks"] = pages.rss(site.url("/0")), pages.rss(site.url("/1"))
    configure(
        workspace,
        {"name": "news", "trusted": True, "feeds": [site.url("/news")], "share": "links"},
        {"kind": "factcheck", "feeds": [site.url("/checks")], "share": "links"},
    )
    with monkeypatch.context() as earlier:
        earlier.setattr("parakh.corpus.personal.finder.street_addresses", lambda _: ())
        earlier.setattr("parakh.curation.clean.claim_alone", str)
        workspace.crawl()
        public = workspace.release("1", public=True)
    assert "It is not so" in str(list(workspace.export()))
    result = hydrate(public.path, out=tmp_path / "whole", allow=[site.url()], delay=0)
    texts = {row["kind"]: row["text"] for row in read(result.path)}
    assert (result.unchanged, texts["claim"]) == (2, claim) and "[ADDRESS], Indore, or on [PHONE]" in texts["article"]


def test_the_published_cards_example_runs_as_it_stands(workspace, hub, tmp_path):
    configure(workspace, {"name": "posts", "share": "text"})
    add_many(workspace, range(20))
    folder = workspace.release("1.0", public=True).path
    assert publish(workspace, hub, "1.0", "lab/news").returncode == 0
    files = hub.repositories["lab/news"].files("1.0")
    card = files["README.md"].decode()
    example = card.partition("```python")[2].partition("```")[0] + "print(sum(dataset.num_rows.values()))"
    done = subprocess.run(
        [sys.executable, "-c", example], cwd=tmp_path, env=hub.environment, capture_output=True, text=True, check=False
    )
    assert done.stdout == "20\n", done.stderr
    assert "license_name:" in card and b"posts: not stated" in files["LICENSE"]
    assert pq.read_metadata(folder / "data/en/train-00000.parquet").row_group(0).column(0).has_offset_index


def test_a_public_release_that_nobody_could_use_is_refused(workspace):
    add_many(workspace, range(6))
    with pytest.raises(ParakhError, match='name = "posts" and share = "text"'):
        workspace.release("1", public=True)
