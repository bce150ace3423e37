"""Translations that the gate sent to review."""

from collections.abc import Mapping, Sequence
from typing import Any

from parakh.annotation.blinding import MASK, restored
from parakh.annotation.queues.form import Form, UnreadableError
from parakh.annotation.queues.queue import Queue
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Answer
from parakh.annotation.tasks import Fixed, Quoted, Task
from parakh.corpus.item import Findings, Item
from parakh.corpus.steps import digest
from parakh.corpus.text import normalise

# The page no longer offers "Correct", but answers that were given with it may still be on a server.
_DECISIONS = {"Accept": "accepted", "Reject": "rejected", "Correct": "corrected"}
_MODEL_VERSION = "translation"


class Translations(Queue):
    name = "translations"
    page = "translations.xml.jinja"

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {item.id: digest(item.text, item.text_en)} if item.text_en else {}

    def needs_people(self, item: Item, subject: str) -> bool:
        return item.translation_status == "review"

    def project_settings(self) -> dict[str, Any]:
        return super().project_settings() | {"model_version": _MODEL_VERSION, "show_collab_predictions": True}

    def task(self, question: Question, item: Item) -> Task:
        reasons = (item.translation or {}).get("reasons", ())
        doubts = "Sent for review because of: " + ", ".join(reasons).replace("_", " ")
        return Task({"text": Quoted(item.text), "english": Quoted(item.text_en or ""), "doubts": Fixed(doubts)})

    def prefilled(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """Label Studio's drafts keep an edit to a prediction, but not one to a text box's first value."""
        box = {"from_name": "correction", "to_name": "text", "type": "textarea", "value": {"text": [data["english"]]}}
        return {"predictions": [{"model_version": _MODEL_VERSION, "result": [box]}]}

    def read(self, form: Form) -> Answer:
        decision, english, shown = form.choice("decision", _DECISIONS), form.text("correction"), form.data["english"]
        if decision != "rejected" and normalise(english) not in ("", normalise(shown)):
            return {"decision": "corrected", "english": english, "masks": [one.span() for one in MASK.finditer(shown)]}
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
            english = normalise(restored(answer["english"], item.text_en or "", answer.get("masks", ())))
            unscored = {**(item.translation or {}), "scores": {}, "reasons": []}
            return found | {"text_en": english, "back_translation": None, "translation": unscored}
        return found
