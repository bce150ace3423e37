import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Runner
from parakh.corpus.steps import ItemStep
from parakh.curation.clean import Clean


class Fussy(Clean):
    def measure(self, inputs):
        if any("poison" in raw[2] for raw in inputs):
            raise ValueError("cannot stomach it")
        return super().measure(inputs)


class Whereabouts(ItemStep):
    name = "whereabouts"
    batch_size = 1

    def select(self, item):
        return item.text

    def measure(self, inputs):
        return [{"process": str(os.getpid())} for _ in inputs]


def processed(bench, step=Clean):
    return bench.run(step)[0].processed


def test_only_new_or_changed_input_is_measured(bench):
    bench.add("a", "one two three")
    bench.add("b", "four five six")
    assert [processed(bench), processed(bench)] == [2, 0]
    bench.add("a", "one two three", licence="CC0")
    assert processed(bench) == 0
    bench.add("b", "four five")
    assert processed(bench) == 1
    assert bench.items()["b"].reason == "too_short"


def test_a_new_threshold_decides_again_without_measuring(bench):
    bench.add("a", "one two three")
    processed(bench)
    for least, reason in ((4, "too_short"), (3, None)):
        bench.configure(f"[clean]\nmin_short_words = {least}")
        assert processed(bench) == 0
        assert bench.items()["a"].reason == reason


def test_a_new_version_of_a_step_measures_again(bench):
    bench.add("a", "one two three")
    processed(bench)
    assert processed(bench, type("Newer", (Clean,), {"version": Clean.version + 1})) == 1


def test_a_run_cut_short_under_other_settings_is_undone_when_they_are_put_back(bench):
    class Interrupted(Clean):
        def commit(self, corpus, items, results):
            if items[0].external_id == "b":
                raise KeyboardInterrupt
            super().commit(corpus, items, results)

    Interrupted.batch_size = 1
    bench.add("a", "one two three")
    bench.add("b", "four five six")
    processed(bench)
    bench.configure("[clean]\nmin_short_words = 9")
    with pytest.raises(KeyboardInterrupt):
        processed(bench, Interrupted)
    assert bench.items()["a"].reason == "too_short"
    bench.configure()
    processed(bench)
    assert bench.items()["a"].reason is None


def test_a_bad_item_fails_alone_with_its_reason(bench):
    for name in ("first", "poison", "last"):
        bench.add(name, f"this is the {name}")
    assert bench.run(Fussy)[0].failed == 1
    assert [item.reason for item in bench.items().values()] == [None, "clean_failed", None]
    assert bench.corpus.db.column("SELECT error FROM findings WHERE error NOT NULL") == [
        "ValueError: cannot stomach it"
    ]


def test_long_work_moves_to_other_processes(bench, monkeypatch):
    monkeypatch.setattr("parakh.corpus.runner._INLINE_SECONDS", 0)
    bench.configure("workers = 2")
    for number in range(5):
        bench.add(str(number), f"text {number}")
    processed(bench, Whereabouts)
    assert [item.added["process"] == str(os.getpid()) for item in bench.items().values()] == [True, *[False] * 4]


def test_any_executor_gives_outputs_in_order(bench):
    with ThreadPoolExecutor(3) as threads, Runner(bench.corpus, executor=threads) as runner:
        outputs = list(runner.map(sorted, ((n, [n, -n]) for n in range(20))))
    assert outputs == [(n, [-n, n]) for n in range(20)]


def test_a_store_from_a_newer_version_is_left_alone(bench):
    sqlite3.connect(bench.root / "store.sqlite").execute("PRAGMA user_version = 999")
    with pytest.raises(ParakhError, match="newer Parakh"):
        Corpus(bench.root)


def test_an_edit_to_a_language_wakes_the_steps(bench, monkeypatch):
    bench.add("a", "one two three")
    processed(bench)
    monkeypatch.setattr("parakh.corpus.steps.languages_digest", lambda: "edited")
    assert processed(bench) == 1
