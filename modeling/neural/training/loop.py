"""The one training loop: on a CPU or a GPU, in one process or several."""

from math import ceil, isfinite
from time import monotonic, process_time

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from parakh.corpus.errors import ParakhError
from parakh.corpus.torch_device import has_gpu
from parakh.modeling.base.calibration import calibrate
from parakh.modeling.base.metrics import measure
from parakh.modeling.base.model import Epoch, TrainingData
from parakh.modeling.inputs.examples import Sample, sample_weights
from parakh.modeling.neural.batches import training_batches
from parakh.modeling.neural.classifier import Classifier
from parakh.modeling.neural.training.checkpoint import State
from parakh.modeling.neural.training.objective import Objective

SECONDS_BETWEEN_CHECKPOINTS = 120
_STEPS_BETWEEN_LOSS_CHECKS = 100
_LONGEST_GRADIENT = 1.0
_CUT_SHARE_WORTH_SAYING = 0.1


class Loop:
    def __init__(self, network: Classifier, data: TrainingData) -> None:
        self._network, self._data, self._settings = network, data, network.settings
        # A batch with no picture leaves that branch unused.
        sparing = DistributedDataParallelKwargs(find_unused_parameters=True)
        self._accelerator = Accelerator(cpu=not has_gpu(), kwargs_handlers=[sparing])
        network.to(self._accelerator.device)
        groups = [group for group in network.parameter_groups() if group["params"]]
        self._optimiser = network.optimiser(groups)
        self._learning = [weights for weights in network.parameters() if weights.requires_grad]
        self._rates = [group["lr"] for group in self._optimiser.param_groups]
        self._objective = Objective(network, data, self._accelerator)
        self._lengths = network.lengths([sample.example for sample in data.train])
        self._steps_an_epoch = ceil(len(data.train) / self._settings.batch_size)
        self._steps = self._steps_an_epoch * self._settings.epochs
        self._state = State()
        self._unread_loss = torch.zeros((), device=self._accelerator.device)
        self._saved_at = monotonic()

    def run(self) -> list[Epoch]:
        """Leave the network with the weights of its best epoch."""
        path, notify = self._data.checkpoint, self._data.reporter.notify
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
            started = monotonic()
            self._objective.trial([self._data.train[at] for at in batch])
            self._network.zero_grad()
            return (monotonic() - started) * sum(sizes) / sizes[typical]

        torch.manual_seed(self._settings.seed)
        seconds(batches[typical - 1])  # the first batch of all pays for setting up
        cold, *warm = (seconds(batches[typical]) for _ in range(3))
        validation, (more, variants) = len(self._data.validation) / len(self._data.train), self._objective.extra_work()
        return min(warm) * (1 + more + validation / 3), max(0, cold - min(warm)) * (1 + validation + variants)

    def _train_epoch(self) -> None:
        state, epoch, samples = self._state, len(self._state.curves), self._data.train
        places = training_batches(self._lengths, self._settings, epoch)[state.step - epoch * self._steps_an_epoch :]
        batches = [[samples[at] for at in batch] for batch in places]
        self._network.train()
        for number, batch in enumerate(batches):
            started = process_time()
            coming = enumerate(batches[number : number + 2], state.step)
            self._network.expect([one for step, near in coming for one in self._objective.examples(near, step)])
            self._step(batch)
            state.step += 1
            state.cpu_seconds += process_time() - started
            if not state.step % _STEPS_BETWEEN_LOSS_CHECKS:
                self._read_loss()
            if monotonic() - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                self._save()
            self._data.reporter.progress("Training", state.step, self._steps)

    def _step(self, batch: list[Sample]) -> None:
        step, accelerator = self._state.step, self._accelerator
        # Seeded by the step, so that a resumed run goes exactly as an unbroken one.
        seeds = np.random.SeedSequence([self._settings.seed, step, accelerator.process_index])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        for group, rate in zip(self._optimiser.param_groups, self._rates, strict=True):
            group["lr"] = rate * self._network.schedule((step + 0.5) / self._steps)
        self._unread_loss += accelerator.reduce(self._objective.backward(batch, step), "sum")
        torch.nn.utils.clip_grad_norm_(self._learning, _LONGEST_GRADIENT)
        self._optimiser.step()
        self._optimiser.zero_grad()

    def _read_loss(self) -> None:
        """The loss adds up on the device, since reading it makes the CPU wait until a GPU has nothing left to do."""
        loss = self._unread_loss.item()
        self._unread_loss.zero_()
        if not isfinite(loss):
            remedy = "Train again with a lower `learning_rate`"
            raise ParakhError(f"The loss became {loss} by step {self._state.step:,}. {remedy}.")
        self._state.loss_sum += loss

    def _finish_epoch(self) -> None:
        self._read_loss()
        state, measured = self._state, self._validate()
        loss = state.loss_sum / self._steps_an_epoch
        state.curves.append(Epoch(loss, measured["log_loss"], measured["macro_f1"], state.cpu_seconds))
        state.loss_sum = state.cpu_seconds = 0
        if not self._epochs_since_best():
            state.best = self._network.learned()
        self._save()
        self._data.reporter.notify(
            f"Epoch {len(state.curves)}: loss {loss:.3f}; "
            f"on validation, loss {measured['log_loss']:.3f} and macro-F1 {measured['macro_f1']:.3f}."
        )

    def _validate(self) -> dict[str, float]:
        samples, accelerator = self._data.validation, self._accelerator
        mine = slice(accelerator.process_index, None, accelerator.num_processes)
        scores = np.zeros(len(samples))
        scores[mine] = self._network.log_odds(
            [sample.example for sample in samples[mine]], self._data.reporter.progress
        )
        scores = accelerator.reduce(torch.from_numpy(scores).to(accelerator.device), "sum").cpu().numpy()
        _, outcomes = calibrate([scores], samples)
        return measure(outcomes, sample_weights(samples))

    def _epochs_since_best(self) -> int:
        losses = [epoch.validation_loss for epoch in self._state.curves]
        return len(losses) - 1 - int(np.argmin(losses)) if losses else 0

    def _save(self) -> None:
        self._read_loss()
        if self._data.checkpoint and self._accelerator.is_main_process:
            self._state.write(self._data.checkpoint, self._network, self._optimiser)
        self._saved_at = monotonic()


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
