import json
import subprocess
import sys

from parakh.demo.web import serve_demo_web
from tests.support.encoders import tiny_settings
from tests.support.hub import Hub
from tests.support.studio import ANNOTATORS, chose, rated
from tests.support.workspaces import command

LOAD = "import datasets; print(sum(datasets.load_dataset('lab/demo', 'all', revision='1.0').num_rows.values()))"


def test_from_a_crawl_through_the_hub_to_a_rated_explanation(desk, tmp_path):
    workspace = desk.workspace
    with serve_demo_web() as sources:
        (workspace.root / "sources.toml").write_text(sources, encoding="utf-8")
        release = workspace.run("1.0", public=True).release

    with Hub(tmp_path / "hub-home") as hub:
        hub.environment["PARAKH_CACHE"] = str(tmp_path / "cache")

        def run(arguments):
            done = subprocess.run(
                arguments, env=hub.environment, cwd=tmp_path, capture_output=True, text=True, check=False
            )
            assert done.returncode == 0, done.stderr
            return done.stdout

        run(command(workspace, "publish", "1.0", "lab/demo"))
        assert int(run([sys.executable, "-c", LOAD])) == release.rows > 40
        tiny = (f"--set={key}={value}" for key, value in (tiny_settings(tmp_path) | {"width": 32}).items())
        run(command(workspace, "train", "hemt", "lab/demo@1.0", "--out", tmp_path / "run", *tiny))
    text = "A crocodile has been living under the Velmora jetty"
    (explained := tmp_path / "explained.jsonl").write_text(
        run(command(workspace, "explain", tmp_path / "run", "--text", text, "--json"))
    )

    desk.push(explanations=explained)
    (task,) = desk.tasks(ANNOTATORS[0], "explanations")
    assert json.loads(explained.read_text())["label"] in task["data"]["prediction"] and "【" in task["data"]["text"]
    desk.person(ANNOTATORS[0]).answer(task, chose("Yes", "plausible"), rated("meaningful", 5), rated("trustworthy", 2))
    workspace.pull()
    ratings = workspace.annotation_status().explanation_ratings["hemt"]
    assert (ratings.ratings, ratings.plausible, ratings.meaningful, ratings.trustworthy) == (1, 1, 1, 0)
    assert "Ratings of explanations" in workspace.report().read_text()
