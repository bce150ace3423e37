"""Translations that the gate sent to review."""

from collections.abc import Iterator, Mapping, Sequence

from parakh.annotation.ledger import Answer, Question
from parakh.annotation.queues.form import Form, UnreadableError
from parakh.annotation.queues.queue import Queue, Selection, Task
from parakh.corpus.item import Findings, Item
from parakh.corpus.steps import digest
from parakh.corpus.text import normalise

_DECISIONS = {"Accept": "accepted", "Correct": "corrected", "Reject": "rejected"}


class Translations(Queue):
    name = "translations"
    page = "translations.xml.jinja"

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {item.id: digest(item.text, item.text_en)} if item.text_en else {}

    def wanted(self, selection: Selection) -> Iterator[Question]:
        translated = "EXISTS (SELECT 1 FROM findings WHERE item = number AND layer = 'translate')"
        for item, question in self.unasked(self.corpus.store.select(f"reason IS NULL AND {translated}")):
            if item.translation_status == "review" and selection.admits(item.language):
                yield question

    def task(self, question: Question, item: Item, addresses: Mapping[str, str]) -> Task:
        reasons = (item.translation or {}).get("reasons", ())
        doubts = "Sent for review because of: " + ", ".join(reasons).replace("_", " ")
        return Task({"text": item.text, "english": item.text_en, "doubts": doubts})

    def read(self, form: Form) -> Answer:
        decision, english = form.choice("decision", _DECISIONS), normalise(form.text("correction"))
        if decision != "rejected" and english and english != normalise(form.data["english"]):
            return {"decision": "corrected", "english": english}
        if decision == "corrected":
            raise UnreadableError("no_correction")
        return {"decision": decision}

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        (question,) = questions
        if not question.is_answered:
            return {}
        answer = question.votes[0].answer
        found: Findings = {"translation_review": answer["decision"], "translation_status": "accepted"}
        if answer["decision"] == "rejected":
            return found | {"translation_status": "pending", "text_en": None, "back_translation": None}
        if answer["decision"] == "corrected":
            unscored = {**(item.translation or {}), "scores": {}, "reasons": []}
            return found | {"text_en": answer["english"], "back_translation": None, "translation": unscored}
        return found
