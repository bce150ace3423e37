"""A sample of the variants. One that is rejected leaves the release."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from parakh.annotation.queues.form import Form
from parakh.annotation.queues.queue import Queue
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Answer
from parakh.annotation.tasks import Fixed, Gallery, Quoted, Task
from parakh.corpus.item import Findings, Item
from parakh.corpus.nested import Picture, Variant
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.rows import lent_pictures
from parakh.corpus.steps import digest
from parakh.corpus.text import titled

_DECISIONS = {"Keep": "kept", "Reject": "rejected"}


class SpotChecks(Queue):
    name = "spot-checks"
    page = "spot_checks.xml.jinja"

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {id_: digest(item.text, variant) for id_, variant in variants(item).items()}

    def needs_people(self, item: Item, subject: str) -> bool:
        variant = variants(item).get(subject)
        if not variant or not variant["spot_check"]:
            return False
        if "donor" not in variant:
            return True
        return bool(
            self.corpus.store.select("id = ? AND reason IS NULL", variant["donor"]) and self._shown(variant, item)
        )

    def task(self, question: Question, item: Item) -> Task:
        variant = variants(item)[question.subject]
        rule = "Keep the variant if it can be read, and still says what the original says."
        if "donor" in variant:
            rule = "The variant has another story's picture. Keep it if that picture does not fit the text."
        elif variant.get("synthetic"):
            rule = "The variant is a generated fake. Keep it if it reads well, and misstates the original."
        # Variants are made from the scrubbed text, so a personal detail would look like a difference.
        title, text = self._scrub(item.title or ""), self._scrub(item.text)
        original = titled(title, text)
        return Task(
            {
                "text": Quoted(titled(variant.get("title", title), variant.get("text", text)), original),
                "original": Quoted(original),
                "pictures": Gallery(self._shown(variant, item)),
                "original_pictures": Gallery(item.images),
                "rule": Fixed(rule),
            }
        )

    def read(self, form: Form) -> Answer:
        return {"decision": form.choice("decision", _DECISIONS)}

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        rejected = [one.subject for one in questions if any(v.answer["decision"] == "rejected" for v in one.votes)]
        return {"rejected_variants": rejected} if rejected else {}

    @cached_property
    def _scrub(self) -> Scrubber:
        return Scrubber.of(self.corpus)

    def _shown(self, variant: Variant, item: Item) -> Sequence[Picture]:
        if "donor" not in variant:
            return variant.get("images", item.images)
        return [picture for _, picture in lent_pictures(self.corpus, variant)]


def variants(item: Item) -> dict[str, Variant]:
    return {variant["id"]: variant for variant in (*item.variants, *item.misaligned)}
