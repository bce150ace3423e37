from collections import Counter, defaultdict
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parakh.corpus.links import Link
from parakh.curation.label import Labelling
from parakh.curation.override import Correction, override
from parakh.curation.splitting.step import Splitting
from tests.conftest import Bench


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"kind": "claim", "rating": "Misleading", "given_label": "real"}, ("misleading", "fake", "factcheck")),
        ({"kind": "claim", "rating": "Half true", "given_label": "real"}, ("mixed", None, None)),
        ({"kind": "claim", "rating": "Three onions"}, (None, None, None)),
        ({"kind": "claim", "rating": "FOUR  onions!"}, ("false", "fake", "factcheck")),
        ({"kind": "article", "given_label": "fake"}, (None, "fake", "imported")),
        ({"kind": "article"}, (None, "real", "source")),
        ({"kind": "article", "source": "other"}, (None, None, None)),
        ({"kind": "post"}, (None, None, None)),
        ({"kind": "factcheck", "given_label": "fake", "rating": "False"}, (None, None, None)),
    ],
)
def test_the_strongest_assertion_gives_the_label(bench, fields, expected):
    bench.configure('[ratings]\n"Four onions" = "false"', '[[source]]\nname = "test"\ntrusted = true')
    bench.add("a", **fields)
    bench.run(Labelling)
    item = bench.items()["a"]
    assert (item.verdict, item.label, item.label_basis) == expected


def test_an_override_beats_a_verdict_until_it_is_cleared(bench):
    id_ = bench.add("a", kind="claim", rating="False")
    for correction, expected in (({"label": "real"}, ("real", "override")), ({"clear": True}, ("fake", "factcheck"))):
        override(bench.corpus, id_, Correction(reason="A test", **correction))
        bench.run(Labelling)
        assert (bench.items()["a"].label, bench.items()["a"].label_basis) == expected


def link(bench, *names):
    items = bench.items()
    first, *others = sorted(items[name].number for name in names)
    bench.corpus.links.add([Link(first, other, "similar") for other in others])


def test_every_language_and_label_is_split_70_15_15_however_the_items_arrive(bench):
    for wave in range(4):
        for language, label, number in product(("hi", "te"), ("fake", "real"), range(50)):
            bench.add(f"{wave}{language}{label}{number}", language=language, given_label=label)
        link(bench, *(f"{wave}hifake{number}" for number in range(4)))
        bench.run(Labelling, Splitting)
    counts = Counter((item.language, item.label, item.split) for item in bench.items().values())
    assert len(counts) == 12
    for (_, _, split), count in counts.items():
        assert abs(count - (140 if split == "train" else 30)) <= 1


def test_when_a_new_item_joins_test_to_training_the_training_items_are_withheld(bench):
    for number in range(10):
        bench.add(str(number), given_label="fake")
    bench.run(Labelling, Splitting)
    trained, tested = (next(n for n, item in bench.items().items() if item.split == s) for s in ("train", "test"))
    bench.add("bridge", given_label="fake")
    link(bench, trained, "bridge", tested)
    bench.run(Labelling, Splitting)
    group = [bench.items()[name] for name in (trained, tested, "bridge")]
    assert [(item.split, item.reason) for item in group] == [(None, "withheld"), ("test", None), ("test", None)]
    assert len({item.group for item in group}) == 1


def test_official_splits_stand_even_where_a_story_crosses_them(bench):
    bench.add("a", given_split="train")
    bench.add("b", given_split="test")
    bench.add("c", given_split="validation")
    bench.add("near c")
    bench.add("review", kind="factcheck")
    link(bench, "a", "b")
    link(bench, "c", "near c", "review")
    bench.run(Splitting)
    assert [item.split for item in bench.items().values()] == ["train", "test", "validation", "validation", None]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), max_size=6), min_size=2, max_size=5))
def test_no_group_crosses_a_split_and_no_item_moves(tmp_path_factory, waves):
    bench, first_split = Bench(tmp_path_factory.mktemp("splits") / "workspace"), {}
    for wave, pairs in enumerate(waves, 1):
        for number in range(8 * wave):
            bench.add(str(number), given_label="fake")
        for pair in pairs:
            link(bench, *{str(end % (8 * wave)) for end in pair})
        bench.run(Labelling, Splitting)
        splits, items = defaultdict(set), {item.number: item for item in bench.items().values()}
        for item in items.values():
            if item.split:
                splits[item.group].add(item.split)
                assert first_split.setdefault(item.id, item.split) == item.split
        assert all(len(found) == 1 for found in splits.values())
        assert all(items[a].group == items[b].group for a, b, *_ in bench.corpus.links.of(items))
