"""Rewritten sentences to be read, and how many of those that were read keep their meaning.

python -m benchmarks.variants EVAL_DATA [--development] [--sentences 100]

Sources alternate between a development part and a held-out part. They are BBC summaries, fact-checked claims and NTREX
sentences. Each variant is printed with its key. benchmarks/data/variant_labels.toml has the model-labelled verdicts.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.evidence import reviews
from benchmarks.language import json_lines
from benchmarks.translation_gate import ntrex
from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.steps import digest
from parakh.corpus.text import normalise, sentences, words
from parakh.curation.language.identify import identify
from parakh.curation.variants.rewriting import Rewriter, Sentence

# Each with the share of the sentences that it gets. The translators cannot be downloaded where the tests run.
_RUNS = (
    *(("synonyms", language, 1.0) for language in ("en", "hi", "mr", "gu", "te")),
    ("paraphrase", "en", 0.5),
)
_WORDS = range(4, 31)


def sample(data: Path, language: str, held_out: bool) -> list[str]:
    summaries = [row["summary"] or "" for row in json_lines(data / "article_text/bbc_headlines.jsonl.gz")]
    claims = [row["claim_text"] for row in reviews(data)][::5]
    texts = [one for some in (summaries, claims) for one in list(dict.fromkeys(some))[held_out::2]]
    texts += [row[language] for row in ntrex(data, held_out)[::8]]
    found = [one for text in texts for one in sentences(normalise(text)) if len(words(one)) in _WORDS]
    Random(1).shuffle(found)
    return [one for one in dict.fromkeys(found) if identify(one).language == language]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--sentences", type=int, default=100)
    arguments = parser.parse_args()
    labels = tomllib.loads((Path(__file__).parent / "data/variant_labels.toml").read_text())
    verdicts = {key: verdict for verdict, keys in labels.items() for key in keys.split()}
    with TemporaryDirectory() as folder:
        (Workspace.init(folder).root / "parakh.toml").write_text("workers = 1")
        rewriter, total = Rewriter(Corpus(Path(folder))), Counter[str]()
        for method, language, share in _RUNS:
            texts = sample(arguments.data, language, not arguments.development)[: int(share * arguments.sentences)]
            made = rewriter.rewrite(method, [Sentence(text, seed) for seed, text in enumerate(texts)], language)
            found = Counter[str]()
            for old, new in zip(texts, made, strict=True):
                if new:
                    key = digest(old, new.text).hex()[:6]
                    found[verdicts.get(key, "unread")] += 1
                    print(key, old, new.text, sep="\t")
            print(f"# {method} {language}: {found.total()} of {len(texts)} sentences; {dict(found)}", flush=True)
            total += found
    print(f"# all: {dict(total)}")


if __name__ == "__main__":
    main()
