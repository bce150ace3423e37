"""Fake or real? Blind votes on an item."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import urlencode

from parakh.annotation.queues.form import Form
from parakh.annotation.queues.queue import Queue, Selection
from parakh.annotation.queues.ranking import Candidate, ranked, with_known
from parakh.annotation.statistics.table import VoteTable
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Answer, Vote
from parakh.annotation.tasks import Content, Fixed, Gallery, Link, Quoted, Task
from parakh.corpus.folder import Corpus
from parakh.corpus.guidelines import guidelines
from parakh.corpus.item import BARRED, Findings, Item
from parakh.corpus.nested import Evidence, Span
from parakh.corpus.settings.annotation import AnnotationSettings
from parakh.corpus.steps import digest

ADJUDICATION = "adjudication"

_LABELS = {"Fake": "fake", "Real": "real", "Cannot tell": "cannot_tell"}
_FITS = {"Fits": True, "Does not fit": False}
_SPANS = {"Misleading": "misleading", "Supporting": "supporting"}
_EVIDENCE_SHOWN = 5
# From this score on, the best match is more often about the same story than not.
_WORTH_READING = 0.3
_LONGEST_QUERY = 200
_PICTURE_SEARCH = (
    Link("Search for a picture on Google", "https://images.google.com/"),
    Link("on TinEye", "https://tineye.com/"),
)
# Without some doubt beforehand, an annotator with three votes would be taken never to err.
_PRIOR_VOTES = 1.0


class LabellingPage(Queue):
    """What annotators and adjudicators have in common."""

    page = "labels.xml.jinja"

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._cited = lru_cache(maxsize=10_000)(self._read_cited)

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {item.id: digest(item.text)}

    def guidelines(self) -> list[str]:
        return guidelines(self.corpus)

    def read(self, form: Form) -> Answer:
        spans = form.spans("rationale", form.data["text"], _SPANS)
        return {
            "label": form.choice("label", _LABELS),
            "fits": form.optional_choice("fits", _FITS),
            "spans": spans,
            "quotes": [form.data["text"][start:end] for start, end, _ in spans],
            "note": form.text("note"),
        }

    def readable_evidence(self, item: Item) -> Iterator[Evidence]:
        """The matches that are worth reading, in the item's language or in English, as all its readers get the same."""
        for found in item.evidence:
            cited = self._cited(found["id"]) if found.get("close") or found["score"] >= _WORTH_READING else None
            if not cited or cited.reason in BARRED:
                continue
            if cited.language in (item.language, "en"):
                yield found
            elif cited.kind == "claim" and cited.text_en:
                yield found | {"claim": f"{cited.text_en} (translated)"}
            elif found["firm"]:
                yield found

    def fields(self, item: Item, evidence: Sequence[Evidence], asks_fit: bool) -> dict[str, Content]:
        english = item.text_en and item.text_en != item.text
        doubt = "" if item.translation_status == "accepted" else " (unchecked, and may be wrong)"
        return {
            "text": Quoted(item.text),
            "title": Quoted(item.title if item.kind == "article" and item.title else ""),
            "date": Fixed(f"Published {item.published_at[:10]}" if item.published_at else ""),
            "translation": Quoted(f"In English{doubt}: {item.text_en}" if english else ""),
            "pictures": Gallery(item.images),
            "findings": "\n".join(_picture_notes(item)),
            "evidence": Quoted("\n".join(f"{n}. {one['claim']}" for n, one in enumerate(evidence, 1)) or "None found."),
            "fit_question": Fixed("Does the picture fit the text?" if asks_fit else ""),
            "fit_choices": Fixed([{"value": v, "hotkey": key} for v, key in zip(_FITS, "yn", strict=True) if asks_fit]),
        }

    def _read_cited(self, id_: str) -> Item | None:
        return next(self.corpus.store.items(list(self.corpus.store.numbers([id_]).values())), None)


class Labels(LabellingPage):
    name = "labels"

    def needs_people(self, item: Item, subject: str) -> bool:
        return item.kind != "factcheck" and (item.label_basis != "override" or item.label is not None)

    def question(self, item: Item, subject: str, revision: bytes) -> Question:
        question = super().question(item, subject, revision)
        question.overlap, question.prior_label = self.settings.overlap, item.label
        question.adaptive = is_adaptive(self.settings, self.corpus.settings.seed, subject)
        if item.label_basis == "override" or (item.label_basis == "factcheck" and item.rating):
            question.known = item.label
        return question

    def new_questions(self, selection: Selection) -> Iterator[Question]:
        store, seed = self.corpus.store, self.corpus.settings.seed
        selected, known = [], []
        for item, question in self.unasked(store.select("reason IS NULL AND kind != 'factcheck'")):
            # Shuffled within each rank, or a run of one source's items would give their label away.
            urgency = item.split != "test", bool(item.label), digest(seed, item.id)
            candidate = Candidate(question, item.group or item.id, urgency)
            if selection.admits(question) and (not selection.basis or (item.label_basis or "none") in selection.basis):
                selected.append(candidate)
            if question.known:
                known.append(candidate)
        stories = [
            item.group or item.id for item in store.items(self.ledger.questions.items(self.name), ["record", "split"])
        ]
        spare = (one.question for one in sorted(known, key=lambda one: one.urgency, reverse=True))
        return with_known(ranked(selected, selection.first, stories), spare, self.settings.known_share)

    def may_end_short(self, question: Question) -> bool:
        """An adjudicator takes it from there."""
        return bool(question.heard)

    def unfinished(self, asked: Iterable[Question]) -> list[Question]:
        """Not those that have gone to adjudication, nor those that the curator has since settled."""
        adjudicated = self.ledger.questions.asked(ADJUDICATION)
        pending = super().unfinished(one for one in asked if (one.subject, one.revision) not in adjudicated)
        overridden = set(self.corpus.store.select("label_basis = 'override'") if pending else ())
        return [one for one in pending if one.item not in overridden or one.known]

    def task(self, question: Question, item: Item) -> Task:
        # Not the fact-checks that can give the item its label, or agreement would measure copying.
        telling = {item.url, *(found["url"] for found in item.evidence if found["firm"])} - {None}
        evidence = [
            found
            for found in self.readable_evidence(item)
            if not found["firm"] and found["url"] not in telling and found["id"] != item.reviewed_in
        ][:_EVIDENCE_SHOWN]
        # A search by a picture's own address would lead to the site that it is on.
        links = [*evidence_links(evidence), *(_PICTURE_SEARCH if item.images else ())]
        fields = self.fields(item, evidence, asks_fit=bool(item.images)) | {"links": links}
        return Task(fields, [found["id"] for found in evidence])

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

        return dawid_skene(VoteTable.of_questions(self.ledger.questions.current(self.name)), _PRIOR_VOTES).labels


def is_adaptive(settings: AnnotationSettings, seed: int, subject: str) -> bool:
    """The draw depends on nothing but the seed and the id, so those left at full overlap are a random sample."""
    draw = int.from_bytes(digest(seed, subject, "full overlap")[:4]) / 2**32
    return settings.adaptive_overlap and settings.overlap > 2 and draw >= settings.full_overlap_share


def outcome(label: str, votes: Sequence[Vote]) -> Findings:
    """The label, the spans of those who gave it, and what most of those who said so made of the picture."""
    fits = Counter(vote.answer["fits"] for vote in votes)
    return {
        "annotated": label,
        # With no majority, what an imported set says stands.
        **({} if fits[True] == fits[False] else {"aligned": fits[True] > fits[False]}),
        "rationales": [
            Span(start=start, end=end, kind=kind, annotator=vote.author)
            for vote in votes
            if vote.answer["label"] == label != "cannot_tell"
            for start, end, kind in vote.answer["spans"]
        ],
    }


def evidence_links(evidence: Sequence[Evidence]) -> Iterator[Link]:
    for place, found in enumerate(evidence, 1):
        search = "https://duckduckgo.com/?" + urlencode({"q": found["claim"][:_LONGEST_QUERY]})
        yield Link(f"Open fact-check {place}", found["url"], otherwise=Link(f"Search for claim {place}", search))


def without_evidence(data: Mapping[str, Any]) -> dict[str, Any]:
    """A task's data once a fact-check that it quotes has been purged."""
    return {**data, "evidence": "The list was removed, since one of the claims was erased.", "links": ""}


def _picture_notes(item: Item) -> Iterator[str]:
    for place, picture in enumerate(item.images, 1):
        found = item.picture_findings.get(picture["sha256"])
        notes = [picture["caption"] and f"Caption: {picture['caption']}", *(found["notes"] if found else ())]
        notes.append(found and found["text"] and f"Text in it: {found['text']}")
        if any(notes):
            yield f"Picture {place}. " + " ".join(filter(None, notes))
