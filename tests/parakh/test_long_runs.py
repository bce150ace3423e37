"""A long step says how long it will take, and is useful even if it is cut short."""

from parakh.cli.estimates import with_estimates
from parakh.corpus.runner import silent
from parakh.corpus.steps import ItemStep


def said_at(*moments, total):
    said, clock = [], [0]
    progress = with_estimates(silent, said.append, lambda: clock[0])
    for clock[0], done in moments:
        progress("translate", done, total)
    return said


def test_a_long_task_is_foretold_once_and_loading_its_model_does_not_count():
    batches = [(0, 0), *((900 + 10 * n, 10 + 10 * n) for n in range(50))]
    assert said_at(*batches, total=3_030) == ["translate will take about 50 minutes more."]
    assert said_at(*batches, total=72_000) == ["translate will take about 20 hours more."]
    assert said_at(*batches, total=600) == []


def test_items_that_an_earlier_run_finished_do_not_hide_a_long_task():
    assert said_at((0, 0), (1, 10), (16, 9_000), (36, 9_010), total=10_000) == [
        "translate will take about 33 minutes more."
    ]


def test_a_step_with_a_model_does_the_labelled_items_first(bench):
    seen = []

    class Slow(ItemStep):
        name, threaded, batch_size = "slow", True, 2

        def select(self, item):
            return item.external_id

        def measure(self, inputs):
            seen.extend(inputs)
            return [{} for _ in inputs]

    bench.configure(sources='[[source]]\nname = "wire"\ntrusted = true\n')
    bench.add("unlabelled", "A post that nobody has checked")
    bench.add("imported", "A post with a label", given_label="fake")
    bench.add("also unlabelled", "Another post that nobody has checked")
    bench.add("rated", "A claim with a rating", kind="claim", rating="False")
    bench.add("trusted", "An article of a trusted outlet", source="wire", kind="article")
    bench.run(Slow)
    assert seen == ["imported", "rated", "trusted", "unlabelled", "also unlabelled"]
