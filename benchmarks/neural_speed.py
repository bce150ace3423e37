"""The embedder beside sentence-transformers' defaults, and what each neural step costs an article. One core.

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
from parakh.pipeline import STEPS, curate

_SENTENCES, _CLAIMS, _FULL_CORPUS = 200, 200, 74_000
_OURS = (*LANGUAGES, "en")
# OPUS-MT's size, and the nearest model that the tests can download. It knows no Indian language.
_STAND_IN = presets()["small"].translators["de-en"].model


def articles(rows: list[Row], languages: tuple[str, ...]) -> list[Row]:
    documents = (list(group) for _, group in groupby(rows, key=lambda row: row["doc_id"]))
    return [
        {"kind": "article", "text": " ".join(row[code] for row in document), "declared_language": code}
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


def step_cost(step: str, preset: str, claims: list[str], news: list[Row]) -> None:
    """The first article goes ahead with the claims, so that loading the models is not timed."""
    with TemporaryDirectory() as folder:
        Workspace.init(folder)
        settings = f'models = "{preset}"\nworkers = 1\nlanguages = {[*_OURS, "de"]}\ntranslation.model = "{_STAND_IN}"'
        Path(folder, "parakh.toml").write_text(settings)
        corpus = Corpus(Path(folder))
        corpus.store.add("claims", {text: {"kind": "claim", "text": text, "rating": "False"} for text in claims})
        for batch in (news[:1], news[1:]):
            corpus.store.add("news", {article["text"]: article for article in batch})
            with Runner(corpus) as runner:
                curate(runner, only=STEPS[step].needs)
                started = time.process_time()
                report = STEPS[step](corpus).run(runner)
                seconds = (time.process_time() - started) / len(batch)
        assert report.processed == len(batch) and not report.pending, report
    words = sum(len(article["text"].split()) for article in batch) / len(batch)
    full = f"{_FULL_CORPUS:,} would take {seconds * _FULL_CORPUS / 3600:.1f} core-hours"
    print(f"{step}: {len(batch)} articles of {words:.0f} words, {seconds:.3f} CPU seconds each; {full}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    rows = ntrex(arguments.data, held_out=True)
    beside_the_peer(presets()[arguments.preset].embedder, rows)
    claims = [row["claim_text"] for row in reviews(arguments.data)[:_CLAIMS]]
    step_cost("enrich", arguments.preset, [], articles(rows, _OURS))
    step_cost("evidence", arguments.preset, claims, articles(rows, _OURS))
    step_cost("translate", arguments.preset, [], articles(rows, ("de",))[:11])


if __name__ == "__main__":
    main()
