"""`kill -9` at random moments of every command that writes. The end must equal an undisturbed run's.

python -m benchmarks.kills [KILLS]
"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.annotation import TEAM, fill, with_votes
from benchmarks.processes import cost, parakh
from parakh import Workspace
from parakh.annotation.studio.server import connect
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import read_manifest
from tests.support import pages
from tests.support.site import Site
from tests.support.studio import free_port
from tests.support.workspaces import configure

Command = Sequence[object]


class Trial:
    """Commands to run on copies of one workspace."""

    def __init__(self, start: Workspace, commands: Sequence[Command]) -> None:
        self._start, self._commands, self._copies = start, commands, 0
        undisturbed = self._copy()
        self._seconds = [cost(parakh(undisturbed, *command)).wall for command in commands]
        self._start_up = cost(parakh(undisturbed, "status")).wall
        self.expected = _outcome(undisturbed)
        self.kills: Counter[object] = Counter()

    def disturbed(self, random: Random, kills_a_command: int = 3) -> object:
        root = self._copy()
        for command, seconds in zip(self._commands, self._seconds, strict=True):
            before = _made(root)
            for kills_left in reversed(range(kills_a_command + 1)):
                moment = random.uniform(self._start_up, 0.7 * seconds + 0.3 * self._start_up) if kills_left else None
                try:
                    subprocess.run(parakh(root, *command), check=True, stdout=subprocess.DEVNULL, timeout=moment)
                    break
                except subprocess.TimeoutExpired:  # `run` has sent SIGKILL
                    self.kills[command[0]] += 1
                if _made(root) != before:
                    cost(parakh(root, "curate"))  # which carries a recorded batch to the copies, stories and labels
                    break
        return _outcome(root)

    def _copy(self) -> Path:
        self._copies += 1
        return self._start.backup(self._start.root.with_name(f"{self._start.root.name}-{self._copies}"))


def _made(root: Path) -> object:
    """A release or a batch that is there after a kill must be whole, and is not asked for again."""
    return list(root.glob("releases/[!.]*")), Workspace(root).batches()


def _outcome(root: Path) -> tuple[list[dict[str, Any]], object, object, object]:
    """The export, the checksums of the released data, the batches, and what a search finds."""
    manifests = filter(None, map(read_manifest, root.glob("releases/[!.]*")))
    files = [{name: digest for name, digest in one.files.items() if name.startswith("data/")} for one in manifests]
    workspace = Workspace(root)
    batches = [(batch.summary, batch.size, bool(batch.undone_at)) for batch in workspace.batches()]
    found = workspace.find("river")
    return sorted(workspace.export(), key=lambda row: row["id"]), files, batches, (found.ids, found.facets)


def building(folder: Path, site: Site, size: int) -> Trial:
    """Articles with copies and shared pictures, fact-checks, and a table of twenty times as many posts."""
    for number in range(size):
        site[f"/p/{number}.jpg"] = pages.encoded(pages.drawing(number))
        article = pages.article(number % (size - 5), body=pages.figure(f"/p/{number // 2}.jpg"))
        factcheck = pages.factcheck(f"check {number}", (pages.prose(-number, 10), "False"))
        site[f"/a/{number:04}"] = article if number % 4 else factcheck
    site["/feed"] = pages.rss(*(site.url(f"/a/{number:04}") for number in range(size)))
    workspace = Workspace.init(folder / "building")
    configure(workspace, {"feeds": [site.url("/feed")], "trusted": True})
    rows = ({"text": pages.prose(n % (19 * size), 30), "label": ("fake", "real")[n % 2]} for n in range(20 * size))
    (table := folder / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    edits: list[Command] = [
        ["override", "--find", "museum --source posts", "--label", "real", "--reason", "Confirmed"],
        ["override", "--find", "garden", "--drop", "--reason", "A mistake"],
        ["undo"],
        ["takedown", "--find", "harvest festival"],
    ]
    return Trial(workspace, [["crawl"], ["import", table, "--source", "posts"], ["curate"], *edits, ["release", "1"]])


def main(wanted: int) -> None:
    with TemporaryDirectory() as scratch, Site() as site:
        voted = fill(Path(scratch, "voting"), 600)
        with voted.serve(port=(port := free_port())), closing(connect(corpus := Corpus(voted.root))) as studio:
            voted.push()
            projects = dict(corpus.db.execute("SELECT annotator, id FROM projects"))
            for author, email in studio.users().items():
                if email in TEAM:
                    with_votes(studio, projects[email], author)
            os.environ["LABEL_STUDIO_API_KEY"] = json.loads((voted.root / "label-studio/access.json").read_bytes())[
                "token"
            ]
            settings = voted.root / "parakh.toml"
            settings.write_text(f'[annotation]\nurl = "http://127.0.0.1:{port}"\n{settings.read_text()}')
            trials = [building(Path(scratch), site, 200), Trial(voted, [["annotate", "pull"]])]
            random, equal = Random(0), Counter[bool]()
            while sum(trial.kills.total() for trial in trials) < wanted:
                equal.update(trial.disturbed(random) == trial.expected for trial in trials)
    print(f"Kills: {dict(trials[0].kills + trials[1].kills)}. {equal[True]} of {equal.total()} runs ended as expected.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
