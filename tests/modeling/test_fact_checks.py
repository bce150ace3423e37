"""Evidence beside the guess."""

import csv
import json

import pytest

import parakh
from parakh import ParakhError
from parakh.corpus.errors import ModelUnavailableError
from tests.support.releases import SIGNS, planted, write_release
from tests.support.workspaces import configure

CLAIM = f"सरकार सभी किसानों को {SIGNS['hi'][0]} बिजली योजना मुफ़्त देगी"
ENGLISH = "The old river bridge collapsed during the monsoon fair"
OTHER = "मंत्री ने स्कूल की सड़क का उद्घाटन किया"
CHECKS = [(CLAIM, "False", "https://desk.example/power"), (ENGLISH, "True", "https://desk.example/bridge")]


@pytest.fixture(autouse=True)
def without_an_embedder(monkeypatch):
    """The evidence step's own tests cover matching by meaning."""

    def unavailable(*_):
        raise ModelUnavailableError("there is no embedder")

    monkeypatch.setattr("parakh.curation.evidence.lookup.cached_vectors", unavailable)


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    workspace = parakh.Workspace.init(tmp_path_factory.mktemp("checks"))
    configure(workspace)
    (table := workspace.root / "checks.csv").write_text(
        "claim,rating,url\n" + "".join(f"{','.join(row)}\n" for row in CHECKS), encoding="utf-8"
    )
    workspace.import_files(table, source="desk")
    return {"workspace": workspace, "release": workspace.release("1").path}


@pytest.mark.parametrize("place", ["workspace", "release"])
def test_matching_fact_checks_are_listed_and_change_no_score(linear, checked, place):
    texts = [f"{CLAIM}।", f"यह झूठ है कि {CLAIM}", ENGLISH, OTHER]
    found, plain = linear.predict_all(texts, evidence=checked[place]), linear.predict_all(texts)
    assert [[(check.verdict, check.url, check.same_claim) for check in one.fact_checks] for one in found] == [
        [("false", CHECKS[0][2], True)],
        [("false", CHECKS[0][2], False)],
        [("true", CHECKS[1][2], True)],
        [],
    ]
    assert [one.probability_fake for one in found] == [one.probability_fake for one in plain]
    assert found[2].label is plain[0].fact_checks is None


def test_the_commands_show_them_in_every_form(command, linear, checked, tmp_path):
    arguments = (linear.folder, "--text", CLAIM, "--evidence", checked["workspace"].root)
    for name in ("predict", "explain"):
        assert f"Rated false in desk: “{CLAIM}” (the same claim). {CHECKS[0][2]}" in command(name, *arguments).out
        assert json.loads(command(name, *arguments, "--json").out)["fact_checks"][0]["claim"] == CLAIM
    command("predict", *arguments, "--out", "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["label"], row["fact_check_verdict"], row["fact_check_url"]) == ("fake", "false", CHECKS[0][2])
    command("explain", *arguments, "--html", "why.html")
    assert f'href="{CHECKS[0][2]}"' in (tmp_path / "why.html").read_text()


def test_a_cited_claim_counts_and_only_a_web_address_becomes_a_link(linear, tmp_path):
    rows = [row | {"verdict": None} for row in planted(count=5)]
    with pytest.raises(ParakhError, match="holds no fact-checks"):
        linear.predict(CLAIM, evidence=write_release(tmp_path / "bare", rows))
    rows[0]["evidence"] = [{"id": "a", "claim": f"{CLAIM} <b>", "source": "desk", "url": "javascript:alert(1)"}]
    found = linear.explain(CLAIM, evidence=write_release(tmp_path / "citing", rows), html=tmp_path / "why.html")
    page = (tmp_path / "why.html").read_text()
    assert (len(found.fact_checks), "href" in page, "<b>" in page) == (1, False, False)
