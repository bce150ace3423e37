"""Parakh's local engine against batched `generate` of transformers: one model, one core, greedy decoding.

python -m benchmarks.translation_speed EVAL_DATA [--model google-t5/t5-small] [--sentences 200]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from sacrebleu import corpus_chrf
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.translation_gate import ntrex
from parakh.corpus.settings.models import TranslationModel
from parakh.curation.translation.local import LocalEngine

Engine = Callable[[Sequence[str]], list[str]]

_BATCH = 32


def transformers_engine(checkpoint: str) -> Engine:
    """It gets what Parakh's engine has: batches sorted by length, and the same limit on a loop."""
    tokenizer, model = AutoTokenizer.from_pretrained(checkpoint), AutoModelForSeq2SeqLM.from_pretrained(checkpoint)
    prefix = "translate English to German: " if model.config.model_type == "t5" else ""

    def translate(sentences: Sequence[str]) -> list[str]:
        order = sorted(sentences, key=lambda sentence: len(tokenizer.tokenize(sentence)))
        outputs: list[str] = []
        for start in range(0, len(order), _BATCH):
            batch = tokenizer(
                [prefix + one for one in order[start : start + _BATCH]], padding=True, return_tensors="pt"
            )
            made = model.generate(**batch, num_beams=1, max_new_tokens=3 * batch["input_ids"].shape[1] + 10)
            outputs += tokenizer.batch_decode(made, skip_special_tokens=True)
        found = dict(zip(order, outputs, strict=True))
        return [found[sentence] for sentence in sentences]

    return translate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="google-t5/t5-small", help="translates English to German")
    parser.add_argument("--sentences", type=int, default=200)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    rows = ntrex(arguments.data, held_out=True)
    rows = rows[:: max(len(rows) // arguments.sentences, 1)][: arguments.sentences]
    engines: dict[str, Engine] = {
        "Parakh": LocalEngine(TranslationModel(model=arguments.model), "en", "de", beams=1, workers=1),
        "transformers": transformers_engine(arguments.model),
    }
    speeds = {}
    for name, translate in engines.items():
        translate(["The first call is not timed."])
        started = time.process_time()
        german = translate([row["en"] for row in rows])
        speeds[name] = len(rows) / (time.process_time() - started)
        chrf = corpus_chrf(german, [[row["de"] for row in rows]]).score
        print(f"{name}: {speeds[name]:.1f} sentences a CPU second, chrF {chrf:.1f}", flush=True)
    print(f"{speeds['Parakh'] / speeds['transformers']:.1f} times as fast")


if __name__ == "__main__":
    main()
