"""Where networks run, and in what precision."""

import logging
from functools import cache

import torch
from torch import Tensor

from parakh.modeling.base.settings import NetworkSettings

_log = logging.getLogger(__name__)


@cache
def usable_device() -> torch.device:
    """The GPU if it can compute. A driver may list one that this build of torch has no kernels or libraries for."""
    if torch.cuda.is_available():
        try:
            square = torch.ones(8, 8, device="cuda")
            torch.conv1d(square @ square, square[..., None]).sum().item()
        except (RuntimeError, AssertionError, OSError) as error:
            cause = str(error).strip().partition("\n")[0]
            _log.warning("The GPU cannot be used, so the detector runs on the CPU: %s", cause)
        else:
            return torch.device("cuda")
    return torch.device("cpu")


def has_gpu() -> bool:
    return usable_device().type == "cuda"


def uses_bf16(settings: NetworkSettings) -> bool:
    """Emulated bf16 is slower than fp32, so `auto` takes it only where it is native."""
    if settings.precision != "auto":
        return settings.precision == "bf16"
    if has_gpu():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def on_device(values: object, device: torch.device) -> Tensor:
    """Values from the CPU as a tensor there. A plain copy would wait for all the work that the GPU has queued."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor
