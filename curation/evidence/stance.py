"""Whether an item makes a claim, rather than resembling, reporting or denying it.

Embeddings put "X died" beside "Y died" and "X did not die", so they have no say here. The item must repeat the claim.
"""

from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property

import regex

from parakh.corpus.item import Item
from parakh.corpus.languages import known_languages
from parakh.corpus.text import sentences
from parakh.curation.amounts import Amounts, amounts
from parakh.curation.language.scripts import words_by_script
from parakh.curation.sounds import sound
from parakh.curation.wording import loose_words, phrases, prose, stop_words

_LEAST_WORDS = 4
# An article is about what it opens with. Further down it may quote anything.
_OPENING_SENTENCES = 3
_MOST_SENTENCES = 60
_STEM = 5
# "Breaking: ..." still makes the claim. "Minister says ..." reports it.
_MOST_FRAMING_WORDS = 1
_QUOTE = regex.compile(r"""["“”«»‘]|(?<![\p{L}\p{M}])'""")


class Wording:
    def __init__(self, text: str, language: str | None, article: bool = False) -> None:
        self._text, self._language, self._article = text, language, article

    @classmethod
    def of(cls, item: Item) -> "Wording":
        if item.kind == "claim":
            return cls(item.text, item.language)
        text = f"{item.title}\n{item.text}" if item.title and not item.text.startswith(item.title) else item.text
        return cls(text, item.language, item.kind == "article")

    def makes(self, claim: "Wording", least_share: float) -> bool:
        # A few words turn up in many stories, unless they are all that is said.
        least_words = _LEAST_WORDS - (self.stems == claim.stems)
        if len(claim.stems) < least_words or not self._repeats(claim, least_share):
            return False
        # Some fact-checkers give their own headline as the claim, so a denial counts even where the claim has it too.
        if phrases("denials").found_in(prose(self._text)) or self._adds("hearsay", claim):
            return False
        if claim.amounts.missing_from(self.amounts):
            return False
        if self._article and (self._frames(claim) or self._disputes(claim)):
            return False
        if not self._understood and _stems(self._text) != claim.stems:
            return False
        return not self._contradicts(claim) and "?" not in self._about(claim).replace("?", "", claim._text.count("?"))

    def debunks(self, claim: "Wording") -> bool:
        """For a post that is known to have carried the claim, perhaps only in its picture."""
        return self._adds("denials", claim) or (self._repeats(claim, 0.6) and self._contradicts(claim))

    @cached_property
    def amounts(self) -> Amounts:
        return amounts(self._text)

    @cached_property
    def stems(self) -> list[str]:
        return [stem for _, stems in self._sentences for stem in stems]

    @cached_property
    def _understood(self) -> bool:
        """Whether a denial in it would be noticed: that takes a word list for its language and each of its scripts."""
        listed = {code: known.script for code, known in known_languages().items() if known.vocabulary.denials}
        return self._language in listed and set(words_by_script(self._text)) <= set(listed.values())

    @cached_property
    def _sentences(self) -> list[tuple[str, list[str]]]:
        return self._first(_OPENING_SENTENCES if self._article else _MOST_SENTENCES)

    def _first(self, count: int) -> list[tuple[str, list[str]]]:
        return [(sentence, _stems(sentence)) for sentence in sentences(self._text[: 400 * count])[:count]]

    def _repeats(self, claim: "Wording", least_share: float) -> bool:
        """Most of the claim's words in its order, with few added between them and none exchanged for another."""
        least, own = least_share * len(claim.stems), set(self.stems)
        if sum(stem in own for stem in claim.stems) < least:
            return False
        edits = SequenceMatcher(None, claim.stems, self.stems, autojunk=False).get_opcodes()
        kept = sum(end - start for edit, start, end, *_ in edits if edit == "equal")
        kept -= sum(last - first for edit, _, _, first, last in edits[1:-1] if edit == "insert")
        kept += sum(end - start for edit, start, end, *_ in edits if edit == "replace")
        exchanged = (
            edit == "replace" and not _respelt(claim.stems[start:end], self.stems[first:last])
            for edit, start, end, first, last in edits
        )
        # A claim opens with its subject, without which the rest may be said of anyone.
        return kept >= least and not any(exchanged) and edits[0][0] != "delete"

    def _about(self, claim: "Wording") -> str:
        """The sentences that repeat a fair part of the claim, or mostly consist of its words."""
        return " ".join(sentence for sentence, stems in self._sentences if claim._is_told_by(stems))

    def _is_told_by(self, stems: list[str]) -> bool:
        wanted = set(self.stems)
        return 2 * len(wanted.intersection(stems)) >= min(len(wanted), len(set(stems)))

    def _frames(self, claim: "Wording") -> bool:
        """Whether the claim first comes up as a quotation, or as part of a sentence that says something about it."""
        told = ((sentence, stems) for sentence, stems in self._sentences if stems and claim._is_told_by(stems))
        sentence, stems = next(told, ("", []))
        # Marks around the whole claim are the fact-checker's, and no part of it.
        inner = claim._text[1:-1] if _QUOTE.match(claim._text) and claim._text[-1] in "\"”»’'" else claim._text
        quoted = len(_QUOTE.findall(sentence)) > len(_QUOTE.findall(inner))
        return quoted or sum(stem not in claim.stems for stem in stems) > _MOST_FRAMING_WORDS

    def _disputes(self, claim: "Wording") -> bool:
        """Whether something is negated straight after the opening, or in a later sentence on the claim's subject."""
        wanted = set(claim.stems)
        return any(
            _negations(sentence)[0] > (_negations(claim._text)[0] if claim._is_told_by(stems) else 0)
            for place, (sentence, stems) in enumerate(self._first(_MOST_SENTENCES))
            if place <= _OPENING_SENTENCES or len(wanted.intersection(stems)) >= 2
        )

    def _contradicts(self, claim: "Wording") -> bool:
        return _negations(self._about(claim)) != _negations(claim._about(claim))

    def _adds(self, cues: str, claim: "Wording") -> bool:
        return bool(Counter(phrases(cues).found_in(prose(self._text))) - Counter(phrases(cues).found_in(claim._text)))


def _stems(text: str) -> list[str]:
    spoken = (word for word in loose_words(prose(text)) if word not in stop_words())
    return [word if word.isdigit() else sound(word)[:_STEM] for word in spoken if not phrases("negations").has(word)]


def _respelt(stems: list[str], others: list[str]) -> bool:
    return SequenceMatcher(None, "".join(stems), "".join(others)).ratio() >= 0.75


def _negations(text: str) -> list[int]:
    return [len(phrases(kind).found_in(text)) for kind in ("negations", "near_negations")]
