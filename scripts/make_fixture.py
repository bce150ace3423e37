"""Saves a small workspace, release and run that every later version must open. Run it once for each version.

python -m scripts.make_fixture
"""

import json
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import parakh
from tests.support import pages
from tests.support.released import WITHOUT_MODELS, add_many
from tests.support.site import Site
from tests.support.workspaces import configure

TEXTS = ["The council opened the new river bridge", "किसानों को मुफ़्त बिजली मिलेगी"]


def main() -> None:
    with TemporaryDirectory() as scratch, Site() as site:
        site["/p.jpg"] = pages.encoded(pages.drawing(1, (96, 64)))
        site["/pictured"] = site["/copy"] = pages.article("pictured", body=pages.figure("/p.jpg"))
        site["/check"] = pages.factcheck("check", (pages.prose("claim", 10), "False"))
        site["/feed"] = pages.rss(*pages.publish(site, 3), *map(site.url, ("/pictured", "/copy", "/check")))
        workspace = parakh.Workspace.init(Path(scratch, "workspace"))
        source = {"feeds": [site.url("/feed")], "trusted": True}
        configure(workspace, source, settings=WITHOUT_MODELS, skip=("enrich", "translate", "evidence"))
        workspace.override(add_many(workspace, range(30))[0], label="real", reason="Retracted")
        detector = parakh.train("linear", workspace.run("1").release.path, Path(scratch, "run"))
        expected = {
            "export": list(workspace.export()),
            "predictions": {text: detector.predict(text).probability_fake for text in TEXTS},
        }
        Path(scratch, "expected.json").write_text(json.dumps(expected))
        shutil.make_archive(f"tests/fixtures/{version('parakh')}", "xztar", scratch, owner="root", group="root")


if __name__ == "__main__":
    main()
