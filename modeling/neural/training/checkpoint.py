"""All that a killed training needs to go on, in one safetensors file."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.optim import Optimizer

from parakh.modeling.base.model import Epoch
from parakh.modeling.neural.classifier import Classifier


@dataclass
class State:
    step: int = 0
    loss_sum: float = 0
    cpu_seconds: float = 0
    """Like the sum of losses, of the epoch under way."""
    curves: list[Epoch] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    def write(self, path: Path, network: Classifier, optimiser: Optimizer) -> None:
        parts = {"weights": network.learned(), "best": self.best, **optimiser.state_dict()["state"]}
        tensors = {f"{part}/{name}": tensor for part, named in parts.items() for name, tensor in named.items()}
        facts = [self.step, self.loss_sum, self.cpu_seconds, [asdict(epoch) for epoch in self.curves]]
        partial = path.with_name(f".{path.name}")
        save_file(
            {name: tensor.contiguous() for name, tensor in tensors.items()}, partial, {"state": json.dumps(facts)}
        )
        partial.replace(path)

    @classmethod
    def read(cls, path: Path, network: Classifier, optimiser: Optimizer) -> Self:
        """This also puts the network and the optimiser back as they were."""
        with safe_open(path, "pt") as file:
            step, loss_sum, cpu_seconds, curves = json.loads(file.metadata()["state"])
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in load_file(path).items():
            part, _, name = key.partition("/")
            parts[part][name] = tensor.clone()
        network.load_state_dict(parts.pop("weights"), strict=False)
        best = parts.pop("best", {})
        optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(at): each for at, each in parts.items()}})
        return cls(step, loss_sum, cpu_seconds, [Epoch(**epoch) for epoch in curves], best)
