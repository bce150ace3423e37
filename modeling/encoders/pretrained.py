"""A pretrained checkpoint inside a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from parakh.corpus import models
from parakh.corpus.errors import ModelUnavailableError
from parakh.modeling.encoders.cache import FeatureCache
from parakh.modeling.settings import NetworkSettings


@contextmanager
def loading(checkpoint: str) -> Iterator[None]:
    """As a workspace loads its models, except that a detector's are named on the command line."""
    try:
        with models.loading(checkpoint):
            yield
    except ModelUnavailableError as error:
        raise ModelUnavailableError(str(error).replace("in parakh.toml", "with --set")) from error


def uses_bf16(settings: NetworkSettings) -> bool:
    """Emulated bf16 is slower than fp32, so `auto` takes it only where it is native."""
    if settings.precision != "auto":
        return settings.precision == "bf16"
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


class Pretrained(nn.Module):
    def __init__(self, checkpoint: str, loader: str, settings: NetworkSettings) -> None:
        """`loader` names the Auto class of transformers that reads it."""
        super().__init__()
        with loading(checkpoint):
            import transformers

            transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
            transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
            self.checkpoint, self.folder = checkpoint, models.checkpoint_folder(checkpoint)
            self.model = self._read(getattr(transformers, loader))
        # Known by its weights and not its name, since a folder may be moved or trained further.
        self.identity = models.sampled_digest(
            sorted(self.folder.glob("*.safetensors")) or sorted(self.folder.glob("*.bin"))
        )
        self.dtype = torch.bfloat16 if uses_bf16(settings) else torch.float32
        self.cache: FeatureCache | None = None

    def _read(self, loader: Any) -> Any:
        return loader.from_pretrained(self.folder, dtype=torch.float32)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def freeze(self, part: nn.Module) -> None:
        """Its matrices are rounded once, and not again at every batch."""
        part.requires_grad_(False)
        for module in part.modules():
            if isinstance(module, nn.Linear | nn.Conv2d):
                module.to(self.dtype)
