"""The manual against the product."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from pydantic import BaseModel

from parakh.cli import app
from parakh.corpus.columns import FIELDS
from parakh.corpus.settings import Settings
from parakh.corpus.sources import Source
from tests.support.pages import article, prose, publish, rss
from tests.support.released import read

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text):
    lines = (line for block in blocks(text, "sh") for line in block.replace("\\\n", " ").splitlines())
    return [
        shlex.split(line.split(" > ")[0].split(" && ")[0], comments=True)[1:]
        for line in lines
        if line.startswith("parakh ")
    ]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_its_commands_parse_and_its_links_lead_somewhere(path):
    for arguments in commands(PAGES[path]):
        command, rest = typer.main.get_command(app), arguments[2:] if arguments[0] == "-C" else arguments
        while hasattr(command, "commands"):
            command, rest = command.commands[rest[0]], rest[1:]
        command.make_context("parakh", rest)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[path]):
        linked = (path.parent / target).resolve() if target else path
        assert linked.exists(), target
        headings = re.findall("^#+ (.*)", PAGES.get(linked, ""), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (
            target,
            anchor,
        )


def test_every_setting_and_column_is_described():
    def keys(model):
        for name, value in model:
            yield from keys(value) if isinstance(value, BaseModel) else [name]

    manual = "".join(PAGES.values())
    assert [
        key for key in (*keys(Settings()), *Source.model_fields) if not re.search(rf"\b{key}(`| =|\])", manual)
    ] == []
    assert [name for name in FIELDS if f"`{name}`" not in PAGES[ROOT / "docs/columns.md"]] == []


def test_the_curators_guide_can_be_followed(site, tmp_path):
    site["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head></html>'
    site["/feed"] = rss(*publish(site, 2))
    guide, folder = PAGES[ROOT / "docs/curating.md"].replace("https://example.org", site.url()), tmp_path
    for arguments in commands(guide):
        subprocess.run([sys.executable, "-m", "parakh", *arguments], cwd=folder, check=True)
        if arguments[0] == "init":
            folder = tmp_path / arguments[1]
            (folder / "posts.csv").write_text("text,label\n" + "".join(f"{prose(n, 20)},fake\n" for n in range(9)))
            settings = folder / "parakh.toml"
            settings.write_text(f'skip = ["enrich", "translate", "evidence", "augment"]\n{settings.read_text()}')
    subprocess.run([sys.executable, "-c", blocks(guide, "python")[0]], cwd=folder, check=True)
    manifests = [json.loads(path.read_text()) for path in sorted(folder.rglob("manifest.json"))]
    assert [sum(manifest["configs"]["all"].values()) for manifest in manifests] == [9, 2, 11]


def test_the_tutorial_ends_in_a_public_fair_dataset(site, tmp_path):
    site["/"] = '<html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head></html>'
    site["/feed"] = rss(*publish(site, 60))
    for number in range(60):
        site[f"/a/{number}"] = article(number).replace(f"Story {number}", prose(f"headline {number}", 10)[:-1])
    tutorial, folder = PAGES[ROOT / "docs/tutorial.md"].replace("https://example.org", site.url()), tmp_path
    for arguments in commands(tutorial)[:-1]:  # publishing has tests of its own
        if more := {"crawl": "delay = 0", "release 1.1 --public": blocks(tutorial, "toml")[0]}.get(" ".join(arguments)):
            with (folder / "sources.toml").open("a") as sources:
                sources.write(f"\n{more}")
        subprocess.run([sys.executable, "-m", "parakh", *arguments], cwd=folder, check=True)
        if arguments[0] == "init":
            folder = tmp_path / arguments[1]
            rows = "".join(f"{prose(f'claim {n}', 10)},False\n" for n in range(60))
            (folder / "claims.csv").write_text(f"claim,rating\n{rows}")
            settings = folder / "parakh.toml"
            settings.write_text(f'skip = ["embed"]\n{settings.read_text()}')
    rows = read(folder / "releases/news-1.1", "fair")
    assert {row["label"] for row in rows} == {0, 1} and all(row["text"] for row in rows)
