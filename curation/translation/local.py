"""Translation in one direction by a checkpoint on this machine."""

from collections.abc import Iterator, Sequence
from itertools import islice

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.languages import english_name, known_languages
from parakh.corpus.models import model_name
from parakh.corpus.settings.models import TranslationModel
from parakh.curation.neural.seq2seq import load_seq2seq

# These models learnt from single sentences, and leave out parts of anything much longer.
_MOST_TOKENS = 150


class LocalEngine:
    def __init__(self, chosen: TranslationModel, source: str, target: str, beams: int, workers: int | None) -> None:
        self._model = model = load_seq2seq(chosen.model, workers)
        self._beams = beams
        self.on_gpu = model.on_gpu
        self.name = model_name(chosen.model)
        self.licence = chosen.licence or model.licence
        self._prefix: list[str] = []
        self._first_token = None
        if model.family == "m2m_100":
            self._prefix, self._first_token = [self._language_token(source)], self._language_token(target)
        elif model.family == "marian":
            self._prefix = self._marian_prefix(chosen.prefix, target)
        else:
            prefix = "translate {source} to {target}:" if chosen.prefix is None else chosen.prefix
            for place, code in (("{source}", source), ("{target}", target)):
                prefix = prefix.replace(place, english_name(code))
            self._prefix = model.tokens(prefix)

    def __call__(self, sentences: Sequence[str]) -> list[str]:
        cut = [list(self._pieces(self._model.tokens(sentence))) for sentence in sentences]
        inputs = [self._prefix + piece for pieces in cut for piece in pieces]
        outputs = iter(self._model.generate(inputs, self._first_token, self._beams))
        return [" ".join(islice(outputs, len(pieces))) for pieces in cut]

    def _pieces(self, tokens: list[str]) -> Iterator[list[str]]:
        """An overlong sentence in parts, each ending at a comma if there is one, and else between words."""
        most = min(_MOST_TOKENS, self._model.longest // 2)
        while len(tokens) > most:
            starts = [at for at in range(most, most // 2, -1) if tokens[at].startswith(("▁", "Ġ"))] or [most]
            end = next((at for at in starts if tokens[at - 1].endswith((",", ";"))), starts[0])
            yield tokens[:end]
            tokens = tokens[end:]
        yield tokens

    def _language_token(self, code: str) -> str:
        """NLLB's `hin_Deva` or M2M100's `__hi__`."""
        language = known_languages().get(code)
        return self._known(f"{language.iso3}_{language.script}" if language else "", f"__{code}__")

    def _marian_prefix(self, given: str | None, target: str) -> list[str]:
        if given:
            return [self._known(given.strip())]
        if sum(token.startswith(">>") and token.endswith("<<") for token in self._model.vocabulary) < 2:
            return []
        language = known_languages().get(target)
        return [self._known(f">>{language.iso3}<<" if language else "", f">>{target}<<")]

    def _known(self, *tokens: str) -> str:
        """A tokenizer takes a wrong token for an unknown word, and the model then picks a language for itself."""
        for token in tokens:
            if token in self._model.vocabulary:
                return token
        raise ModelUnavailableError(
            f"{self.name} has no language token {' or '.join(filter(None, tokens))}: "
            "correct `prefix`, or name another checkpoint under [translation.directions]"
        )
