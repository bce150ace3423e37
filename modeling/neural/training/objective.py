"""The loss of one step: the labels, the adversarial term, and whether pictures fit."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np
from accelerate import Accelerator
from torch import Tensor, nn

from parakh.modeling.base.model import TrainingData
from parakh.modeling.inputs.examples import Example, Sample, sample_weights
from parakh.modeling.neural.batches import training_batches
from parakh.modeling.neural.classifier import Classifier, Output
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.text import TextEncoder

Losses = Callable[[Output, Tensor], Tensor]


class Objective:
    def __init__(self, network: Classifier, data: TrainingData, accelerator: Accelerator) -> None:
        self._network, self._accelerator, self._settings = network, accelerator, network.settings
        self.forward: nn.Module = network
        """The network, or its wrapper for several processes."""
        self._texts = [encoder for encoder in network.encoders() if isinstance(encoder, TextEncoder)]
        totals = np.bincount([sample.label for sample in data.train], sample_weights(data.train), 2)
        balanced = self._settings.class_weights
        self._class_weights = (totals.sum() / (2 * totals)).tolist() if balanced else [1.0, 1.0]
        self._variants = _BatchStream(network, data.variants if self._settings.adversarial_weight else [])
        self._pairs = _BatchStream(
            network, data.pairs if network.judges_alignment and self._settings.alignment_weight else []
        )

    def examples(self, batch: Sequence[Sample], step: int) -> list[Example]:
        """All that this process reads in a step."""
        batches = batch, self._variants_at(step), self._pairs.batch(step)
        return [sample.example for samples in batches for sample in self._mine(samples)]

    def backward(self, batch: Sequence[Sample], step: int) -> Tensor:
        """Add the gradients of every term, and give this process's share of the loss on the labels."""
        settings, losses = self._settings, self._network.losses
        weight = 0 if step % settings.adversarial_every else settings.adversarial_weight * settings.adversarial_every
        perturbing = bool(weight and not self._variants.samples)
        for encoder in self._texts:
            encoder.traced = perturbing
        loss = self._term(batch, losses, self._class_weights, 1)
        if perturbing:
            self._perturbed_term(batch, weight)
        elif weight:
            self._term(self._variants_at(step), losses, self._class_weights, weight)
        if self._pairs.samples:
            self._term(self._pairs.batch(step), _alignment_losses, (1, 1), settings.alignment_weight)
        return loss

    def trial(self, batch: Sequence[Sample]) -> None:
        """Only the term for the labels, to be timed. Reading the loss waits for a GPU to finish."""
        self._term(batch, self._network.losses, self._class_weights, 1).item()

    def extra_work(self) -> tuple[float, float]:
        """The batches that the other terms add to each step, and the epochs' worth of variants that they read."""
        adversarial = bool(self._settings.adversarial_weight) / self._settings.adversarial_every
        variants = adversarial * self._settings.epochs if self._variants.samples else 0
        return adversarial + bool(self._pairs.samples), min(1, variants)

    def _perturbed_term(self, batch: Sequence[Sample], weight: float) -> None:
        """The loss again, with each text's embeddings moved the way that raises it fastest."""
        for encoder in self._texts:
            if encoder.inputs is not None and encoder.inputs.grad is not None:
                gradient = encoder.inputs.grad
                length = (encoder.inputs.detach() * gradient.any(2, keepdim=True)).flatten(1).norm(dim=1)
                direction = nn.functional.normalize(gradient.flatten(1)).view_as(gradient)
                encoder.perturbation = self._settings.perturbation * length[:, None, None] * direction
            encoder.traced, encoder.inputs = False, None
        self._term(batch, self._network.losses, self._class_weights, weight)
        for encoder in self._texts:
            encoder.perturbation = None

    def _term(self, batch: Sequence[Sample], losses: Losses, class_weights: Sequence[float], weight: float) -> Tensor:
        accelerator, mine = self._accelerator, self._mine(batch)
        # A process with no row of a short batch must still take part in the exchange of gradients.
        weights = on_device([class_weights[sample.label] * sample.weight for sample in mine] or [0], accelerator.device)
        mine = mine or batch[:1]
        labels = on_device([sample.label for sample in mine], accelerator.device)
        with self._network.autocast():
            output = self.forward([sample.example for sample in mine])
        loss = (losses(output, labels) * weights).sum() / len(batch)
        # Every output joins the graph, since the wrapper waits for the gradient of all that it returned.
        idle = sum(0 * one.sum() for one in vars(output).values() if isinstance(one, Tensor))
        accelerator.backward(weight * accelerator.num_processes * loss + idle)
        return loss.detach()

    def _mine(self, batch: Sequence[Sample]) -> Sequence[Sample]:
        return batch[self._accelerator.process_index :: self._accelerator.num_processes]

    def _variants_at(self, step: int) -> list[Sample]:
        turn, waiting = divmod(step, self._settings.adversarial_every)
        return [] if waiting else self._variants.batch(turn)


class _BatchStream:
    """Batches without end. Which batch comes at a turn depends on nothing else, so a resumed run gets the same."""

    def __init__(self, network: Classifier, samples: list[Sample]) -> None:
        self.samples = samples
        lengths = network.lengths([sample.example for sample in samples])
        self._coming: Iterator[list[int]] = (
            batch for lap in count() for batch in training_batches(lengths, network.settings, lap, 1)
        )
        self._drawn: list[list[int]] = []

    def batch(self, turn: int) -> list[Sample]:
        if not self.samples:
            return []
        while len(self._drawn) <= turn:
            self._drawn.append(next(self._coming))
        return [self.samples[at] for at in self._drawn[turn]]


def _alignment_losses(output: Output, fits: Tensor) -> Tensor:
    assert output.alignment is not None
    return nn.functional.binary_cross_entropy_with_logits(output.alignment.float(), fits.float(), reduction="none")
