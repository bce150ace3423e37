"""Runs every model on this machine's GPU, and times embedding and training beside their peers. It downloads nothing.

python -m benchmarks.gpu [CHECK ...]

The checkpoints have their full sizes and random weights. The check `embedding` needs sentence-transformers.
"""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

import parakh
from benchmarks.random_checkpoints import texts, write_all
from benchmarks.training_speed import parakh_epoch, plain_epoch
from parakh.corpus.torch_device import has_gpu
from parakh.curation.neural.embedder import load_embedder
from parakh.curation.neural.masked_lm import load_masked_lm
from parakh.curation.neural.nli import load_nli
from parakh.curation.neural.picture_model import load_picture_model
from parakh.curation.neural.seq2seq import load_seq2seq
from parakh.demo.drawing import draw_jpeg
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example, Sample
from parakh.modeling.runs.registry import recipe
from tests.support.releases import planted, write_release

Checkpoints = dict[str, str]

_DETECTORS = ("xlmr", "hemt", "f2ind", "late", "cnn-lstm", "forest", "svm", "clip", "joint", "social", "emfnd")


def rate[Input](work: Callable[[list[Input]], object], inputs: list[Input]) -> float:
    """Inputs a second, by the clock, after a first call that is not timed."""
    work(inputs[:64])
    started = time.perf_counter()
    work(inputs)
    return len(inputs) / (time.perf_counter() - started)


def embedding(checkpoints: Checkpoints) -> Iterator[str]:
    ours = load_embedder(checkpoints["embedder"], None)
    peer = import_module("sentence_transformers").SentenceTransformer(checkpoints["embedder"]).encode
    assert ours.on_gpu
    some = texts(500, seed=1)
    nearest = (ours(some) @ peer(some).T).argmax(axis=1)
    yield f"{np.mean(nearest == np.arange(len(some))):.1%} of the vectors are nearest to the peer's for the same text"
    fast, slow = (rate(embed, texts(20_000)) for embed in (ours, peer))
    yield f"{fast:,.0f} texts a second, against {slow:,.0f} for sentence-transformers: {fast / slow:.2f}x"


def training(checkpoints: Checkpoints) -> Iterator[str]:
    samples = [Sample(Example(text), place % 2, str(place)) for place, text in enumerate(texts(6000))]
    ours = recipe("encoder", "gpu", {"encoder": checkpoints["encoder"], "epochs": 2, "precision": "bf16"})
    assert isinstance(ours.settings, NetworkSettings)
    fast, slow = len(samples) / parakh_epoch(ours, samples), len(samples) / plain_epoch(ours.settings, samples)
    yield f"{fast:,.0f} rows a second, against {slow:,.0f} for a plain loop: {fast / slow:.2f}x"


def steps(checkpoints: Checkpoints) -> Iterator[str]:
    some = [text[:120] for text in texts(2000)]
    nli, siglip = load_nli(checkpoints["nli"]), load_picture_model(checkpoints["siglip"])
    masked, translator = load_masked_lm(checkpoints["encoder"]), load_seq2seq(checkpoints["translator"], None)
    assert nli.on_gpu and siglip.on_gpu and masked.on_gpu and translator.on_gpu
    rates = {
        "NLI pairs": rate(nli, list(zip(some, reversed(some), strict=True))),
        "pictures": rate(siglip.pictures, [draw_jpeg(str(seed)) for seed in range(256)]),
        "captions": rate(siglip.texts, some),
        "masked words": rate(lambda batch: [masked.replacements(text, [(0, 3)]) for text in batch], some[:200]),
        "translations": rate(translator.generate, list(map(translator.tokens, some))),
    }
    yield from (f"{found:,.0f} {name} a second" for name, found in rates.items())


def detectors(checkpoints: Checkpoints) -> Iterator[str]:
    """Each is trained on a planted signal, saved, loaded, scored and explained."""
    folder = Path(checkpoints["encoder"]).parent
    release = write_release(folder / "release", planted("picture", count=200))
    for name in _DETECTORS:
        defaults = recipe(name, "cpu", {}).settings.model_dump()
        roles = {"picture_encoder": "resnet", "t5_encoder": "t5", "joint_encoder": "siglip"}
        roles["encoder"] = "siglip" if name in ("clip", "joint") else "encoder"
        encoders = {
            key: checkpoints[roles.get(key, "encoder")]
            for key, default in defaults.items()
            if key.endswith("encoder") and default and isinstance(default, str)
        }
        parakh.train(name, release, folder / name, **encoders, **{"epochs": 2} if "epochs" in defaults else {})
        detector = parakh.load_detector(folder / name)
        detector.explain("सरकार बिजली गाँव")
        yield f"{name} has an accuracy of {detector.evaluate(release).accuracy:.2f}"


CHECKS = {check.__name__: check for check in (embedding, training, steps, detectors)}


def main(names: list[str]) -> int:
    if not has_gpu():
        sys.exit("This machine has no GPU that torch can use.")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    failed = 0
    with TemporaryDirectory() as folder:
        os.environ["PARAKH_CACHE"] = str(Path(folder, "cache"))
        checkpoints = write_all(Path(folder))
        for name in names or CHECKS:
            try:
                for line in CHECKS[name](checkpoints):
                    print(f"{name}: {line}", flush=True)
            except Exception:
                traceback.print_exc()
                failed = 1
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
