"""Any fastText language model, with its labels read as a language and perhaps a script."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from parakh.corpus.errors import ParakhError

DATA = Path(__file__).parent / "data"
BUNDLED_MODEL = DATA / "languages.ftz"


class LanguageModel:
    def __init__(self, path: Path) -> None:
        import fasttext

        try:
            self._model = fasttext.load_model(str(path))
        except ValueError:
            raise ParakhError(
                f"{path} is not a fastText model. Correct `model` under [language], or remove it to use Parakh's own."
            ) from None
        self._labels = {label: _read_label(label) for label in self._model.get_labels()}
        self.languages = {language for language, _ in self._labels.values()}
        self._scripts = {script for _, script in self._labels.values()}

    def reads(self, script: str) -> bool:
        return script in self._scripts or None in self._scripts

    def scripts_of(self, language: str) -> set[str | None]:
        return {script for its_language, script in self._labels.values() if its_language == language}

    def probabilities(self, words: str, script: str) -> dict[str, float]:
        """The probability of each language, given that the words are in this script."""
        labels, scores = self._model.predict(words, k=-1)
        found: dict[str, float] = defaultdict(float)
        for label, score in zip(labels, scores.tolist(), strict=True):
            language, its_script = self._labels[label]
            if its_script in (script, None):
                found[language] += score
        total = sum(found.values())
        return {language: score / total for language, score in found.items()}


@cache
def load_model(path: Path) -> LanguageModel:
    return LanguageModel(path)


def _read_label(label: str) -> tuple[str, str | None]:
    """Reads `__label__hi`, `__label__hi_Latn` and `__label__hin_Deva`."""
    language, script, *_ = *re.split("[_-]", label.removeprefix("__label__")), None
    return _two_letter_codes().get(str(language), str(language)), "Hani" if script in ("Hans", "Hant") else script


@cache
def _two_letter_codes() -> dict[str, str]:
    return tomllib.loads((DATA / "codes.toml").read_text(encoding="utf-8"))
