"""Pictures and English texts as vectors of one space, with any SigLIP or SigLIP 2 checkpoint of a fixed resolution."""

from collections.abc import Callable, Sequence
from io import BytesIO
from math import log
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parakh.corpus.models import checkpoint_folder, loading, once_a_process
from parakh.curation.neural.device import torch_placement

Vectors = NDArray[np.float32]

# Alone, no vector depends on its neighbours, and a CPU is no slower.
_BATCH, _BATCH_ON_A_GPU = 1, 64
# SigLIP learnt to tell a picture's text from this many others, so its own odds are that much too low for one pair.
_TRAINING_BATCH = 32_768


class PictureModel:
    def __init__(self, folder: Path) -> None:
        import transformers

        transformers.logging.disable_progress_bar()
        if transformers.AutoConfig.from_pretrained(folder).model_type != "siglip":
            raise ValueError("it is not a SigLIP checkpoint of a fixed resolution")
        device, dtype = torch_placement()
        self._model: Any = transformers.AutoModel.from_pretrained(folder, dtype=dtype).to(device).eval()
        self._processor: Any = transformers.AutoProcessor.from_pretrained(folder)
        self.on_gpu = device.type == "cuda"

    def pictures(self, files: Sequence[bytes]) -> Vectors:
        """A unit vector for each."""

        def embed(batch: Sequence[bytes]) -> Any:
            opened = [Image.open(BytesIO(content)).convert("RGB") for content in batch]
            pixels = self._processor.image_processor(opened, return_tensors="pt").pixel_values
            return self._model.get_image_features(pixels.to(self._model.device, self._model.dtype))

        return self._unit_vectors(embed, files)

    def texts(self, texts: Sequence[str]) -> Vectors:
        """For each, the weights and, last, the bias that turn a picture's vector into the log-odds that it fits."""
        length = self._model.config.text_config.max_position_embeddings

        def embed(batch: Sequence[str]) -> Any:
            # It was trained on lower case, and reads its vector off the last place, padding or not.
            tokens = self._processor.tokenizer(
                [text.lower() for text in batch],
                padding="max_length",
                truncation=True,
                max_length=length,
                return_tensors="pt",
            )
            return self._model.get_text_features(tokens.input_ids.to(self._model.device))

        weights = self._unit_vectors(embed, texts) * self._model.logit_scale.float().exp().item()
        bias = np.full((len(texts), 1), self._model.logit_bias.item() + log(_TRAINING_BATCH), np.float32)
        return np.hstack([weights, bias])

    def _unit_vectors(self, embed: Callable[[Any], Any], inputs: Sequence[object]) -> Vectors:
        import torch

        size = _BATCH_ON_A_GPU if self.on_gpu else _BATCH
        with torch.inference_mode():
            found = [embed(inputs[start : start + size]).pooler_output for start in range(0, len(inputs), size)]
            vectors = torch.cat(found) if found else torch.zeros(0, self._model.config.vision_config.hidden_size)
            return np.asarray(torch.nn.functional.normalize(vectors.float()).cpu())


def fit(pictures: NDArray[Any], texts: NDArray[Any]) -> NDArray[np.float64]:
    """From 0 to 1, row by row. The pictures' vectors may have any length, so stored ones serve as they are."""
    pictures, texts = pictures.astype(np.float64), texts.astype(np.float64)
    log_odds = (pictures * texts[:, :-1]).sum(axis=1) / np.linalg.norm(pictures, axis=1) + texts[:, -1]
    return np.asarray(1 / (1 + np.exp(-log_odds)))


@once_a_process
def load_picture_model(checkpoint: str, /) -> PictureModel:
    """Raises ModelUnavailableError."""
    with loading(checkpoint):
        return PictureModel(checkpoint_folder(checkpoint))
