"""Setting up workspaces, and running the real command line on them."""

import json
import subprocess
import sys

MODEL_STEPS = ("enrich", "translate", "evidence", "picture_fit", "augment")


def configure(workspace, *sources, settings="", crawl="", skip=MODEL_STEPS):
    """Each source is a dict of its keys. Nothing waits or loads a model unless a test asks for it."""
    tables = ({"name": "outlet", "delay": 0, **source} for source in sources)
    lines = ("[[source]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in table.items()) for table in tables)
    (workspace.root / "sources.toml").write_text("".join(lines))
    (workspace.root / "parakh.toml").write_text(
        f'name = "news"\nskip = {json.dumps(skip)}\n{settings}\n[crawl]\nbackoff = 0.01\n{crawl}\n'
    )


def command(workspace, *arguments):
    return [sys.executable, "-m", "parakh", "-C", str(workspace.root), *map(str, arguments)]


def parakh(workspace, *arguments):
    return subprocess.run(command(workspace, *arguments), capture_output=True, text=True, timeout=300, check=False)


def kept(workspace, kind=None):
    return [row for row in workspace.export() if row["status"] == "kept" and kind in (None, row["kind"])]


def not_fetched(workspace):
    return {problem.outcome: problem for problem in workspace.status().not_fetched}
