"""Where torch can compute, for the steps and the detectors alike."""

import logging
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch

_log = logging.getLogger(__name__)


@cache
def usable_device() -> torch.device:
    """The GPU if it can compute. A driver may list one that this build of torch has no kernels or libraries for."""
    import torch

    if torch.cuda.is_available():
        try:
            square = torch.ones(8, 8, device="cuda")
            torch.conv1d(square @ square, square[..., None]).sum().item()
        except (RuntimeError, AssertionError, OSError) as error:
            cause = str(error).strip().partition("\n")[0]
            _log.warning("The GPU cannot be used, so the model runs on the CPU: %s", cause)
        else:
            return torch.device("cuda")
    return torch.device("cpu")


def has_gpu() -> bool:
    return usable_device().type == "cuda"


def has_native_bf16() -> bool:
    """Emulated bf16 is slower than fp32."""
    import torch

    if has_gpu():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
