"""Push and pull beside Label Studio's own import and export: python -m benchmarks.annotation [ITEMS]"""

import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from parakh import Workspace
from parakh.annotation.ledger import Ledger
from parakh.annotation.progress import stuck_items
from parakh.annotation.queues.labels import Labels
from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.server import connect
from parakh.corpus.folder import Corpus

TEAM = [f"annotator{number}@example.org" for number in range(3)]
LETTERS = "కఖగచజటడతదనపబమయరలవసహ"


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def fill(root: Path, count: int) -> Workspace:
    workspace = Workspace.init(root)
    members = "".join(f'[[annotation.team]]\nemail = "{email}"\nlanguages = ["te"]\n' for email in TEAM)
    (root / "parakh.toml").write_text(members)
    draw = random.Random(0)
    vocabulary = ["ా".join(draw.choices(LETTERS, k=3)) for _ in range(20_000)]
    rows = ({"text": " ".join(draw.choices(vocabulary, k=120)), "language": "te"} for _ in range(count))
    (root / "posts.jsonl").write_bytes(b"\n".join(map(orjson.dumps, rows)))
    workspace.import_files(root / "posts.jsonl", source="posts")
    workspace.curate(only=["split"])
    return workspace


def export(studio: Studio, project: int) -> list[dict]:
    return studio.call("GET", f"api/projects/{project}/export", exportType="JSON", download_all_tasks=True)


def with_votes(studio: Studio, project: int, author: int) -> None:
    """Votes can be made in bulk only as part of an import, so each task is replaced by one that has its vote."""
    result = [{"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": ["Fake"]}}]
    tasks = export(studio, project)
    studio.delete_tasks(project, [task["id"] for task in tasks])
    votes = [{"result": result, "completed_by": author, "lead_time": 9}]
    studio.add_tasks(project, [{"data": task["data"], "meta": task["meta"], "annotations": votes} for task in tasks])


def main(count: int) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory() as folder:
        workspace = fill(Path(folder), count)
        corpus = Corpus(workspace.root)
        with workspace.serve(port=port), closing(connect(corpus)) as studio:
            push = seconds(workspace.push)
            stuck = seconds(lambda: stuck_items(corpus))
            projects = {project.key.annotator: project.id for project in Ledger(corpus.db).projects.all()}
            tasks = [{"data": task["data"], "meta": task["meta"]} for task in export(studio, projects[TEAM[0]])]
            settings = {"title": "Raw import", **Labels(corpus).project_settings()}
            others = [studio.call("POST", "api/projects/", settings)["id"] for _ in TEAM]
            raw_import = seconds(lambda: [studio.add_tasks(project, tasks) for project in others])
            for author, email in studio.users().items():
                if email in projects:
                    with_votes(studio, projects[email], author)
            raw_export = seconds(lambda: [export(studio, project) for project in projects.values()])
            pull, idle = seconds(workspace.pull), seconds(workspace.pull)
            command = [sys.executable, "-m", "parakh", "-C", folder, "annotate", "pull"]
            idle_command = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
        print(f"{len(tasks):,} items, {workspace.agreement().votes:,} votes")
    print(f"push {push:.1f} s, raw import {raw_import:.1f} s: {push / raw_import:.2f}x")
    print(f"pull {pull:.1f} s, raw export {raw_export:.1f} s: {pull / raw_export:.2f}x")
    print(f"pull with nothing new {idle:.2f} s: {idle / raw_export:.3f}x")
    print(f"the same as a command {idle_command:.2f} s: {idle_command / raw_export:.3f}x")
    print(f"looking for stuck work with every task open {stuck:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
