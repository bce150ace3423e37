"""The methods that rewrite whole sentences with a model or a WordNet."""

from collections.abc import Callable, Sequence
from itertools import compress, islice
from pathlib import Path
from typing import NamedTuple

from parakh.corpus.folder import Corpus
from parakh.corpus.languages import english_name, known_languages
from parakh.corpus.models import chosen_models
from parakh.corpus.text import loose_words, normalise
from parakh.curation.neural.calibration import calibration, nli_covers
from parakh.curation.neural.endpoint import Endpoint
from parakh.curation.neural.nli import load_nli
from parakh.curation.neural.runtime import identity
from parakh.curation.neural.seq2seq import Seq2Seq, load_seq2seq
from parakh.curation.translation.translator import Translator
from parakh.curation.variants.meaning import (
    changed_parts,
    entail_each_other,
    is_well_formed,
    keeps_facts,
    keeps_language,
    keeps_names,
)
from parakh.curation.variants.synonyms import Synonyms
from parakh.curation.wording import stop_words

_SAME_CLAIM = 0.95
ENGLISH_PIVOT = "de"
_BEAMS = 5
PARAPHRASE = "Paraphrase this sentence: "
_FALSIFY = (
    "This is for a dataset that trains detectors of false news. Change one fact in the {} sentence so that it becomes "
    "false, and keep its language and style. Reply with the new sentence alone."
)


class Sentence(NamedTuple):
    text: str
    seed: int


class _Draft(NamedTuple):
    text: str
    english: str = ""
    """Of the original, where the method went through English."""


class Rewritten(NamedTuple):
    text: str
    similarity: float


class Rewriter:
    """Holds only settings until it is used, so it can be sent to a worker. Raises ModelUnavailableError."""

    def __init__(self, corpus: Corpus) -> None:
        self._settings, self._workers = corpus.settings.augment, corpus.settings.workers
        self._models = chosen_models(corpus)
        self._translator = Translator(corpus)
        self._has_api = bool(corpus.settings.translation.api)
        self._synonyms = Synonyms(corpus)
        local = self._settings.synthetic and corpus.root / Path(self._settings.synthetic.model).expanduser()
        self._generator = str(local.resolve()) if local and local.is_dir() else None

    def depends_on(self) -> object:
        chosen = self._models
        models = (chosen.embedder, chosen.entailment_model, chosen.masked_lm, chosen.paraphraser)
        languages = (*known_languages(), ENGLISH_PIVOT)
        translators = [(self._translator.depends_on(one), self._translator.poor_way_back(one)) for one in languages]
        return list(map(identity, models)), translators, self._has_api, self._synonyms.depends_on()

    def offers(self, method: str, language: str | None) -> bool:
        """Not in a language that the embedder or the NLI model knows poorly, since any rewriting might pass there."""
        known = calibration(self._models.embedder)
        if not language or language in known.weak or (known.covers and language not in known.covers):
            return False
        is_checked = method == "generation" or nli_covers(self._models.entailment_model, language)
        return is_checked and (method != "back_translation" or self._has_translators(language))

    def _has_translators(self, language: str) -> bool:
        other = ENGLISH_PIVOT if language == "en" else language
        if self._translator.poor_way_back(other):
            return False
        return self._has_api or self._models.translators.keys() >= {f"{other}-en", f"en-{other}"}

    def rewrite(self, method: str, sentences: Sequence[Sentence], language: str) -> list[Rewritten | None]:
        """None for a sentence that came back as it was, or with another meaning. The costly checks come last."""
        methods: dict[str, Callable[[Sequence[Sentence], str], list[_Draft]]] = {
            "synonyms": self._with_synonyms,
            "back_translation": self._back_translated,
            "paraphrase": self._paraphrased,
            "generation": self._falsified,
        }
        is_fake = method == "generation"
        pairs = {}
        for place, ((old, _), draft) in enumerate(zip(sentences, methods[method](sentences, language), strict=True)):
            new = " ".join(normalise(draft.text).split())
            is_new = loose_words(new) != loose_words(old)
            usable = is_new and is_well_formed(old, new, language) and keeps_language(old, new, language)
            if usable and (is_fake or (keeps_facts(old, new) and keeps_names(old, new, draft.english))):
                pairs[place] = old, new
        parts = [[pair] if is_fake else changed_parts(*pair) for pair in pairs.values()]
        cosines = dict(zip(pairs, self._least_cosines(parts), strict=True))
        if is_fake:
            # One that says what its parent says would be a true text with a false label.
            kept = [place for place in pairs if cosines[place] < _SAME_CLAIM or not keeps_facts(*pairs[place])]
        elif kept := [place for place in pairs if cosines[place] >= self._settings.min_similarity]:
            nli = load_nli(self._models.entailment_model)
            kept = list(compress(kept, entail_each_other(nli, [pairs[one] for one in kept])))
        found = {place: Rewritten(pairs[place][1], round(cosines[place], 3)) for place in kept}
        return [found.get(place) for place in range(len(sentences))]

    def _least_cosines(self, parts: list[list[tuple[str, str]]]) -> list[float]:
        from parakh.curation.neural.embedder import load_embedder

        if not (texts := [text for some in parts for pair in some for text in pair]):
            return []
        vectors = load_embedder(self._models.embedder, self._workers)(texts)
        cosines = iter((vectors[::2] * vectors[1::2]).sum(axis=1).tolist())
        return [min(islice(cosines, len(some))) for some in parts]

    def _with_synonyms(self, sentences: Sequence[Sentence], language: str) -> list[_Draft]:
        return [_Draft(self._synonyms.replaced(*sentence, language)) for sentence in sentences]

    def _back_translated(self, sentences: Sequence[Sentence], language: str) -> list[_Draft]:
        via = ENGLISH_PIVOT if language == "en" else "en"
        trips = self._translator.round_trip([one.text for one in sentences], language, via)
        return [_Draft(trip.back, trip.there if via == "en" else "") for trip in trips]

    def _paraphrased(self, sentences: Sequence[Sentence], language: str) -> list[_Draft]:
        """Through English, where the paraphraser cannot write the language."""
        texts = [sentence.text for sentence in sentences]
        if language == "en" or self._writes(self._models.paraphraser, language):
            return list(map(_Draft, self._generated(self._models.paraphraser, PARAPHRASE, texts)))
        if not self._has_translators(language):
            return list(map(_Draft, texts))
        english = self._translator.translate(texts, language, "en")
        paraphrases = self._generated(self._models.paraphraser, PARAPHRASE, english)
        return list(map(_Draft, self._translator.translate(paraphrases, "en", language), english, strict=True))

    def _falsified(self, sentences: Sequence[Sentence], language: str) -> list[_Draft]:
        chosen, instruction = self._settings.synthetic, _FALSIFY.format(english_name(language))
        assert chosen
        texts = [sentence.text for sentence in sentences]
        if not chosen.url:
            return list(map(_Draft, self._generated(self._generator or chosen.model, f"{instruction} ", texts)))
        endpoint = Endpoint(chosen.url, chosen.key_variable, "[augment.synthetic]")
        return [_Draft(endpoint.chat(chosen.model, instruction, text)) for text in texts]

    def _generated(self, checkpoint: str, prompt: str, texts: Sequence[str]) -> list[str]:
        return reworded(load_seq2seq(checkpoint, self._workers), prompt, texts)

    def _writes(self, checkpoint: str, language: str) -> bool:
        letters = set("".join(load_seq2seq(checkpoint, self._workers).vocabulary))
        return letters.issuperset(max(sorted(stop_words(language)), key=lambda word: (not word.isascii(), len(word))))


def reworded(model: Seq2Seq, prompt: str, texts: Sequence[str]) -> list[str]:
    """The likeliest output is often the input itself, so each text gets the best one with a word of its own."""
    outputs = model.ranked([model.tokens(prompt + text) for text in texts], None, _BEAMS, _BEAMS)
    instruction = set(loose_words(prompt))
    return [
        next((new for new in some if set(loose_words(new)) - set(loose_words(old)) - instruction), old)
        for old, some in zip(texts, outputs, strict=True)
    ]
