"""The precision that networks run in, and how their inputs reach the device."""

import torch
from torch import Tensor

from parakh.corpus.torch_device import has_native_bf16
from parakh.modeling.base.settings import NetworkSettings


def uses_bf16(settings: NetworkSettings) -> bool:
    return has_native_bf16() if settings.precision == "auto" else settings.precision == "bf16"


def on_device(values: object, device: torch.device) -> Tensor:
    """Values from the CPU as a tensor there. A plain copy would wait for all the work that the GPU has queued."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor
