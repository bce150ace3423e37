"""From a feed to stored text, on a loopback replay of real pages with no delay.

    PARAKH_EVAL_DATA=FOLDER python -m benchmarks.crawling [--copies N] [--peers PYTHON]

PYTHON has news-please. Every link in the pages is rewritten to loopback, and nobody fetches pictures.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.extraction import load_all_pages
from benchmarks.processes import PEERS, cost, parakh
from parakh import Workspace
from tests.support.pages import on_loopback, rss
from tests.support.site import Site
from tests.support.workspaces import configure


def main(copies: int, peers: str | None) -> None:
    pages = load_all_pages()
    with TemporaryDirectory() as scratch, Site() as site:
        for number, page in enumerate(pages):
            content = on_loopback(page.html.encode(), site)
            site.pages |= {f"/story/{copy}-{number}.html": content for copy in range(copies)}
        site["/feed"] = rss(*map(site.url, site.pages))
        workspace = Workspace.init(Path(scratch, "crawl"))
        configure(workspace, {"feeds": [site.url("/feed")]}, crawl="pictures_per_item = 0")
        own = cost(parakh(workspace.root, "crawl"))
        texts = sum(bool(row["text"]) for row in workspace.export() if row["kind"] != "claim")
        print(f"{copies * len(pages)} pages\n{'Parakh':14}{own}, {texts} texts", flush=True)
        for name, python in (("plain_spider", sys.executable), ("news_please", peers)):
            if python:
                theirs = cost([python, str(PEERS / f"{name}.py"), site.url("/feed"), str(out := Path(scratch, name))])
                texts = sum(bool(json.loads(line)["text"]) for line in out.read_text().splitlines())
                lead = f"{theirs.wall / own.wall:.1f}x by the clock, {theirs.cpu / own.cpu:.1f}x by CPU"
                print(f"{name:14}{theirs}, {texts} texts: {lead}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=5)
    parser.add_argument("--peers")
    main(**vars(parser.parse_args()))
