import json
from random import Random

import pytest

from benchmarks import audit as traps
from tests.support import pages
from tests.support.released import add, add_many, read
from tests.support.workspaces import configure, parakh


def checks(audit, severity=None):
    return {finding.check: finding for finding in audit.findings if severity in (None, finding.severity)}


@pytest.mark.parametrize("name", ["verinews", "fakeddit", "constraint-hindi", "mediaeval"])
def test_the_known_traps_of_public_datasets_are_found_and_none_once_shuffled(name, eval_data, tmp_path):
    workspace = traps.imported(name, eval_data, tmp_path)
    found = checks(workspace.audit())
    for check, named in traps.TRAPS[name][1].items():
        assert named in found[check].message
    assert traps.shortcuts_when_shuffled(workspace, 1) == []


def test_a_crawl_has_kind_and_length_in_all_and_neither_in_balanced(workspace, new_site):
    news, desk, random = new_site(), new_site(), Random(0)

    def line(number):
        return " ".join(pages.prose(f"line {number}", 20).replace(".", "").split()[: random.randint(6, 12)])

    for number in range(100):
        news[f"/{number}"] = pages.article(number).replace(f"Story {number}", line(number))
        desk[f"/{number}"] = pages.factcheck(f"check {number}", (f"{line(-number - 1)}.", "False"))
    for site in (news, desk):
        site["/feed"] = pages.rss(*(site.url(f"/{number}") for number in range(100)))
    sources = (
        {"name": "news", "trusted": True, "feeds": [news.url("/feed")]},
        {"kind": "factcheck", "feeds": [desk.url("/feed")]},
    )
    configure(workspace, *sources)
    release = workspace.run("1").release
    assert {"kind", "length", "source"} <= checks(release.audit, "serious").keys()
    assert {"kind", "source", "text"} <= set(
        json.loads((release.path / "manifest.json").read_text())["audit"]["leaking_fields"]
    )
    assert not {"kind", "length", "punctuation"} & checks(release.audit.balanced).keys()
    assert "source" in checks(release.audit.balanced, "serious")
    balanced = read(release.path, "balanced")
    assert len(balanced) == workspace.status().matched["en"] > 80
    assert all(row["text"] == row["statement"] for row in balanced)
    assert (release.path / "README.md").read_text().split("\n## ")[1].startswith("Serious audit findings")


def test_a_clean_dataset_has_no_finding_and_needs_no_release(workspace):
    add_many(workspace, range(200))
    done = parakh(workspace, "audit", "--json")
    audit = json.loads(done.stdout)
    assert (done.returncode, [one["check"] for one in audit["findings"]], audit["rows"]) == (0, ["meaning"], 200)
    assert all(one["interval"][0] <= one["balanced_accuracy"] <= one["interval"][1] for one in audit["shortcuts"])
    assert not list((workspace.root / "releases").glob("*"))


@pytest.mark.parametrize(
    ("check", "trait"),
    [
        ("date", lambda fake, n: {"published_at": f"{2020 + fake}-03-{n % 28 + 1:02}"}),
        ("picture", lambda fake, n: {"picture": n if fake else None}),
        ("missing", lambda fake, n: {"social": {"likes": n} if fake else {"likes": n, "shares": 0}}),
        ("words", lambda fake, n: {"text": pages.prose(n, 20).replace(" ", " viral " if fake else " rural ", 1)}),
    ],
)
def test_a_planted_shortcut_is_serious_and_says_what_to_do(workspace, check, trait):
    for number in range(80):
        add(workspace, number, ("real", "fake")[number % 2], **trait(number % 2, number))
    found = checks(workspace.audit(), "serious")
    assert found.keys() - {"style"} == {check}
    assert "100.0% balanced accuracy" in found[check].message


def test_one_story_repeated_is_no_shortcut_but_crossing_an_official_split_is_serious(workspace):
    add_many(workspace, range(100), given_split="train")
    for number in range(150):
        add(workspace, f"repeat {number}", "fake", "One rumour, told often", source="other", given_split="test")
    add(workspace, "first", "real", "One rumour, told often", source="other", given_split="train")
    found = checks(workspace.audit())
    assert {check: finding.severity for check, finding in found.items()} == {
        "story_crossing": "serious",
        "conflicts": "note",
        "meaning": "note",
    }
