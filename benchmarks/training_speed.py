"""An epoch of Parakh's training loop, and one of a plain transformers loop in bf16. benchmarks/gpu.py compares them.

Both sides train every weight of the same encoder. The second epoch is timed, since the first also pays for setting up.
"""

import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from parakh.corpus.models import checkpoint_folder
from parakh.corpus.torch_device import has_gpu, usable_device
from parakh.modeling.base.model import Reporter, TrainingData
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Sample
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.runs.registry import Recipe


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
