"""One rumour is one group, and the splits follow the settings."""

from collections import defaultdict

import numpy as np
import pytest

from parakh import ParakhError
from parakh.corpus.vectors import packed
from parakh.curation.neural.calibration import Calibration
from parakh.curation.search import index
from parakh.curation.search.scoring import Scorer, Texts
from parakh.curation.search.terms import Indexed
from parakh.curation.stories.linking import Candidate, Groups
from tests.support.released import add, read
from tests.support.workspaces import MODEL_STEPS, configure

REWORDINGS = (
    "वेलमोरा के बांध में दरार आने से 12 गांव खाली कराए गए",
    "दरार आने के बाद वेलमोरा बांध के पास के १२ गाँव खाली कराये गये हैं",
    "velmora ke bandh me darar aane se 12 gaon khali karaye gaye",
)
TRANSLATION = "Twelve villages were evacuated after the Velmora dam cracked"
OTHER = "वेलमोरा में नए पुस्तकालय का उद्घाटन हुआ"


def groups(workspace):
    found = defaultdict(set)
    for row in workspace.export():
        found[row["group"]].add(row["text"])
    return sorted(map(len, found.values()))


def test_words_and_sounds_link_without_a_model_and_meaning_links_later_at_no_cost_in_rows(workspace):
    for number, text in enumerate((*REWORDINGS, TRANSLATION, OTHER)):
        add(workspace, number, "fake", text, declared_language="en" if text == TRANSLATION else "hi")
    assert "meaning" in [finding.check for finding in workspace.audit().findings]
    assert groups(workspace) == [1, 1, 3]
    assert len({row["split"] for row in workspace.export()}) > 1
    workspace.curate(only=["evidence"])
    release = workspace.release("1")
    assert (groups(workspace), release.rows, release.audit.meaning_compared) == ([1, 4], 5, True)
    assert "Meaning was not compared" not in (release.path / "README.md").read_text()


def test_the_card_promises_no_more_than_was_checked(workspace):
    add(workspace, 1, "fake")
    assert "Meaning was not compared" in (workspace.release("1").path / "README.md").read_text()


def texts_along(vectors):
    return Texts.of([Indexed(n, "post", True, "en", b"") for n in range(len(vectors))], list(map(packed, vectors)))


@pytest.mark.parametrize(("step", "largest"), [(0.45, range(5, 16)), (0.001, range(60, 61))])
def test_a_chain_of_likenesses_is_cut_and_a_dense_story_is_not(step, largest):
    """Each text is like the next, and with long steps like none far from it."""
    vectors = [np.eye(200)[0]]
    for number in range(1, 60):
        vectors.append(np.sqrt(1 - step) * vectors[-1] + np.sqrt(step) * np.eye(200)[number])
    texts = texts_along(vectors)
    chain = [Candidate(0.5, number, number + 1, 0.75, True) for number in range(59)]
    accepted = list(Groups(texts, Scorer(texts[:0], Calibration(unrelated=0, weight=99)), {}, {}).accepted(chain))
    cuts = [-1, *sorted({*range(59)} - {one.number for one in accepted}), 59]
    assert np.diff(cuts).max() in largest


def test_the_graph_finds_what_a_scan_does_and_follows_changes_to_the_texts(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_MOST_EXACT_PAIRS", 0)
    random = np.random.default_rng(0)
    for _ in range(2):  # the second time, the file holds other vectors under the same numbers
        stories = random.normal(size=(150, 64))
        texts = texts_along(np.repeat(stories, 2, axis=0) + 0.2 * random.normal(size=(300, 64)))
        ((_, found),) = index.Index(texts, Scorer(texts, Calibration()), tmp_path / "graph").search(texts, 4)
        assert found.rows[found.ranks == 0].tolist() == [number ^ 1 for number in range(300)]


def split_by(workspace, settings, key):
    configure(workspace, settings=f"[stories]\nlink = false\n[split]\n{settings}", skip=MODEL_STEPS)
    workspace.curate()
    found = defaultdict(set)
    for row in workspace.export():
        found[row["split"]].add(row[key])
    return found


def test_splits_by_time_put_the_latest_stories_in_test(workspace):
    for number in range(40):
        add(workspace, number, ("fake", "real")[number % 2], published_at=f"{2000 + number}-06-01")
    workspace.release("1")
    found = split_by(workspace, 'by = "time"', "published_at")
    assert [len(found[split]) for split in ("train", "validation", "test")] == [28, 6, 6]
    assert max(found["train"]) < min(found["validation"]) <= max(found["validation"]) < min(found["test"])
    add(workspace, "old", "fake", published_at="1999-01-01")
    add(workspace, "new", "fake", published_at="2050-01-01")
    found = split_by(workspace, 'by = "time"', "external_id")
    assert "old" in found["train"] and "new" in found["test"]
    found = split_by(workspace, 'by = "time"\nvalidation_from = 2010-01-01\ntest_from = 2020-01-01', "published_at")
    assert (max(found["train"]), min(found["test"])) == ("2009-06-01", "2020-06-01")


def test_splits_by_time_need_dates(workspace):
    add(workspace, 1, "fake")
    with pytest.raises(ParakhError, match="No labelled item has a date"):
        split_by(workspace, 'by = "time"', "id")


def test_splits_by_source_keep_each_source_whole(workspace):
    for number in range(120):
        add(workspace, number, ("fake", "real")[number % 2], source=f"outlet{number % 12}")
    found = split_by(workspace, 'by = "source"', "source")
    assert sum(map(len, found.values())) == 12 and len(found) == 3
    assert all({row["label"] for row in read(workspace.release(s).path) if row["split"] == s} == {0, 1} for s in found)
    found = split_by(workspace, 'by = "source"\ntest_sources = ["Outlet3"]\nvalidation_sources = ["outlet4"]', "source")
    assert (found["test"], found["validation"], len(found["train"])) == ({"outlet3"}, {"outlet4"}, 10)
