"""What `augment` costs with the default models, start-up included, on 100 Marathi articles and 201 claims.

python -m benchmarks.augment_speed EVAL_DATA [--checkout FOLDER]

With --checkout, it runs the Parakh in that folder, such as an earlier commit. The models must be downloaded already.
"""

import argparse
import csv
import json
import os
import subprocess
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.evidence import reviews
from benchmarks.language import json_lines
from benchmarks.processes import cost, parakh

_CLAIMS = 201


def write_rows(data: Path, file: Path) -> None:
    rows = [(row["body"], "real") for row in json_lines(data / "article_text/marathi_news_100.jsonl.gz")]
    claims = list(dict.fromkeys(row["claim_text"] for row in reviews(data)))
    rows += [(text, "fake") for text in claims[:: len(claims) // _CLAIMS][:_CLAIMS]]
    with file.open("w", encoding="utf-8", newline="") as lines:
        csv.writer(lines).writerows([("text", "label"), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--checkout", type=Path, default=Path())
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    with TemporaryDirectory() as name:
        write_rows(arguments.data, table := Path(name, "rows.csv"))
        (folder := Path(name, "workspace")).mkdir()
        with chdir(arguments.checkout):
            cost(parakh(folder, "init", folder))
            (folder / "parakh.toml").write_text('workers = 1\nskip = ["enrich", "translate", "evidence"]')
            cost(parakh(folder, "import", table, "--source", "sample"))
            cost(parakh(folder, "curate", "--only", "balance"))
            print("augment:", cost(parakh(folder, "curate", "--only", "augment")))
            exported = subprocess.run(parakh(folder, "export", "--variants"), capture_output=True, check=True).stdout
    rows = map(json.loads, exported.splitlines())
    print(dict(Counter(f"{row['augmentation']} {row['language']}" for row in rows if row.get("augmentation"))))


if __name__ == "__main__":
    main()
