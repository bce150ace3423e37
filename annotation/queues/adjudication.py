"""Items that the annotators' votes did not settle. The adjudicator sees those votes, the source and the verdicts."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from parakh.annotation.ledger import marked_words, summary
from parakh.annotation.queues.labels import ADJUDICATION, LabellingPage, Labels, evidence_links, outcome
from parakh.annotation.queues.queue import Selection
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Vote
from parakh.annotation.tasks import Link, Task
from parakh.corpus.item import Findings, Item
from parakh.corpus.nested import Evidence


class Adjudication(LabellingPage):
    name = ADJUDICATION
    role = "adjudicator"
    blind = False

    def needs_people(self, item: Item, subject: str) -> bool:
        return item.label_basis != "override"

    def new_questions(self, selection: Selection) -> Iterator[Question]:
        return iter(())

    def follow_ups(self, asked: Sequence[Question]) -> list[Question]:
        labels = Labels(self.corpus)
        finished = [
            one.item for one in self.ledger.questions.current(Labels.name) if one.item and labels.is_finished(one)
        ]
        settled = set(self.corpus.store.select("label_basis = 'annotators'") if finished else ())
        return [question for _, question in self.unasked([number for number in finished if number not in settled])]

    def task(self, question: Question, item: Item) -> Task:
        evidence = list(self.readable_evidence(item))
        # Sorted by what they say, since a fixed order would name the annotators.
        answers = (vote.answer for vote in self._blind_votes(question))
        votes = sorted(f"• {summary(answer, marked_words(answer, item.text))}" for answer in answers)
        lines = [
            *(votes or ["Every annotator skipped it."]),
            f"From {item.source}" + (f", which rated it: {item.rating}" if item.rating else ""),
        ]
        if item.picture_fit is not None:
            lines.append(f"A model scores the first picture's fit to the text as {item.picture_fit:.2f}, from 0 to 1.")
        # Whoever has seen that score is not asked about the picture, or `aligned` would echo the model.
        fields = self.fields(item, list(map(_with_verdict, evidence)), bool(item.images) and item.picture_fit is None)
        fields["votes"] = "\n".join(lines)
        fields["links"] = [Link("Open the source", item.url), *evidence_links(evidence), *_search_links(item)]
        return Task(fields, [found["id"] for found in evidence])

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        (question,) = questions
        if not question.is_answered:
            return {}
        ruling = question.votes[0]
        found = outcome(ruling.answer["label"], [*self._blind_votes(question), ruling]) | {"adjudicated": True}
        return found if ruling.answer["fits"] is None else found | {"aligned": ruling.answer["fits"]}

    def _blind_votes(self, question: Question) -> list[Vote]:
        asked = self.ledger.questions.about(Labels.name, [question.subject])
        return next(one.votes for one in asked if one.revision == question.revision)


def _with_verdict(found: Evidence) -> Evidence:
    verdict = (found["verdict"] or "no verdict").replace("_", " ")
    return found | {"claim": f"{found['claim']} ({found['source']}: {verdict})"}


def _search_links(item: Item) -> Iterator[Link]:
    for place, picture in enumerate(item.images, 1):
        found = item.picture_findings.get(picture["sha256"])
        for url in found["search_links"] if found else ():
            yield Link(f"Picture {place} on {urlsplit(url).netloc.removeprefix('www.')}", url)
