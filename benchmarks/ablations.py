"""HEMT-Fake's ablations on MediaEval 2016, split by picture, and on VERITE, split by story.

python -m benchmarks.ablations [NAME...]
"""

import sys

import parakh
from benchmarks.releases import benchmark_folder, release
from parakh.cli.output import table
from parakh.detection.tables import experiment_tables

# MediaEval's test split has too few pictures for an interval, so each of its pictures is held out once.
FOLDS = {"mediaeval": 3, "verite": None}

if __name__ == "__main__":
    for name in sys.argv[1:] or FOLDS:
        out = benchmark_folder() / "ablations" / name
        result = parakh.experiment("ablations", "hemt", release(name), out, folds=FOLDS[name], train_layers=0)
        print(name, *result.notes, sep="\n")
        for found in experiment_tables(result):
            table(found.headings, found.rows)
