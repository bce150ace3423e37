"""One sequence-to-sequence checkpoint: Marian, NLLB, M2M100, T5 or another that CTranslate2 converts."""

import json
from collections.abc import Sequence
from operator import methodcaller
from pathlib import Path
from typing import Any

import regex

from parakh.corpus.models import loading, once_a_process
from parakh.curation.neural.device import on_best_device
from parakh.curation.neural.runtime import converted

_BATCH_TOKENS, _BATCH_TOKENS_ON_A_GPU = 2048, 16_384
_CARD_LICENCE = regex.compile(r"^license: *(\S+)", regex.MULTILINE)


class Seq2Seq:
    def __init__(self, folder: Path, workers: int | None) -> None:
        import ctranslate2
        from transformers import AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(folder / "tokenizer")
        trial = methodcaller("translate_batch", [[self._tokenizer.eos_token]], max_decoding_length=2)
        self._model = on_best_device(ctranslate2.Translator, folder, trial, workers)
        self.on_gpu: bool = self._model.device == "cuda"
        self.vocabulary = frozenset(self._tokenizer.get_vocab())
        about = json.loads((folder / "about.json").read_bytes())
        self.family: str = about["family"]
        self.licence: str | None = about["licence"]
        self.longest: int = about["longest"]

    def tokens(self, text: str) -> list[str]:
        """With no end marker."""
        return list(self._tokenizer.tokenize(text))

    def generate(self, inputs: Sequence[list[str]], first_token: str | None = None, beams: int = 1) -> list[str]:
        """An output for each list of tokens."""
        return [best for (best,) in self.ranked(inputs, first_token, beams, count=1)]

    def ranked(self, inputs: Sequence[list[str]], first_token: str | None, beams: int, count: int) -> list[list[str]]:
        """The best few outputs for each, batched by length. One that loops is stopped at a few times its input."""
        order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
        running: list[tuple[int, Any]] = []
        while order:
            longest = len(inputs[order[0]]) + 1
            size = max(1, (_BATCH_TOKENS_ON_A_GPU if self.on_gpu else _BATCH_TOKENS) // longest // beams)
            batch, order = order[:size], order[size:]
            results = self._model.translate_batch(
                [[*inputs[index], self._tokenizer.eos_token] for index in batch],
                target_prefix=[[first_token]] * len(batch) if first_token else None,
                beam_size=beams,
                num_hypotheses=count,
                max_decoding_length=min(3 * longest + 10, self.longest),
                asynchronous=True,
            )
            running += zip(batch, results, strict=True)
        outputs = {index: result.result().hypotheses for index, result in running}
        return [[self._text(one[bool(first_token) :]) for one in outputs[index]] for index in range(len(inputs))]

    def _text(self, tokens: list[str]) -> str:
        return str(self._tokenizer.decode(self._tokenizer.convert_tokens_to_ids(tokens), skip_special_tokens=True))


@once_a_process
def load_seq2seq(checkpoint: str, workers: int | None, /) -> Seq2Seq:
    """Raises ModelUnavailableError. `workers` is the setting of that name."""
    with loading(checkpoint):
        return Seq2Seq(converted(checkpoint, _add_tokenizer_and_facts), workers)


def _add_tokenizer_and_facts(source: Path, target: Path) -> None:
    from transformers import AutoTokenizer

    AutoTokenizer.from_pretrained(source).save_pretrained(target / "tokenizer")
    config, card = json.loads((source / "config.json").read_bytes()), source / "README.md"
    licence = _CARD_LICENCE.search(card.read_text(encoding="utf-8")) if card.exists() else None
    about = {
        "family": config["model_type"],
        "licence": licence and licence[1],
        "longest": config.get("max_position_embeddings", 512),
    }
    (target / "about.json").write_text(json.dumps(about))
