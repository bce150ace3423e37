"""Fake or real? Blind votes on an item."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlsplit

from parakh.annotation import ledger
from parakh.annotation.ledger import Answer, Question, Vote
from parakh.annotation.queues import markup
from parakh.annotation.queues.form import Form
from parakh.annotation.queues.queue import Queue, Selection, Task
from parakh.annotation.statistics.table import VoteTable
from parakh.corpus.guidelines import guidelines
from parakh.corpus.item import Evidence, Findings, Item, Picture, Span
from parakh.corpus.steps import digest

LABELS = {"Fake": "fake", "Real": "real", "Cannot tell": "cannot_tell"}

_FITS = {"Fits": True, "Does not fit": False}
_SPANS = {"Misleading": "misleading", "Supporting": "supporting"}
_EVIDENCE_SHOWN = 5
_LIKELY_MATCH = 0.5
# Without some doubt beforehand, an annotator with three votes would be taken never to err.
_PRIOR_VOTES = 1.0


class _Candidate(NamedTuple):
    urgency: tuple[bool, bool, bool, bool, bytes]
    selected: bool
    question: Question


class Labels(Queue):
    name = "labels"
    page = "labels.xml.jinja"

    def guidelines(self) -> list[str]:
        return guidelines(self.corpus)

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {item.id: digest(item.text)}

    def wanted(self, selection: Selection) -> Iterator[Question]:
        """Questions with a known answer are spread evenly, so that any first part of these has its share."""
        ranked = sorted(self._candidates(selection), key=lambda candidate: candidate.urgency)
        selected = [candidate.question for candidate in ranked if candidate.selected]
        languages = {question.language for question in selected}
        known = (one.question for one in reversed(ranked) if one.question.known and one.question.language in languages)
        taken: set[str] = set()
        known_count = 0
        for question in selected:
            due = known_count + 1 <= self.settings.known_share * (len(taken) + 1) and not question.known
            extra = next((one for one in known if one.subject not in taken), None) if due else None
            for one in filter(None, (extra, question)):
                if one.subject not in taken:
                    taken.add(one.subject)
                    known_count += bool(one.known)
                    yield one

    def pictures(self, question: Question, item: Item) -> Sequence[Picture]:
        return item.images

    def evidence(self, item: Item) -> list[Evidence]:
        """Not the fact-checks that can give the item its label, or agreement would measure copying."""
        telling = {item.url, *(found["url"] for found in item.evidence if found["firm"])} - {None}
        return [
            found
            for found in item.evidence
            if not found["firm"] and found["url"] not in telling and found["id"] != item.reviewed_in
        ][:_EVIDENCE_SHOWN]

    def describe(self, found: Evidence) -> str:
        return f"{found['claim']} (checked by {found['source']})"

    def task(self, question: Question, item: Item, addresses: Mapping[str, str]) -> Task:
        evidence = self.evidence(item)
        listed = [f"{place}. {self.describe(found)}" for place, found in enumerate(evidence, 1)]
        sites = [(f"Open fact-check {place}", found["url"]) for place, found in enumerate(evidence, 1)]
        title = item.title if item.kind == "article" else None
        english = item.text_en and item.text_en != item.text
        doubt = "" if item.translation_status == "accepted" else " (unchecked, and may be wrong)"
        data = {
            "text": item.text,
            "title": title or "",
            "date": f"Published {item.published_at[:10]}" if item.published_at else "",
            "translation": f"In English{doubt}: {item.text_en}" if english else "",
            "pictures": markup.gallery(item.images, addresses),
            "findings": "\n".join(_picture_notes(item)),
            "evidence": "\n".join(listed) or "None found.",
            "links": markup.links([*sites, *_search_links(item)]),
            "fit_question": "Does the picture fit the text?" if item.images else "",
            "fit_choices": [{"value": v, "hotkey": key} for v, key in zip(_FITS, "yn", strict=True) if item.images],
        }
        return Task(data, [found["id"] for found in evidence])

    def read(self, form: Form) -> Answer:
        return {
            "label": form.choice("label", LABELS),
            "fits": form.optional_choice("fits", _FITS),
            "spans": form.spans("rationale", form.data["text"], _SPANS),
            "note": form.text("note"),
        }

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        (question,) = questions
        label = self._consensus(question) if question.is_answered else None
        return outcome(label, question.votes) if label and label != "cannot_tell" else {}

    def _consensus(self, question: Question) -> str | None:
        if self.settings.consensus == "dawid-skene":
            label, probability = self._estimates[question.subject]
            return label if probability >= self.settings.min_posterior else None
        labels = {vote.answer["label"] for vote in question.votes}
        return labels.pop() if len(labels) == 1 else None

    @cached_property
    def _estimates(self) -> dict[str, tuple[str, float]]:
        from parakh.annotation.statistics.dawid_skene import dawid_skene

        return dawid_skene(VoteTable.of_questions(ledger.current(self.corpus.db, self.name)), _PRIOR_VOTES).labels

    def _candidates(self, selection: Selection) -> Iterator[_Candidate]:
        corpus = self.corpus
        conflicts = {
            end
            for ends in corpus.db.execute("SELECT earlier, later FROM links WHERE kind = 'conflict'")
            for end in ends
        }
        for item, question in self.unasked(corpus.store.select("reason IS NULL AND kind != 'factcheck'")):
            if not selection.admits(item.language):
                continue
            question.overlap = self.settings.overlap
            if item.label_basis == "override" or (item.label_basis == "factcheck" and item.rating):
                question.known = item.label
            uncertain = item.label_basis != "factcheck" and any(e["score"] >= _LIKELY_MATCH for e in item.evidence)
            # Shuffled within each rank, or a run of one source's items would give their label away.
            shuffled = digest(corpus.settings.seed, item.id)
            urgency = (item.number not in conflicts, not uncertain, item.split != "test", bool(item.label), shuffled)
            yield _Candidate(urgency, not selection.basis or (item.label_basis or "none") in selection.basis, question)


def outcome(label: str, votes: Sequence[Vote]) -> Findings:
    """The label, the spans of those who gave it, and what most of those who said so made of the picture."""
    fits = Counter(vote.answer["fits"] for vote in votes)
    return {
        "annotated": label,
        "aligned": None if fits[True] == fits[False] else fits[True] > fits[False],
        "rationales": [
            Span(start=start, end=end, kind=kind, annotator=vote.annotator)
            for vote in votes
            if vote.answer["label"] == label != "cannot_tell"
            for start, end, kind in vote.answer["spans"]
        ],
    }


def _picture_notes(item: Item) -> Iterator[str]:
    for place, picture in enumerate(item.images, 1):
        found = item.picture_findings.get(picture["sha256"])
        notes = [picture["caption"] and f"Caption: {picture['caption']}", *(found["notes"] if found else ())]
        notes.append(found and found["text"] and f"Text in it: {found['text']}")
        if any(notes):
            yield f"Picture {place}. " + " ".join(filter(None, notes))


def _search_links(item: Item) -> Iterator[tuple[str, str]]:
    for place, picture in enumerate(item.images, 1):
        found = item.picture_findings.get(picture["sha256"])
        for url in found["search_links"] if found else ():
            yield f"Picture {place} on {urlsplit(url).netloc.removeprefix('www.')}", url
