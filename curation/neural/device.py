"""Where a model runs: on the GPU if that works, and otherwise on every core."""

import ctypes
import logging
import os
from collections.abc import Callable
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parakh.corpus.torch_device import has_native_bf16, usable_device

if TYPE_CHECKING:
    import torch


_CUBLAS = ("libcublasLt.so.12", "libcublas.so.12")  # the second needs the first
_log = logging.getLogger(__name__)


def on_best_device[Model](
    load: Callable[..., Model], folder: Path, trial: Callable[[Model], object], workers: int | None
) -> Model:
    """`trial` computes something small, since a GPU's libraries are not opened until then."""
    import ctranslate2

    if ctranslate2.get_cuda_device_count():
        try:
            _open_cublas()
            # With two batches in flight, the GPU works on one while the other is copied.
            model = load(str(folder), device="cuda", compute_type="auto", inter_threads=2)
            trial(model)
        except (RuntimeError, ValueError, OSError) as error:
            _log.warning("The GPU cannot be used, so the model runs on the CPU: %s", str(error).partition("\n")[0])
        else:
            return model
    # Cluster schedulers give each worker its share of the cores through this variable.
    cores = workers or int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)
    # A batch on each core, all sharing one copy of the weights.
    return load(str(folder), device="cpu", compute_type="int8", inter_threads=cores, intra_threads=1)


def torch_placement() -> tuple[torch.device, torch.dtype]:
    """For a model that CTranslate2 cannot run."""
    import torch

    return usable_device(), torch.bfloat16 if has_native_bf16() else torch.float32


def _open_cublas() -> None:
    """CTranslate2 asks for cuBLAS 12 by name, and pip puts it where the system's loader does not look."""
    for package in distributions(name="nvidia-cublas-cu12"):
        paths: dict[str, Any] = {file.name: file.locate() for file in package.files or ()}
        for name in filter(paths.__contains__, _CUBLAS):
            ctypes.CDLL(str(paths[name]))
