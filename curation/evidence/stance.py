"""Whether an item makes a claim, rather than resembling, reporting or denying it.

Embeddings put "X died" beside "Y died" and "X did not die", so they have no say here. The item must repeat the claim.
"""

from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property

from corpus.item import Item
from corpus.text import sentences
from curation.amounts import Amounts, amounts
from curation.sounds import sound
from curation.wording import loose_words, phrases, prose, stop_words

_LEAST_WORDS = 4
# An article is about what it opens with. Further down it may quote anything.
_OPENING_SENTENCES = 3
_MOST_SENTENCES = 60
_STEM = 5


class Wording:
    def __init__(self, text: str, sentences_read: int = _MOST_SENTENCES) -> None:
        self._text, self._sentences_read = text, sentences_read

    @classmethod
    def of(cls, item: Item) -> "Wording":
        if item.kind == "claim":
            return cls(item.text)
        text = f"{item.title}\n{item.text}" if item.title and not item.text.startswith(item.title) else item.text
        return cls(text, _OPENING_SENTENCES if item.kind == "article" else _MOST_SENTENCES)

    def makes(self, claim: "Wording", least_share: float) -> bool:
        # A few words turn up in many stories, unless they are all that is said.
        least_words = _LEAST_WORDS - (self.stems == claim.stems)
        if len(claim.stems) < least_words or not self._repeats(claim, least_share):
            return False
        if claim.amounts.missing_from(self.amounts) or self._adds("denials", claim) or self._adds("hearsay", claim):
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
    def _sentences(self) -> list[tuple[str, list[str]]]:
        opening = sentences(self._text[: 400 * self._sentences_read])[: self._sentences_read]
        return [(sentence, _stems(sentence)) for sentence in opening]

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
        wanted = set(claim.stems)
        return " ".join(
            sentence
            for sentence, stems in self._sentences
            if 2 * len(wanted.intersection(stems)) >= min(len(wanted), len(set(stems)))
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
