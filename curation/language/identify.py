"""From a text to its language: the script narrows the choice, and the model makes it."""

from dataclasses import dataclass
from pathlib import Path

from parakh.corpus.languages import known_languages
from parakh.corpus.text import fold
from parakh.curation.language.mixing import count_english, has_romanised_word, is_code_mixed
from parakh.curation.language.model import BUNDLED_MODEL, LanguageModel, load_model
from parakh.curation.language.scripts import LATIN, main_script, words_by_script

OTHER = "other"
SURE = 0.8
"""The probability below which the model counts as unsure."""
_FEW_WORDS = 3
_CAPTION_WORDS = 6
_FOREIGN_SHARE = 0.08
# In Latin letters, everyday Urdu and Hindi are one language, and far more of it is written as Hindi.
_SURELY_URDU = 0.99


@dataclass(frozen=True)
class Identification:
    language: str
    script: str | None
    code_mixed: bool
    confidence: float
    """The model's probability for this language, which is low where something else decided."""


def identify(
    text: str, declared: str | None = None, model_path: Path = BUNDLED_MODEL, sure: float = SURE
) -> Identification:
    """The language of a text. `declared` is a hint that may be wrong: it decides only when the model cannot."""
    by_script = words_by_script(text)
    if not by_script:
        return Identification(declared or OTHER, None, code_mixed=False, confidence=0.0)
    model = load_model(model_path)
    script = main_script(by_script)
    words = by_script[script]
    probabilities = _probabilities(model, words, script)
    language = max(probabilities, key=probabilities.__getitem__)
    if script == LATIN and language == "ur" and probabilities["ur"] < _SURELY_URDU:
        language = "hi"
        probabilities["hi"] = probabilities.get("hi", 0.0) + probabilities.pop("ur")
    # fastText is overconfident about a word or two.
    unsure = probabilities[language] < sure or (len(probabilities) > 1 and len(words) < _FEW_WORDS)

    if declared and _may_be_written_in(declared, script) and (unsure or _is_beyond(model, declared, language, script)):
        language = declared
    elif script == LATIN and language != "en" and _is_english_after_all(model, words, language, unsure):
        language = "en"
    mixed = language != OTHER and is_code_mixed(by_script, language)
    return Identification(language, script, mixed, round(probabilities.get(language, 0.0), 3))


def _probabilities(model: LanguageModel, words: list[str], script: str) -> dict[str, float]:
    natives = [code for code, language in known_languages().items() if language.script == script]
    ruled_out = [code for code in natives if _has_foreign_letters(words, code)]
    natives = [code for code in natives if code not in ruled_out]
    if len(natives) == 1 and natives[0] not in model.languages:
        return {natives[0]: 1.0}
    if model.reads(script) and (found := model.probabilities(fold(" ".join(words)), script)):
        return {OTHER if code in ruled_out else code: share for code, share in found.items()}
    return {code: 1 / len(natives) for code in natives} or {OTHER: 1.0}


def _has_foreign_letters(words: list[str], language: str) -> bool:
    letters = set(known_languages()[language].foreign_letters)
    return bool(letters) and sum(not letters.isdisjoint(word) for word in words) > _FOREIGN_SHARE * len(words)


def _may_be_written_in(language: str, script: str) -> bool:
    known = known_languages().get(language)
    return known is None or script in (known.script, LATIN)


def _is_beyond(model: LanguageModel, declared: str, guess: str, script: str) -> bool:
    """Whether the model cannot speak against the declared language, however sure it is."""
    if declared not in model.languages:
        return guess == OTHER or (declared in known_languages() and guess != "en")
    # Romanised languages have no fixed spelling, and lend each other words.
    return script == LATIN and _is_romanised(model, declared) and _is_romanised(model, guess)


def _is_romanised(model: LanguageModel, language: str) -> bool:
    """Whether Latin letters are not its own."""
    known = known_languages().get(language)
    return known.script != LATIN if known else bool(model.scripts_of(language) - {LATIN, None})


def _is_english_after_all(model: LanguageModel, words: list[str], guess: str, unsure: bool) -> bool:
    """Captions and headlines are mostly names, which sway the model, and are far more often English than not."""
    english = count_english(words) / len(words)
    if guess != OTHER and _is_romanised(model, guess):
        weak = unsure or sum(word[0].isupper() for word in words) > 0.6 * len(words)
        return english >= (0.25 if weak else 0.5) and not has_romanised_word(words)
    weak = unsure or len(words) <= _CAPTION_WORDS
    return all(map(str.isascii, words)) and (len(words) <= _FEW_WORDS or english >= (0.25 if weak else 0.6))
