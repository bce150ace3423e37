from collections import defaultdict
from random import Random

from benchmarks import fair
from parakh import hydrate
from parakh.corpus.plain import plain_form
from tests.support import pages
from tests.support.released import add, read
from tests.support.workspaces import configure, parakh


def styled(seed, as_a_claim):
    """Claims are long and end in a full stop. Headlines are short, with a section's name."""
    random = Random(seed)
    words = pages.prose(seed, 30).lower().replace(".", "").split()
    if as_a_claim:
        return f"It is said that {' '.join(words[: random.randint(10, 24)])}."
    return f"Town News: {' '.join(words[: random.randint(5, 14)]).title()}"


def fill(workspace, overlap):
    configure(workspace, settings="[stories]\nlink = false")
    for number in range(400):
        is_fake = number % 2 == 0
        text = styled(number, as_a_claim=is_fake != (Random(f"odd {number}").random() < overlap))
        add(workspace, number, "fake" if is_fake else "real", text, author="Desk" * is_fake, published_at="2020-01-01")


def scores(audit):
    return {shortcut.check: shortcut.balanced_accuracy for shortcut in audit.shortcuts}


def test_style_solves_all_and_not_fair(workspace):
    fill(workspace, overlap=0.2)
    release = workspace.release("1")
    assert scores(release.audit)["style"] > 0.72 and scores(release.audit.fair)["style"] < 0.58
    assert "source" in scores(release.audit) and "source" not in scores(release.audit.fair)
    assert [finding.check for finding in release.audit.fair.findings if finding.severity == "serious"] == []
    findings = {finding.check: finding for finding in release.audit.findings}
    assert (findings["style"].severity, findings["ngrams"].severity) == ("serious", "note")
    everything = {row["id"]: row for row in read(release.path)}
    assert all(finding.ids and everything.keys() >= set(finding.ids) for finding in findings.values())
    assert len({everything[id_]["label"] for id_ in findings["punctuation"].ids}) == 1

    for config in ("fair", "balanced"):
        pairs = defaultdict(list)
        for row in read(release.path, config):
            pairs[row["pair"]].append(row)
        assert all(sorted(row["label"] for row in pair) == [0, 1] for pair in pairs.values())
        assert all(one["split"] == other["split"] for one, other in pairs.values())
    rows = read(release.path, "fair")
    assert len(rows) == 2 * workspace.status().fair["en"].pairs >= 100
    assert all(row["text"] == plain_form(row["text"]) == row["statement"] and not row["author"] for row in rows)


def test_with_no_overlap_it_is_left_out_and_everything_says_why(workspace):
    fill(workspace, overlap=0)
    release = workspace.release("1")
    assert "fair" not in release.configs and release.audit.fair is None
    told = (" ".join(release.notes), (release.path / "README.md").read_text(), workspace.report().read_text())
    assert all(
        "too few fake rows are written like real ones" in one for one in (*told, parakh(workspace, "status").stdout)
    )
    assert "claims rated true" in workspace.status().fair["en"].advice


def test_hydrate_restores_it(workspace, site, tmp_path):
    for number in range(60):
        site[f"/{number}"] = pages.factcheck(number, (styled(number, number % 4 < 2), ("False", "True")[number % 2]))
    site["/feed"] = pages.rss(*(site.url(f"/{number}") for number in range(60)))
    configure(workspace, {"kind": "factcheck", "feeds": [site.url("/feed")], "share": "links"})
    whole = read(workspace.run("1").release.path, "fair")
    public = workspace.release("2", public=True).path
    assert whole and {row["text"] for row in read(public, "fair")} == {None}
    restored = read(hydrate(public, out=tmp_path / "whole", allow=[site.url()], delay=0).path, "fair")
    assert [(row["pair"], row["text"]) for row in restored] == [(row["pair"], row["text"]) for row in whole]


def test_an_independent_probe_fails_on_real_data(eval_data, tmp_path):
    results = list(fair.measured("malayalam", eval_data, tmp_path, with_meaning=False))
    assert max(result.probe_on_all for result in results) > 0.62
    assert all(result.probe_on_fair <= 0.58 and result.kept >= 0.25 for result in results)
