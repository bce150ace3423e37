"""The examples of docs/extending.md, run as a user would: from files in a workspace, outside the package."""

import json
import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

import parakh
from parakh import Field, ParakhError, Workspace
from tests.support.released import add, add_many, everything_in, read
from tests.support.workspaces import configure
from tests.support.workspaces import parakh as run

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```(?:python|toml)\n# (\S+)\n(.*?)```", PAGE, re.DOTALL)


def install(workspace, name):
    (workspace.root / name).write_text(dict(EXAMPLES)[name], encoding="utf-8")


def settings_with(word):
    return next(text for name, text in EXAMPLES if name == "parakh.toml" and word in text)


def test_each_example_is_under_twenty_lines():
    assert max(text.count("\n") for _, text in EXAMPLES) < 20


def test_a_function_gives_columns_and_drops_and_reading_never_runs_it(workspace):
    install(workspace, "my_steps.py")
    configure(workspace, {"name": "posts", "share": "statement"}, settings=settings_with("steps ="))
    add_many(workspace, range(6))
    loud = add(workspace, "loud", "fake", "THE FERRY IS FREE FOR ALL")
    mail = add(workspace, "mail", "fake", "asha@example.org sells the ferry tickets")
    assert run(workspace, "curate").returncode == 0
    assert run(workspace, "release", "1", "--public").returncode == 0
    folder = workspace.root / "releases/news-1"
    rows = {row["id"]: row for row in read(folder)}
    assert loud not in rows and (rows[mail]["opening"], rows[mail]["shouting"]) == ("[EMAIL]", None)
    assert all("Its first word." in (folder / name).read_text() for name in ("README.md", "croissant.json"))

    (workspace.root / "my_steps.py").write_text("raise SystemExit('It ran.')")
    exported = {row["id"]: row for row in map(json.loads, run(workspace, "export").stdout.splitlines())}
    assert (exported[loud]["reason"], exported[mail]["shouting"]) == ("all_capitals", 0)
    assert [run(workspace, *arguments).returncode for arguments in (["status"], ["show", loud])] == [0, 0]

    configure(workspace)
    workspace.curate()
    assert (workspace.show(loud).item["status"], "shouting" in workspace.show(mail).item) == ("kept", False)


def test_it_runs_again_only_for_a_change_and_on_workers_that_lack_its_file(workspace):
    def processed(**options):
        return {report.step: report.processed for report in Workspace(workspace.root, **options).curate()}["loudness"]

    install(workspace, "my_steps.py")
    configure(workspace, settings=settings_with("steps ="))
    add_many(workspace, range(3))
    with ProcessPoolExecutor(1, get_context("spawn")) as elsewhere:
        elsewhere.submit(int).result()  # so that it starts before the workspace is on the path
        assert [processed(executor=elsewhere), processed()] == [3, 0]
    (workspace.root / "my_steps.py").write_text(dict(EXAMPLES)["my_steps.py"].replace("[0]", "[1]"))
    assert processed() == 3
    assert all(row["opening"] == row["text"].split()[1] for row in workspace.export())


def test_a_whole_corpus_step_has_a_table_that_a_purge_reaches(workspace):
    install(workspace, "my_corpus_steps.py")
    configure(workspace, settings='steps = ["my_corpus_steps:Prolific"]')
    ids = [add(workspace, n, "fake", author=author) for n, author in enumerate(("Desk", "Desk", "Quillfeather"))]
    assert sorted(row["by_this_author"] for row in read(workspace.release("1").path)) == [1, 2, 2]
    workspace.purge(ids[2])
    assert b"Quillfeather" not in (workspace.root / "store.sqlite").read_bytes()


def test_a_format(workspace, tmp_path):
    install(workspace, "my_formats.py")
    configure(workspace, settings=settings_with("formats"))
    (cards := tmp_path / "pune.cards").write_text(
        "False\nThe ferry is free from Monday\n\nTrue\nThe library has opened"
    )
    assert run(workspace, "import", cards, "--source", "desk", "--format", "cards").returncode == 0
    assert [(row["rating"], row["extra"]) for row in workspace.export()] == [
        (r, {"desk": "pune"}) for r in ("False", "True")
    ]
    assert "pune" not in everything_in(workspace.release("1").path)


def test_a_step_from_python_follows_its_inputs_and_holds_until_it_is_forgotten(workspace):
    @parakh.step(needs=["label", "size"])
    def only_short_fakes(item):
        return None if item.label == "real" or item.size < 30 else "long_fake"

    @parakh.step(size=Field("Its characters.", int))
    def sizes(item):
        return {"size": len(item.text)}

    def undeclared(item):
        return {"words": len(item.text.split()), "first": item.text.split()[0]}

    add_many(workspace, range(6))
    extended = Workspace(workspace.root, steps=[only_short_fakes, sizes, undeclared])
    order = [report.step for report in extended.curate()]
    assert order.index("sizes") < order.index("dedup") < order.index("label") < order.index("only_short_fakes")
    assert not any(report.processed for report in (*extended.curate(), *workspace.curate()))
    release = workspace.release("1")
    assert [(row["label"], row["words"], "first" in row) for row in read(release.path)] == [(1, 20, False)] * 3
    assert any("first" in note and "`privacy`" in note for note in release.notes)
    workspace.curate(forget=["only_short_fakes"])
    assert workspace.release("2").rows == 6


def named(name, function):
    function.__name__ = name
    return function


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (named("peek", lambda item: item.topic), r"reads `topic`. Declare it"),
        (named("clean", lambda item: None), "name of its own"),
        (named("clash", lambda item: {"text": "x"}), "already the name of a field"),
        (parakh.step(n=Field("A count.", int))(named("wrong", lambda item: {"n": "many"})), "which is no int"),
        (parakh.step(needs=["nothing"])(named("lost", lambda item: None)), "needs `nothing`"),
        (named("odd", lambda item: True), "returned a bool"),
    ],
)
def test_a_faulty_step_is_named_and_costs_no_item(workspace, step, message):
    add_many(workspace, range(2))
    with pytest.raises(ParakhError, match=message):
        Workspace(workspace.root, steps=[step]).curate()
    assert workspace.status().total.kept == 2


def test_a_detector(workspace, monkeypatch):
    install(workspace, "my_detectors.py")
    add_many(workspace, range(40))
    workspace.release("1.0")
    monkeypatch.chdir(workspace.root)
    trained = run(workspace, "train", "my_detectors:bayes", "releases/news-1.0", "--out", "runs/bayes")
    assert trained.returncode == 0, trained.stderr
    assert any("my_detectors:bayes" in path.read_text() for path in (workspace.root / "runs/bayes").glob("*.json"))


def test_a_language_reaches_workers_and_an_edit_wakes_the_steps(workspace):
    def curated():
        with ProcessPoolExecutor(1, get_context("spawn")) as elsewhere:
            Workspace(workspace.root, executor=elsewhere).curate()
        return [(row["language"], row["label"]) for row in workspace.export()]

    configure(workspace, settings='languages = ["or"]')
    (claims := workspace.root / "claims.csv").write_text(
        "claim,rating\nଓଡ଼ିଶାରେ କାଲିଠାରୁ ସବୁ ବ୍ୟାଙ୍କ ବନ୍ଦ ରହିବ ବୋଲି ସରକାର କହିଛନ୍ତି,ମିଛ\n", encoding="utf-8"
    )
    workspace.import_files(claims, source="desk")
    assert curated() == [("other", None)]
    (workspace.root / "languages/or").mkdir(parents=True)
    install(workspace, name := "languages/or/language.toml")
    assert curated() == [("or", None)]
    (workspace.root / name).write_text(dict(EXAMPLES)[name].replace("ଭୁଲ", "ମିଛ"), encoding="utf-8")
    assert curated() == [("or", "fake")]
