"""datatrove's MinHash with its defaults and each language's tokeniser, for benchmarks/duplicates.py.

It runs in an environment of its own: pip install datatrove 'xxhash<4' spacy indic-nlp-library regex tokenizers
"""

import json
import sys
import tempfile
import time
from collections import defaultdict
from importlib import import_module
from itertools import islice
from pathlib import Path

CODES = {"en": "eng_Latn", "gu": "guj_Gujr", "hi": "hin_Deva", "mr": "mar_Deva", "te": "tel_Telu"}


def main(path: Path, count: int) -> None:
    minhash, data = import_module("datatrove.pipeline.dedup.minhash"), import_module("datatrove.data")
    by_language = defaultdict(list)
    with path.open(encoding="utf-8") as lines:
        for number, row in enumerate(map(json.loads, islice(lines, count))):
            by_language[row["language"]].append(data.Document(row["text"], str(number)))
    dropped, seconds = set(range(count)), 0.0
    for language, documents in by_language.items():
        with tempfile.TemporaryDirectory() as folder:
            signatures = minhash.MinhashDedupSignature(f"{folder}/signatures", language=CODES[language])
            signatures.get_shingles(documents[0].text)  # loading the tokeniser is not timed
            start = time.process_time()
            signatures.run(iter(documents))
            buckets = minhash.MinhashDedupBuckets(f"{folder}/signatures", f"{folder}/buckets")
            for rank in range(buckets.config.num_buckets):
                buckets.run(None, rank, buckets.config.num_buckets)
            minhash.MinhashDedupCluster(f"{folder}/buckets", f"{folder}/remove").run()
            dropped -= {int(kept.id) for kept in minhash.MinhashDedupFilter(f"{folder}/remove").run(iter(documents))}
            seconds += time.process_time() - start
    print(json.dumps([sorted(dropped), seconds]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
