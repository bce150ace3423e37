"""A pretrained checkpoint inside a model."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from parakh.corpus import models
from parakh.corpus.errors import ModelUnavailableError
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Picture
from parakh.modeling.neural.device import uses_bf16
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.loaders import PictureLoader, TextLoader


@contextmanager
def loading(checkpoint: str) -> Iterator[None]:
    """As a workspace loads its models, except that a detector's are named on the command line."""
    try:
        with models.loading(checkpoint):
            yield
    except ModelUnavailableError as error:
        raise ModelUnavailableError(str(error).replace("in parakh.toml", "with --set")) from error


class Pretrained(nn.Module):
    def __init__(self, checkpoint: str, loader: str, settings: NetworkSettings) -> None:
        """`loader` names the Auto class of transformers that reads it."""
        super().__init__()
        with loading(checkpoint):
            import transformers

            transformers.logging.disable_progress_bar()
            transformers.logging.set_verbosity_error()
            self.checkpoint, self.folder = checkpoint, models.checkpoint_folder(checkpoint)
            self.model = self._read(getattr(transformers, loader))
        self._files = sorted(self.folder.glob("*.safetensors")) or sorted(self.folder.glob("*.bin"))
        # Known by its weights and not its name, since a folder may be moved or trained further.
        self.identity = models.content_digest(self._files)
        self.dtype = torch.bfloat16 if uses_bf16(settings) else torch.float32
        self.cache: FeatureCache | None = None
        self.text_loader: TextLoader | None = None
        self.picture_loader: PictureLoader | None = None

    def _read(self, loader: Any) -> Any:
        return loader.from_pretrained(self.folder, dtype=torch.float32, trust_remote_code=False)

    def is_among(self, identities: Container[str]) -> bool:
        """Whether a run that recorded these was trained on this checkpoint. Runs from 0.1.0 hold sampled digests."""
        return self.identity in identities or models.sampled_digest(self._files) in identities

    def expect(self, pictures: Sequence[Picture]) -> None:
        """Start to decode those whose features are not cached."""
        if self.picture_loader:
            self.picture_loader.expect(one for one in pictures if not (self.cache and self.cache.has(one.digest)))

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def freeze(self, part: nn.Module) -> None:
        """Its matrices are rounded once, and not again at every batch."""
        part.requires_grad_(False)
        for module in part.modules():
            if isinstance(module, nn.Linear | nn.Conv2d):
                module.to(self.dtype)
