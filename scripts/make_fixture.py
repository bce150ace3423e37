"""Saves a small workspace with votes, its release and some runs, which every later version must open.

python -m scripts.make_fixture tests/fixtures/VERSION.tar.xz

Run it once for each version, in that version's checkout. It starts a Label Studio, and needs the small models.
"""

import json
import os
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors.torch import load_file, save_file

import parakh
from tests.support import pages
from tests.support.encoders import tiny_settings
from tests.support.released import WITHOUT_MODELS, add, add_many
from tests.support.releases import COLOURS, picture, planted, write_release
from tests.support.site import Site
from tests.support.studio import ANNOTATORS, JUDGE, Server, chose, marked, team, wrote
from tests.support.workspaces import configure

TEXTS = ["The council opened the new river bridge", "किसानों को मुफ़्त बिजली मिलेगी"]
ITEMS = [
    {"text": "सरकार चमत्कारी नदी।"},
    {"text": "Jaipur News: गाँव आधिकारिक बारिश! https://t.co/Ab1", "picture": "red.png"},
    {"text": "మంత్రి అద్భుతం వర్షం", "source": "outlet-0", "social": {"followers": 12000}},
    {"text": "asdf qwer zxcv"},
]
VOTES = {
    "agreed": ("Fake", "Fake", "Fake"),
    "adjudicated": ("Fake", "Real", "Real"),
    "disputed": ("Real", "Real", "Fake"),
    "unfinished": ("Real",),
}


def build_workspace(root: Path, server: Server, site: Site) -> parakh.Workspace:
    site["/p.jpg"] = pages.encoded(pages.drawing(1, (96, 64)))
    site["/pictured"] = site["/copy"] = pages.article("pictured", body=pages.figure("/p.jpg"))
    site["/check"] = pages.factcheck("check", (pages.prose("claim", 10), "False"))
    site["/feed"] = pages.rss(*pages.publish(site, 3), *map(site.url, ("/pictured", "/copy", "/check")))
    workspace = parakh.Workspace.init(root)
    source = {"feeds": [site.url("/feed")], "trusted": True}
    settings = f"{WITHOUT_MODELS}\n[annotation]\nurl = {json.dumps(server.url)}\n{team()}"
    configure(workspace, source, settings=settings, skip=("translate",))
    workspace.override(add_many(workspace, range(30))[0], label="real", reason="Retracted")
    add(workspace, "repeats the claim", None, pages.prose("claim", 10))
    workspace.crawl()
    workspace.curate()
    hold_a_round(workspace, server)
    # So that a later version can release it again without loading a model.
    configure(workspace, source, settings=settings, skip=("enrich", "translate", "evidence"))
    return workspace


def hold_a_round(workspace: parakh.Workspace, server: Server) -> None:
    names = {add(workspace, name, None): name for name in VOTES}

    def tasks(email: str, sent: list[Any], queue: str) -> dict[str, Any]:
        link = next(one.link for one in sent if (one.annotator, one.queue) == (email, queue))
        return {names.get(task["meta"]["subject"], ""): task for task in server.log_in(email).tasks(link)}

    sent = workspace.push(basis=["none"]).sent
    for number, email in enumerate(ANNOTATORS):
        person, own = server.log_in(email), tasks(email, sent, "labels")
        for name, choices in VOTES.items():
            if number < len(choices):
                reasons = [marked(4, 9), wrote("The date is wrong")] if choices[number] == "Fake" else []
                person.answer(own[name], chose(choices[number]), *reasons)
    workspace.pull()
    disputes = tasks(JUDGE, workspace.push("adjudication").sent, "adjudication")
    server.log_in(JUDGE).answer(disputes["adjudicated"], chose("Fake"))
    workspace.pull()


def train_networks(folder: Path) -> dict[str, parakh.Detector]:
    tiny = tiny_settings(folder / "encoders")
    # Random weights do not compress unless they are rounded.
    for path in folder.glob("encoders/*/model.safetensors"):
        save_file({name: (weights * 32).round() / 32 for name, weights in load_file(path).items()}, path)
    with TemporaryDirectory() as scratch:
        rows = planted("text", pictures=True, languages=("hi", "te"))
        audit = {"best_shortcut": {"check": "length", "balanced_accuracy": 0.6}}
        data = write_release(Path(scratch, "data"), rows, audit)
        members = [
            parakh.train("f2ind", data, Path(scratch, "f2ind"), **tiny | {"width": 16}),
            parakh.train("handmade", data, Path(scratch, "handmade")),
        ]
        return {
            "hemt": parakh.train("hemt", data, folder / "hemt", **tiny | {"width": 16}),
            "auto": parakh.train("auto", data, folder / "auto", candidates="linear,handmade"),
            "ensemble": parakh.train("ensemble", data, folder / "ensemble", runs=[str(one.folder) for one in members]),
        }


def main(archive: Path) -> None:
    if archive.exists():
        sys.exit(f"{archive} exists, and a fixture is never made again.")
    with (
        TemporaryDirectory() as scratch,
        TemporaryDirectory() as elsewhere,
        Site() as site,
        Server(parakh.Workspace.init(elsewhere)) as server,
    ):
        folder = Path(scratch).resolve()
        os.environ |= {"LABEL_STUDIO_API_KEY": server.token, "PARAKH_MODELS": "small"}
        workspace = build_workspace(folder / "workspace", server, site)
        detector = parakh.train("linear", workspace.release("1").path, folder / "run")
        rows = list(workspace.export())
        (folder / "red.png").write_bytes(picture(COLOURS[0]))
        items = [item | {"picture": folder / item["picture"]} if "picture" in item else item for item in ITEMS]
        expected = {
            "export": rows,
            "predictions": {text: detector.predict(text).probability_fake for text in TEXTS},
            "votes": {row["id"]: votes for row in rows if (votes := workspace.show(row["id"]).votes)},
            "queues": {name: vars(queue) for name, queue in workspace.annotation_status().queues.items()},
            "fleiss_kappa": workspace.agreement().fleiss_kappa,
            "folder": str(folder),
            "items": ITEMS,
            "runs": {name: list(map(asdict, run.predict_all(items))) for name, run in train_networks(folder).items()},
        }
        (folder / "expected.json").write_text(json.dumps(expected))
        shutil.make_archive(str(archive).removesuffix(".tar.xz"), "xztar", folder, owner="root", group="root")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
