"""The embedder beside sentence-transformers' defaults, and what each step costs an article. One core.

uv pip install --no-deps --target PEER sentence-transformers
PYTHONPATH=PEER python -m benchmarks.neural_speed EVAL_DATA [--preset small]
"""

import argparse
import time
from importlib import import_module
from itertools import cycle, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.evidence import reviews
from benchmarks.translation_gate import LANGUAGES, Row, ntrex
from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.models import presets
from parakh.corpus.runner import Runner
from parakh.curation.neural.embedder import load_embedder
from parakh.curation.variants.attacks import ATTACKS
from parakh.pipeline import Pipeline

_SENTENCES, _CLAIMS, _FULL_CORPUS = 200, 200, 74_000
_OURS = (*LANGUAGES, "en")
# OPUS-MT's size, and the nearest model that the tests can download. It knows no Indian language.
_STAND_IN = "google/flan-t5-base"
_WITHOUT_A_TRANSLATOR = [*ATTACKS, "synonyms"]


def articles(rows: list[Row], languages: tuple[str, ...]) -> list[Row]:
    documents = (list(group) for _, group in groupby(rows, key=lambda row: row["doc_id"]))
    return [
        {
            "kind": "article",
            "text": " ".join(row[code] for row in document),
            "declared_language": code,
            "given_label": "real",
        }
        for document, code in zip(documents, cycle(languages))
    ]


def beside_the_peer(checkpoint: str, rows: list[Row]) -> None:
    peer = import_module("sentence_transformers").SentenceTransformer(checkpoint, device="cpu")
    engines = load_embedder(checkpoint, 1), peer.encode
    sentences = [row[code] for row, code in zip(rows[:: len(rows) // _SENTENCES], cycle(_OURS))][:_SENTENCES]
    openings = [article["text"][:500] for article in articles(rows, _OURS)]
    for name, texts in (("sentences", sentences), ("openings", openings)):
        rates, vectors = [], []
        for embed in engines:
            embed(["The first call is not timed."])
            started = time.process_time()
            vectors.append(embed(texts))
            rates.append(len(texts) / (time.process_time() - started))
        cosines = (vectors[0] * vectors[1]).sum(axis=1) / np.linalg.norm(vectors[1], axis=1)
        speeds = f"Parakh {rates[0]:.1f} a CPU second, the peer {rates[1]:.1f}, {rates[0] / rates[1]:.1f} times as fast"
        print(f"{len(texts)} {name}: {speeds}; cosine {cosines.mean():.3f}, least {cosines.min():.3f}", flush=True)


def step_costs(preset: str, claims: list[str], news: list[Row], skipped: list[str]) -> dict[str, float]:
    """CPU seconds an article. The first few go ahead with the claims, so that loading the models is not timed."""
    with TemporaryDirectory() as folder:
        Workspace.init(folder)
        settings = f'models = "{preset}"\nworkers = 1\nlanguages = {[*_OURS, "de"]}\ntranslation.model = "{_STAND_IN}"'
        methods = (f"augment.{key} = {_WITHOUT_A_TRANSLATOR}" for key in ("training", "adversarial"))
        Path(folder, "parakh.toml").write_text("\n".join((settings, *methods)))
        corpus = Corpus(Path(folder))
        corpus.store.add("claims", {text: {"kind": "claim", "text": text, "rating": "False"} for text in claims})
        for batch in (news[: len(news) // 6], news[len(news) // 6 :]):
            corpus.store.add("news", {article["text"]: article for article in batch})
            costs = {}
            with Runner(corpus) as runner:
                pipeline = Pipeline(runner)
                for name in pipeline.plan((), skipped):
                    started = time.process_time()
                    report = pipeline.steps[name].run(runner)
                    costs[name] = (time.process_time() - started) / len(batch)
                    assert not report.pending, report
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    rows = ntrex(arguments.data, held_out=True)
    beside_the_peer(presets()[arguments.preset].embedder, rows)
    claims = [row["claim_text"] for row in reviews(arguments.data)[:_CLAIMS]]
    news = articles(rows, _OURS)
    costs = step_costs(arguments.preset, claims, news, ["translate"])
    translating = step_costs(arguments.preset, [], articles(rows, ("de",))[:6], ["enrich", "evidence", "augment"])
    costs["translate"] = translating["translate"] * len(LANGUAGES) / len(_OURS)  # English needs none
    print(f"Articles of {np.mean([len(one['text'].split()) for one in news]):.0f} words")
    for name, seconds in (*costs.items(), ("all", sum(costs.values()))):
        print(f"{name}: {seconds:.3f} CPU seconds each, {seconds * _FULL_CORPUS / 3600:.1f} hours for {_FULL_CORPUS:,}")


if __name__ == "__main__":
    main()
