"""What people decide of one item holds for every copy, present or to come."""

import csv
import time

import pytest

from parakh import ParakhError, Workspace
from tests.support.pages import article, drawing, encoded, factcheck, prose, rss
from tests.support.released import add, add_many, everything_in, read
from tests.support.workspaces import configure, parakh

RUMOUR = "The Quillfeather ferry will stop running from next week"


@pytest.fixture
def copies(workspace):
    add_many(workspace, range(10))
    return [add(workspace, f"copy {n}", "fake", RUMOUR, url=f"https://a.example/{n}") for n in range(5)]


def released(workspace, version="1"):
    return [row for row in read(workspace.release(version).path) if "Quillfeather" in row["text"]]


def imported(workspace, path, source, *rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return workspace.import_files(path, source=source)


@pytest.mark.parametrize("named", [0, 3])
def test_a_new_label_reaches_every_copy_and_says_so(workspace, copies, named):
    done = parakh(workspace, "override", copies[named], "--label", "real", "--reason", "Confirmed")
    assert "5 items" in done.stdout
    add(workspace, "late", "fake", RUMOUR.upper(), source="other")
    assert [(row["label"], row["label_basis"]) for row in released(workspace)] == [(1, "override")]
    assert workspace.status().conflicts == []
    workspace.override(copies[1], label="fake", reason="Wrong after all")
    assert [row["label"] for row in released(workspace, "2")] == [0]
    workspace.override(copies[2], clear=True, reason="Back to the import")
    assert [row["label_basis"] for row in released(workspace, "3")] == ["imported"]


def test_a_drop_reaches_every_copy_but_one_that_was_kept(workspace, copies):
    assert workspace.override(copies[2], drop=True, reason="An advert")["copies_reached"] == 4
    add(workspace, "late", "real", RUMOUR, source="other")
    assert released(workspace) == []
    workspace.override(copies[4], keep=True, reason="This one circulated")
    assert [row["id"] for row in released(workspace, "2")] == [copies[4]]


def test_a_label_does_not_reach_the_same_words_under_another_photo(workspace):
    first, second = (add(workspace, n, "fake", RUMOUR, picture=n) for n in (1, 2))
    assert workspace.override(first, label="real", reason="The photo is right")["copies_reached"] == 0
    assert {row["id"]: row["label"] for row in released(workspace)} == {first: 1, second: 0}


@pytest.mark.parametrize("address", ["https://a.example/3", "http://www.A.example/3/?at_medium=rss&utm_source=x#top"])
def test_a_takedown_of_a_copys_address_reaches_them_all_whatever_was_kept(workspace, copies, address):
    workspace.override(copies[1], keep=True, reason="Not a copy")
    assert sorted(workspace.take_down(address)) == sorted(copies)
    assert "Quillfeather" not in everything_in(workspace.release("1").path) + workspace.report().read_text()
    with pytest.raises(ParakhError, match="taken down"):
        workspace.override(copies[0], keep=True, reason="Please")
    (workspace.root / "takedowns.txt").write_text("")
    assert len(released(workspace, "2")) == 2


def test_keep_does_not_cancel_a_later_opt_out_or_withdrawal(workspace, site):
    site["/story"], site["/check"] = factcheck("a", (RUMOUR, "False")), factcheck("b", (prose(1, 10), "False"))
    site["/feed"] = rss(site.url("/story"), site.url("/check"))
    configure(workspace, {"kind": "factcheck", "feeds": [site.url("/feed")]}, crawl="revisit_days = 100000")
    workspace.crawl()
    claims = [row["id"] for row in workspace.export() if row["kind"] == "claim"]
    copy = add(workspace, "copy", "fake", RUMOUR)
    for id_ in claims:
        workspace.override(id_, keep=True, reason="Checked")
    site["/story"] = factcheck("a", (RUMOUR, "False"), head='<meta name="robots" content="noai">')
    site["/check"] = article("b")
    workspace.crawl()
    workspace.curate()
    reasons = [(row["text"] == RUMOUR, row["reason"]) for row in workspace.export() if row["id"] in (*claims, copy)]
    assert sorted(reasons) == [(False, "withdrawn"), (True, "opted_out"), (True, "opted_out")]


def test_a_purge_erases_every_copy_and_the_text_never_returns(workspace, copies, site, tmp_path):
    workspace.take_down(copies[0])
    workspace.report()
    assert sorted(workspace.purge(copies[0]).ids) == sorted(copies)
    imported(workspace, tmp_path / "a.csv", "other", ("id", "text", "label"), ("7", f"{RUMOUR}!", "fake"))
    imported(workspace, tmp_path / "b.csv", "marked", ("text", "label"), (f"<p>{RUMOUR}</p>", "fake"))
    assert released(workspace) == []
    files = [path for path in workspace.root.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"quillfeather" in path.read_bytes().lower()] == []


@pytest.mark.parametrize("decide", ["purge", "take_down"])
def test_a_text_does_not_stay_or_return_under_other_tags_or_with_a_line_more(workspace, copies, tmp_path, decide):
    story = " ".join(f"{prose(number, 12).rstrip('.')} at Quillfeather." for number in range(8))
    long = add(workspace, "long", "real", story)
    tagged = add(workspace, "tagged", "fake", f"{RUMOUR} #ferry")
    elsewhere = add(workspace, "elsewhere", "fake", RUMOUR.replace("next week", "next month"))
    workspace.curate(only=["split"])
    reached = getattr(workspace, decide)(copies[0])
    assert sorted(getattr(reached, "ids", reached)) == sorted([*copies, tagged])
    getattr(workspace, decide)(long)
    again = [f"RT @someone: {RUMOUR} #travel #news 🚨", f"{story} Follow us for more."]
    imported(workspace, tmp_path / "a.csv", "other", ("text", "label"), *((text, "fake") for text in again))
    assert [row["id"] for row in released(workspace)] == [elsewhere]
    add_many(workspace, [11])
    assert [row["id"] for row in released(workspace, "2")] == [elsewhere]


def test_a_purge_spares_a_text_whose_tag_makes_it_another_claim(workspace):
    first, _ = (add(workspace, town, "fake", f"{RUMOUR} in #{town}") for town in ("Pune", "Surat"))
    workspace.curate(only=["split"])
    assert workspace.purge(first).ids == [first]
    assert [row["text"][-6:] for row in released(workspace)] == ["#Surat"]


def test_a_purge_names_the_items_that_quote_the_text(workspace, copies):
    quoting = add(workspace, "quoting", "real", f"{RUMOUR}. This is not so.")
    workspace.curate(only=["split"])
    assert workspace.purge(copies[0]).still_in == [quoting]


def test_a_purge_needs_no_raw_pages(workspace, site):
    site["/a"], site["/b"] = article("a"), article("b")
    site["/feed"] = rss(site.url("/a"), site.url("/b"))
    configure(workspace, {"feeds": [site.url("/feed")], "trusted": True})
    workspace.crawl()
    for path in workspace.root.glob("raw/*"):
        path.unlink()
    first, second = (row["id"] for row in workspace.export())
    workspace.purge(first)
    assert [row["id"] for row in read(workspace.release("1").path)] == [second]


def test_which_copy_stays_does_not_depend_on_which_site_is_quicker(tmp_path, new_site):
    sites, stayed = {"early": new_site(), "late": new_site()}, []
    for slow in sites:
        for name, site in sites.items():
            site["/story"] = article("one story")
            site["/feed"] = lambda hit, site=site, wait=0.3 * (name == slow): (
                time.sleep(wait) or rss(site.url("/story"))
            )
        workspace = Workspace.init(tmp_path / slow)
        configure(workspace, *({"name": name, "feeds": [site.url("/feed")]} for name, site in sites.items()))
        workspace.crawl()
        workspace.curate()
        stayed.append([(row["id"], row["group"]) for row in workspace.export() if row["status"] == "kept"])
    assert len(stayed[0]) == 1 and stayed[0] == stayed[1]


def test_a_sources_share_covers_its_name_in_any_case(workspace):
    configure(workspace, {"name": "Survey", "share": "none"}, {"name": "open", "share": "text"})
    add(workspace, "secret", "fake", RUMOUR, source="survey", picture=encoded(drawing(1)))
    add_many(workspace, range(4), source="open")
    release = workspace.release("1", public=True)
    assert (release.rows, release.unshared) == (4, 1)
