"""The one training loop: on a CPU or a GPU, in one process or several."""

import time
from math import ceil, isfinite

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from parakh.corpus.errors import ParakhError
from parakh.modeling.calibration import calibrate
from parakh.modeling.evaluation.metrics import measure
from parakh.modeling.model import Epoch, Job
from parakh.modeling.network import Network
from parakh.modeling.training.batches import training_batches
from parakh.modeling.training.checkpoint import State
from parakh.modeling.training.objective import Objective

SECONDS_BETWEEN_CHECKPOINTS = 120
_LONGEST_GRADIENT = 1.0
_CUT_SHARE_WORTH_SAYING = 0.1


class Loop:
    def __init__(self, network: Network, job: Job) -> None:
        self._network, self._job, self._settings = network, job, network.settings
        # A batch with no picture leaves that branch unused.
        sparing = DistributedDataParallelKwargs(find_unused_parameters=True)
        self._accelerator = Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[sparing])
        network.to(self._accelerator.device)
        groups = [group for group in network.parameter_groups() if group["params"]]
        self._optimiser = network.optimiser(groups)
        self._rates = [group["lr"] for group in self._optimiser.param_groups]
        self._objective = Objective(network, job, self._accelerator)
        self._lengths = network.lengths([sample.example for sample in job.train])
        self._steps_an_epoch = ceil(len(job.train) / self._settings.batch_size)
        self._steps = self._steps_an_epoch * self._settings.epochs
        self._state = State()
        self._saved_at = time.monotonic()

    def run(self) -> list[Epoch]:
        """Leave the network with the weights of its best epoch."""
        path, notify = self._job.checkpoint, self._job.watcher.notify
        if (cut := np.mean(np.array(self._lengths) >= self._settings.max_tokens)) > _CUT_SHARE_WORTH_SAYING:
            notify(f"The encoder reads only the first {self._settings.max_tokens} tokens of {cut:.0%} of the texts.")
        epoch_seconds, extra_seconds = self.timings()
        if path and path.exists():
            self._state = State.read(path, self._network, self._optimiser)
            notify(f"Going on from step {self._state.step:,} of {self._steps:,}.")
        left = self._settings.epochs - self._state.step / self._steps_an_epoch
        expected = left * epoch_seconds + (0 if self._state.curves else extra_seconds)
        device = "GPU" if self._accelerator.device.type == "cuda" else "CPU"
        notify(f"Expect about {_duration(expected)} on the {device}, or less if it stops early.")
        self._objective.forward = self._accelerator.prepare_model(self._network)
        state = self._state
        while len(state.curves) < self._settings.epochs and self._epochs_since_best() < self._settings.patience:
            self._train_epoch()
            self._finish_epoch()
        self._network.load_state_dict(state.best, strict=False)
        self._network.zero_grad()
        self._accelerator.wait_for_everyone()
        return state.curves

    def timings(self) -> tuple[float, float]:
        """The seconds that an epoch takes, and what the first takes more to fill the cache, from a trial batch."""
        batches = training_batches(self._lengths, self._settings, 0)
        sizes = [len(batch) * max(self._lengths[at] for at in batch) for batch in batches]
        typical = int(np.argmin(np.abs(np.array(sizes) - np.mean(sizes))))
        self._network.train()

        def seconds(batch: list[int]) -> float:
            started = time.monotonic()
            self._objective.trial([self._job.train[at] for at in batch])
            self._network.zero_grad()
            return (time.monotonic() - started) * sum(sizes) / sizes[typical]

        torch.manual_seed(self._settings.seed)
        seconds(batches[typical - 1])  # the first batch of all pays for setting up
        cold, *warm = (seconds(batches[typical]) for _ in range(3))
        validation, (more, variants) = len(self._job.validation) / len(self._job.train), self._objective.extra_work()
        return min(warm) * (1 + more + validation / 3), max(0, cold - min(warm)) * (1 + validation + variants)

    def _train_epoch(self) -> None:
        state, epoch = self._state, len(self._state.curves)
        self._network.train()
        for batch in training_batches(self._lengths, self._settings, epoch)[
            state.step - epoch * self._steps_an_epoch :
        ]:
            started = time.process_time()
            state.loss_sum += self._step(batch)
            state.step += 1
            state.cpu_seconds += time.process_time() - started
            if time.monotonic() - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                self._save()
            self._job.watcher.progress("Training", state.step, self._steps)

    def _step(self, batch: list[int]) -> float:
        step, accelerator = self._state.step, self._accelerator
        # Seeded by the step, so that a resumed run goes exactly as an unbroken one.
        seeds = np.random.SeedSequence([self._settings.seed, step, accelerator.process_index])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        for group, rate in zip(self._optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * self._network.schedule((step + 0.5) / self._steps)
        share = self._objective.backward([self._job.train[at] for at in batch], step)
        loss = float(accelerator.reduce(torch.tensor(share, device=accelerator.device), "sum"))
        if not isfinite(loss):
            raise ParakhError(f"The loss became {loss} at step {step:,}. Train again with a lower `learning_rate`.")
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), _LONGEST_GRADIENT)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss

    def _finish_epoch(self) -> None:
        state, measured = self._state, self._validate()
        loss = state.loss_sum / self._steps_an_epoch
        state.curves.append(Epoch(loss, measured["log_loss"], measured["macro_f1"], state.cpu_seconds))
        state.loss_sum = state.cpu_seconds = 0
        if not self._epochs_since_best():
            state.best = self._network.learned()
        self._save()
        self._job.watcher.notify(
            f"Epoch {len(state.curves)}: loss {loss:.3f}; "
            f"on validation, loss {measured['log_loss']:.3f} and macro-F1 {measured['macro_f1']:.3f}."
        )

    def _validate(self) -> dict[str, float]:
        samples, accelerator = self._job.validation, self._accelerator
        mine = slice(accelerator.process_index, None, accelerator.num_processes)
        scores = np.zeros(len(samples))
        scores[mine] = self._network.scores([sample.example for sample in samples[mine]], self._job.watcher.progress)
        scores = accelerator.reduce(torch.from_numpy(scores).to(accelerator.device), "sum").cpu().numpy()
        _, outcomes = calibrate([scores], samples)
        return measure(outcomes)

    def _epochs_since_best(self) -> int:
        losses = [epoch.validation_loss for epoch in self._state.curves]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0

    def _save(self) -> None:
        if self._job.checkpoint and self._accelerator.is_main_process:
            self._state.write(self._job.checkpoint, self._network, self._optimiser)
        self._saved_at = time.monotonic()


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
