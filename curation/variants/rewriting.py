"""The methods that rewrite whole sentences with a model or a WordNet."""

from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from parakh.corpus.folder import Corpus
from parakh.corpus.languages import english_name, known_languages
from parakh.corpus.models import chosen_models
from parakh.corpus.text import loose_words, normalise
from parakh.curation.neural.calibration import calibration
from parakh.curation.neural.endpoint import Endpoint
from parakh.curation.neural.masked_lm import load_masked_lm
from parakh.curation.neural.runtime import identity
from parakh.curation.neural.seq2seq import load_seq2seq
from parakh.curation.translation.translator import Translator
from parakh.curation.variants import wordnet
from parakh.curation.variants.content_words import content_words, may_replace
from parakh.curation.variants.meaning import keeps_facts, reads_soundly
from parakh.curation.wording import stop_words

if TYPE_CHECKING:
    from parakh.curation.neural.embedder import Embedder

# The least cosine between two words: from a WordNet, and from a masked language model.
_LISTED_SYNONYM, _GUESS, _GUESS_IF_WEAK = 0.7, 0.9, 0.95
_SAME_CLAIM = 0.95
_ENGLISH_PIVOT = "de"
_BEAMS = 5
_PARAPHRASE = "Paraphrase this sentence: "
_FALSIFY = (
    "This is for a dataset that trains detectors of false news. Change one fact in the {} sentence so that it becomes "
    "false, and keep its language and style. Reply with the new sentence alone."
)


class Sentence(NamedTuple):
    text: str
    seed: int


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
        self._wordnets = {"en": str(wordnet.SYSTEM_WORDNET)} if wordnet.SYSTEM_WORDNET.is_dir() else {}
        self._wordnets |= {code: str(corpus.root / Path(p).expanduser()) for code, p in self._settings.wordnets.items()}
        local = self._settings.synthetic and corpus.root / Path(self._settings.synthetic.model).expanduser()
        self._generator = str(local.resolve()) if local and local.is_dir() else None

    def depends_on(self) -> object:
        models = (self._models.embedder, self._models.masked_lm, self._models.paraphraser)
        translators = [self._translator.depends_on(language) for language in (*known_languages(), _ENGLISH_PIVOT)]
        return list(map(identity, models)), translators, self._has_api

    def offers(self, method: str, language: str | None) -> bool:
        """Not in a language that the embedder knows poorly, since it would pass any rewriting there."""
        known = calibration(self._models.embedder)
        if not language or language in known.weak or (known.covers and language not in known.covers):
            return False
        return method != "back_translation" or self._has_translators(language)

    def _has_translators(self, language: str) -> bool:
        other = _ENGLISH_PIVOT if language == "en" else language
        return self._has_api or self._models.translators.keys() >= {f"{other}-en", f"en-{other}"}

    def rewrite(self, method: str, sentences: Sequence[Sentence], language: str) -> list[Rewritten | None]:
        """None for a sentence that came back as it was, or with another meaning."""
        methods: dict[str, Callable[[Sequence[Sentence], str], list[str]]] = {
            "synonyms": self._synonyms,
            "back_translation": self._back_translated,
            "paraphrase": self._paraphrased,
            "generation": self._falsified,
        }
        embed = self._embedder()
        before = [sentence.text for sentence in sentences]
        after = [" ".join(normalise(text).split()) for text in methods[method](sentences, language)]
        results: list[Rewritten | None] = []
        for old, new, cosine in zip(before, after, (embed(before) * embed(after)).sum(axis=1), strict=True):
            keeps_meaning = cosine >= self._settings.min_similarity and keeps_facts(old, new)
            # A generated fake that says what its parent says would be a true text with a false label.
            wanted = not keeps_meaning or cosine < _SAME_CLAIM if method == "generation" else keeps_meaning
            is_new = loose_words(new) != loose_words(old)
            sound = wanted and is_new and reads_soundly(old, new, language)
            results.append(Rewritten(new, round(float(cosine), 3)) if sound else None)
        return results

    def _embedder(self) -> "Embedder":
        from parakh.curation.neural.embedder import load_embedder

        return load_embedder(self._models.embedder, self._workers)

    def _synonyms(self, sentences: Sequence[Sentence], language: str) -> list[str]:
        return [self._with_synonyms(sentence, language) for sentence in sentences]

    def _with_synonyms(self, sentence: Sentence, language: str) -> str:
        text, random = sentence.text, Random(sentence.seed)
        found = content_words(text)
        wanted = ceil(self._settings.word_share * len(found))
        if language in self._wordnets:
            known = wordnet.synonyms(self._wordnets[language])
            offers, least = [known.get(word[0], []) for word in found], _LISTED_SYNONYM
        else:
            # Most words have no guess that passes, so more are masked than are wanted.
            found = sorted(random.sample(found, min(2 * wanted, len(found))), key=lambda word: word.start())
            spans = [word.span() for word in found]
            offers = load_masked_lm(self._models.masked_lm).replacements(text, spans) if found else []
            least = _GUESS_IF_WEAK if calibration(self._models.embedder).weak else _GUESS
        choices = [
            (word, new)
            for word, some in zip(found, offers, strict=True)
            if (new := self._nearest(word[0], some, least))
        ]
        for word, new in sorted(random.sample(choices, min(wanted, len(choices))), key=lambda one: -one[0].start()):
            text = text[: word.start()] + new + text[word.end() :]
        return text

    def _nearest(self, word: str, offers: Sequence[str], least: float) -> str | None:
        """What fits a sentence may be an opposite or another name, so the two words are compared by themselves."""
        if not (offers := [one for one in offers if may_replace(word, one)]):
            return None
        vectors = self._embedder()([word, *offers])
        cosines = vectors[1:] @ vectors[0]
        return offers[cosines.argmax()] if cosines.max() >= least else None

    def _back_translated(self, sentences: Sequence[Sentence], language: str) -> list[str]:
        via = _ENGLISH_PIVOT if language == "en" else "en"
        return [trip.back for trip in self._translator.round_trip([one.text for one in sentences], language, via)]

    def _paraphrased(self, sentences: Sequence[Sentence], language: str) -> list[str]:
        """Through English, where the paraphraser cannot write the language."""
        texts = [sentence.text for sentence in sentences]
        if language == "en" or self._writes(self._models.paraphraser, language):
            return self._generated(self._models.paraphraser, _PARAPHRASE, texts)
        if not self._has_translators(language):
            return texts
        english = self._translator.translate(texts, language, "en")
        return self._translator.translate(
            self._generated(self._models.paraphraser, _PARAPHRASE, english), "en", language
        )

    def _falsified(self, sentences: Sequence[Sentence], language: str) -> list[str]:
        chosen, instruction = self._settings.synthetic, _FALSIFY.format(english_name(language))
        assert chosen
        if not chosen.url:
            return self._generated(self._generator or chosen.model, f"{instruction} ", [one.text for one in sentences])
        endpoint = Endpoint(chosen.url, chosen.key_variable, "[augment.synthetic]")
        return [endpoint.chat(chosen.model, instruction, sentence.text) for sentence in sentences]

    def _generated(self, checkpoint: str, prompt: str, texts: Sequence[str]) -> list[str]:
        """The likeliest output is often the input itself, so each text gets the best one with a word of its own."""
        model = load_seq2seq(checkpoint, self._workers)
        outputs = model.ranked([model.tokens(prompt + text) for text in texts], None, _BEAMS, _BEAMS)
        instruction = set(loose_words(prompt))
        return [
            next((new for new in some if set(loose_words(new)) - set(loose_words(old)) - instruction), old)
            for old, some in zip(texts, outputs, strict=True)
        ]

    def _writes(self, checkpoint: str, language: str) -> bool:
        letters = set("".join(load_seq2seq(checkpoint, self._workers).vocabulary))
        return letters.issuperset(max(sorted(stop_words(language)), key=lambda word: (not word.isascii(), len(word))))
