"""Items that the annotators' votes did not settle. The adjudicator sees those votes, and all the evidence."""

from collections.abc import Iterator, Mapping, Sequence

from parakh.annotation import ledger
from parakh.annotation.ledger import Question, Vote
from parakh.annotation.queues import markup
from parakh.annotation.queues.labels import LABELS, Labels, outcome
from parakh.annotation.queues.queue import Selection, Task
from parakh.corpus.item import Evidence, Findings, Item

_NAMES = {label: name for name, label in LABELS.items()}


class Adjudication(Labels):
    name = "adjudication"
    role = "adjudicator"

    def wanted(self, selection: Selection) -> Iterator[Question]:
        unsettled = ledger.questions(
            self.corpus.db,
            "queue = ? AND NOT outdated AND (SELECT reason IS NULL AND coalesce(label_basis, '')"
            " NOT IN ('annotators', 'override') FROM items WHERE number = item)",
            Labels.name,
        )
        finished = [one.item for one in unsettled if one.item and self._is_finished(one)]
        return (question for item, question in self.unasked(finished) if selection.admits(item.language))

    def evidence(self, item: Item) -> list[Evidence]:
        return item.evidence

    def describe(self, found: Evidence) -> str:
        return f"{found['claim']} ({found['source']}: {(found['verdict'] or 'no verdict').replace('_', ' ')})"

    def task(self, question: Question, item: Item, addresses: Mapping[str, str]) -> Task:
        task = super().task(question, item, addresses)
        # Sorted by what they say, since a fixed order would name the annotators.
        votes = sorted(_describe_vote(vote, item.text) for vote in self._blind_votes(question))
        origin = f"From {item.source}" + (f", which rated it: {item.rating}" if item.rating else "")
        task.data["votes"] = "\n".join([*(votes or ["Every annotator skipped it."]), origin])
        task.data["links"] = " · ".join(
            filter(None, (markup.links([("Open the source", item.url)]), task.data["links"]))
        )
        return task

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        (question,) = questions
        if not question.is_answered:
            return {}
        ruling = question.votes[0]
        found = outcome(ruling.answer["label"], [*self._blind_votes(question), ruling]) | {"adjudicated": True}
        return found if ruling.answer["fits"] is None else found | {"aligned": ruling.answer["fits"]}

    def _is_finished(self, question: Question) -> bool:
        """It has its votes, or nobody is left who could add one."""
        heard = {*question.skipped_by, *(vote.annotator for vote in question.votes)}
        nobody_left = heard.issuperset(Labels(self.corpus).readers(question.language))
        return not question.waiting_for and (question.is_answered or nobody_left)

    def _blind_votes(self, question: Question) -> list[Vote]:
        same = "(queue, subject, revision) = (?, ?, ?)"
        return ledger.questions(self.corpus.db, same, Labels.name, question.subject, question.revision)[0].votes


def _describe_vote(vote: Vote, text: str) -> str:
    answer = vote.answer
    parts = [
        _NAMES[answer["label"]],
        {True: "the picture fits", False: "the picture does not fit", None: ""}[answer["fits"]],
        *(f"{kind}: “{text[start:end]}”" for start, end, kind in answer["spans"]),
        answer["note"] and f"note: {answer['note']}",
    ]
    return "• " + "; ".join(filter(None, parts))
