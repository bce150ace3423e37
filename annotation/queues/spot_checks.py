"""A sample of the variants. One that is rejected leaves the release."""

from collections.abc import Iterator, Mapping, Sequence

from parakh.annotation.ledger import Answer, Question
from parakh.annotation.queues import markup
from parakh.annotation.queues.form import Form
from parakh.annotation.queues.queue import Queue, Selection, Task
from parakh.corpus.item import Findings, Item, Picture, Variant
from parakh.corpus.rows import lent_pictures
from parakh.corpus.steps import digest

_DECISIONS = {"Keep": "kept", "Reject": "rejected"}


class SpotChecks(Queue):
    name = "spot-checks"
    page = "spot_checks.xml.jinja"

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {one["id"]: digest(item.text, one) for one in _variants(item)}

    def wanted(self, selection: Selection) -> Iterator[Question]:
        augmented = "EXISTS (SELECT 1 FROM findings WHERE item = number AND layer IN ('augment', 'misalign'))"
        for item, question in self.unasked(self.corpus.store.select(f"reason IS NULL AND {augmented}")):
            if _variant(question, item)["spot_check"] and selection.admits(item.language):
                yield question

    def pictures(self, question: Question, item: Item) -> Sequence[Picture]:
        return [*item.images, *self._shown(_variant(question, item), item)]

    def _shown(self, variant: Variant, item: Item) -> Sequence[Picture]:
        if "donor" not in variant:
            return variant.get("images", item.images)
        return [picture for _, picture in lent_pictures(self.corpus, variant)]

    def task(self, question: Question, item: Item, addresses: Mapping[str, str]) -> Task:
        variant = _variant(question, item)
        rule = "Keep the variant if it can be read, and still says what the original says."
        if "donor" in variant:
            rule = "The variant has another story's picture. Keep it if that picture does not fit the text."
        elif variant.get("synthetic"):
            rule = "The variant is a generated fake. Keep it if it reads well, and misstates the original."
        data = {
            "text": _with_title(variant.get("title", item.title), variant.get("text", item.text)),
            "original": _with_title(item.title, item.text),
            "pictures": markup.gallery(self._shown(variant, item), addresses),
            "original_pictures": markup.gallery(item.images, addresses),
            "rule": rule,
        }
        return Task(data)

    def read(self, form: Form) -> Answer:
        return {"decision": form.choice("decision", _DECISIONS)}

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        rejected = [one.subject for one in questions if any(v.answer["decision"] == "rejected" for v in one.votes)]
        return {"rejected_variants": rejected} if rejected else {}


def _variants(item: Item) -> list[Variant]:
    return [*item.variants, *item.misaligned]


def _variant(question: Question, item: Item) -> Variant:
    return next(variant for variant in _variants(item) if variant["id"] == question.subject)


def _with_title(title: str | None, text: str) -> str:
    return f"{title}\n{text}" if title else text
