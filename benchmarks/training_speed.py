"""Parakh's training loop against a plain transformers loop in bf16: on a GPU if there is one, and else on the CPU.

python -m benchmarks.training_speed [--rows N] [--encoder NAME]

Both sides train every weight of the same encoder, on the same posts of CONSTRAINT Hindi, in batches of 32 and up to
256 tokens. The second epoch is timed, since the first also pays for setting up. A GPU is timed by the wall clock, and
the CPU by its own time. The target, on a GPU, is 1.5 times the plain loop's speed.
"""

import argparse
import time
from random import Random

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.releases import release
from parakh.corpus.models import checkpoint_folder
from parakh.corpus.torch_device import has_gpu, usable_device
from parakh.modeling.base.model import Reporter, TrainingData
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.dataset import in_split, read_dataset
from parakh.modeling.inputs.examples import Sample
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.runs.registry import Recipe, recipe


def now() -> float:
    if not has_gpu():
        return time.process_time()
    torch.cuda.synchronize()
    return time.perf_counter()


def parakh_epoch(chosen: Recipe, samples: list[Sample]) -> float:
    """Tokenising is done once, before the first epoch, and is left out, as it is on the other side."""
    times = {}

    def progress(task: str, done: int, total: int | None) -> None:
        if task == "Training" and done == total:
            times["end"] = now()

    def notify(line: str) -> None:
        if line.startswith("Epoch 1:"):
            times["start"] = now()

    chosen.build(Profile.of(samples)).fit(TrainingData(samples, samples[:8], reporter=Reporter(progress, notify)))
    return times["end"] - times["start"]


def plain_epoch(settings: NetworkSettings, samples: list[Sample]) -> float:
    """As in transformers' own examples: shuffled batches padded to their longest text, and the loss read each step."""
    folder, device = checkpoint_folder(settings.encoder), usable_device()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=2).to(device).train()
    rows = [
        {**tokenizer(sample.example.text, truncation=True, max_length=settings.max_tokens), "labels": sample.label}
        for sample in samples
    ]
    batches = torch.utils.data.DataLoader(
        rows, settings.batch_size, shuffle=True, collate_fn=lambda batch: tokenizer.pad(batch, return_tensors="pt")
    )
    optimiser = torch.optim.AdamW(model.parameters(), settings.learning_rate)
    for _ in range(2):
        started = now()
        for batch in batches:
            with torch.autocast(device.type, torch.bfloat16):
                loss = model(**batch.to(device)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            loss.item()
    return now() - started


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=5600 if has_gpu() else 128)
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    asked = parser.parse_args()
    posts = Random(42).sample(in_split(read_dataset(release("constraint-hindi")).rows, "train"), asked.rows)
    training = [Sample(post.example, post.label or 0, post.group) for post in posts]
    ours = recipe("encoder", "gpu", {"encoder": asked.encoder, "epochs": 2, "precision": "bf16"})
    assert isinstance(ours.settings, NetworkSettings)
    fast, slow = parakh_epoch(ours, training), plain_epoch(ours.settings, training)
    print(f"{torch.cuda.get_device_name() if has_gpu() else 'CPU'}, {asked.rows:,} rows of {asked.encoder}")
    print(f"Rows a second: {asked.rows / fast:.1f} against {asked.rows / slow:.1f}, or {slow / fast:.2f}x")
