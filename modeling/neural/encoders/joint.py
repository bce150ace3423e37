"""Texts and pictures in one space, by a frozen CLIP or SigLIP, and how well a picture fits its text there."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.corpus.torch_device import usable_device
from parakh.modeling.base.model import Scores, TrainingData
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example, Picture, Sample
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.loaders import PictureLoader
from parakh.modeling.neural.encoders.pretrained import Pretrained, loading

SIGLIP = "google/siglip2-base-patch16-224"

_AT_ONCE = 32
_ROWS_MEASURED = 2_000


class JointEncoder(Pretrained):
    picture_loader: PictureLoader
    cache: FeatureCache

    def __init__(self, checkpoint: str, settings: NetworkSettings) -> None:
        super().__init__(checkpoint, "AutoModel", settings)
        config = self.model.config
        self._is_siglip = config.model_type == "siglip"
        if not (self._is_siglip or hasattr(config, "projection_dim")):
            raise ParakhError(f"{checkpoint} is not a CLIP checkpoint, nor one of SigLIP with a fixed resolution.")
        with loading(checkpoint):
            from transformers import AutoProcessor

            processor: Any = AutoProcessor.from_pretrained(self.folder, trust_remote_code=False)
        self._tokenizer = processor.tokenizer
        self.picture_loader = PictureLoader(lambda picture: processor(images=picture, return_tensors="pt").pixel_values)
        self.width: int = config.vision_config.hidden_size if self._is_siglip else config.projection_dim
        self.tokens: int = config.text_config.max_position_embeddings
        self.model.requires_grad_(False)
        self.cache = FeatureCache(settings.cache_gb, self.identity, str(self.dtype))

    def forward(self, inputs: Sequence[str | Picture | None]) -> Tensor:
        """Vectors of length 1, and zero for None. The inputs are either texts or pictures."""
        self.eval()
        vectors = torch.zeros(len(inputs), self.width)
        if places := [at for at, one in enumerate(inputs) if one is not None]:
            given = [inputs[at] for at in places]
            keys = [one.digest if isinstance(one, Picture) else ["text", one] for one in given]
            vectors[places] = torch.stack(self.cache.get(keys, lambda new: self._embedded([given[at] for at in new])))
        return on_device(nn.functional.normalize(vectors), self.device)

    def cosines(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """Of each picture with its text in English, and which examples have both. The others get zero."""
        both = [bool(one.picture and one.english) for one in examples]
        texts = self([one.english if has else None for one, has in zip(examples, both, strict=True)])
        pictures = self([one.picture if has else None for one, has in zip(examples, both, strict=True)])
        return (texts * pictures).sum(1), on_device(both, self.device)

    def _embedded(self, inputs: list[Any]) -> list[Tensor]:
        # What is cached must not depend on whether the caller has lowered the precision.
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            return [vector.clone() for vector in self._output(inputs).pooler_output.float()]

    def _output(self, inputs: list[Any]) -> Any:
        if isinstance(inputs[0], Picture):
            pixels = torch.cat(list(map(self.picture_loader.get, inputs)))
            return self.model.get_image_features(on_device(pixels, self.device))
        # SigLIP was trained on lower case, and reads its vector off the last place, padding or not.
        tokens = self._tokenizer(
            [text.lower() if self._is_siglip else text for text in inputs],
            padding="max_length" if self._is_siglip else True,
            truncation=True,
            max_length=self.tokens,
            return_tensors="pt",
        )
        return self.model.get_text_features(on_device(tokens.input_ids, self.device))


class PictureFit(nn.Module):
    """The cosine of a picture and its text: as a feature, and as the odds that they belong together."""

    width = 2
    scale: Tensor
    """The mean and the deviation of the training rows' cosines."""
    line: Tensor
    """The slope and the intercept that make log-odds of the standard score."""

    def __init__(self, encoder: JointEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.register_buffer("scale", torch.tensor([0.0, 1.0]))
        self.register_buffer("line", torch.full([2], torch.nan))

    def forward(self, examples: Sequence[Example]) -> Tensor:
        """The cosine's standard score, and whether there is one."""
        cosines, present = self.encoder.cosines(examples)
        return torch.stack([(cosines.float() - self.scale[0]) / self.scale[1] * present, present], 1)

    def log_odds(self, examples: Sequence[Example]) -> Scores:
        """NaN without a picture, without English, or if training had no pairs to fit the line to."""
        slope, intercept = self.line.tolist()
        return np.asarray(slope * self._standard(self._cosines(examples)) + intercept)

    def measure(self, data: TrainingData) -> None:
        def drawn(samples: list[Sample]) -> tuple[list[Sample], Scores]:
            whole = [one for one in samples if one.example.picture and one.example.english]
            some = Random(0).sample(whole, _ROWS_MEASURED) if len(whole) > _ROWS_MEASURED else whole
            return some, self._cosines([one.example for one in some], data.reporter.progress)

        self.to(usable_device())
        rows, cosines = drawn(data.train)
        if len(rows) > 1:
            self.scale.copy_(torch.tensor([cosines.mean(), max(cosines.std(), 1e-3)]))
        pairs, cosines = drawn(data.pairs)
        if len({one.label for one in pairs}) == 2:
            scores = self._standard(cosines)
            fitted = LogisticRegression(class_weight="balanced").fit(scores[:, None], [one.label for one in pairs])
            self.line.copy_(torch.tensor([fitted.coef_.item(), fitted.intercept_.item()]))

    def _standard(self, cosines: Scores) -> Scores:
        mean, deviation = self.scale.tolist()
        return np.asarray((cosines - mean) / deviation)

    def _cosines(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        found = np.full(len(examples), np.nan)
        for start in range(0, len(examples), _AT_ONCE):
            cosines, present = self.encoder.cosines(examples[start : start + _AT_ONCE])
            found[start : start + _AT_ONCE] = cosines.float().where(present, torch.nan).cpu().numpy()
            progress("Comparing pictures", min(start + _AT_ONCE, len(examples)), len(examples))
        return found
