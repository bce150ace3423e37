"""Real crowds' votes, replayed at full and at adaptive overlap: python -m benchmarks.adaptive_overlap EVAL_DATA

Each replay draws `overlap` of an item's votes in a random order, and gives them out as a push would ask for them.
The data has no adjudicator, so accuracy is given twice: as if the majority ruled, and as if no ruling were wrong.
"""

import csv
import gzip
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from parakh.annotation.queues.labels import is_adaptive
from parakh.annotation.statistics.agreement import agreement
from parakh.annotation.statistics.table import VoteTable
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Vote
from parakh.corpus.settings.annotation import AnnotationSettings

REPLAYS = 20
# Statements that the experts put in between are left out.
EXPERTS = {
    **dict.fromkeys(("pants-fire", "false", "barely-true", "Negative"), "fake"),
    **dict.fromkeys(("mostly-true", "true", "Positive"), "real"),
}


class Crowd(NamedTuple):
    name: str
    votes: dict[str, list[str]]
    truth: dict[str, str]


class Outcome(NamedTuple):
    votes: float
    rulings: float
    by_majority: float
    by_adjudicator: float
    kappa: float


def rows(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def crowds(folder: Path) -> Iterator[Crowd]:
    for name in ("product", "duck"):
        votes = defaultdict(list)
        for row in rows(next(folder.glob(f"crowd-{name}/answer.csv*"))):
            votes[row["question"]].append(row["answer"])
        yield Crowd(name, votes, {row["question"]: row["truth"] for row in rows(folder / f"crowd-{name}/truth.csv")})
    votes, truth = defaultdict(list), {}
    for row in rows(folder / "truthfulness-sigir2020/S3.csv.gz"):
        if label := EXPERTS.get(row["politifact_label"] or row["abc_label"]):
            votes[row["name_unique"]].append(("fake", "cannot_tell", "real")[int(row["S3_truth_level"])])
            truth[row["name_unique"]] = label
    yield Crowd("truthfulness", votes, truth)


def replay(crowd: Crowd, settings: AnnotationSettings, seed: int) -> Outcome:
    draw, questions = Random(seed), []
    for item, given in crowd.votes.items():
        question = Question("labels", item, b"", None, "en", settings.overlap, is_adaptive(settings, seed, item))
        for place, label in enumerate(draw.sample(given, settings.overlap)):
            if not question.is_answered:
                question.votes.append(Vote(0, 0, 0, str(place), "", None, None, {"label": label}))
        questions.append(question)
    counts = {one.subject: Counter(vote.answer["label"] for vote in one.votes) for one in questions}
    ruled = {item for item, labels in counts.items() if len(labels) > 1 or "cannot_tell" in labels}
    right = {item for item, labels in counts.items() if labels.most_common(1)[0][0] == crowd.truth[item]}
    kappa = agreement(VoteTable.of_questions(one for one in questions if not one.adaptive), 0).fleiss_kappa
    votes = sum(len(one.votes) for one in questions)
    return Outcome(
        *(count / len(questions) for count in (votes, len(ruled), len(right), len(right | ruled))), kappa or 0
    )


def mean_outcome(crowd: Crowd, settings: AnnotationSettings) -> Outcome:
    return Outcome(*map(fmean, zip(*(replay(crowd, settings, seed) for seed in range(REPLAYS)), strict=True)))


def main(folder: Path) -> None:
    print("| Crowd | Overlap | Full share | Fewer votes | With rulings | By majority | By adjudicator | κ |")
    print("|---|--:|--:|--:|--:|---|---|---|")
    for crowd in crowds(folder / "labelled" / "annotators"):
        for overlap in (one for one in (3, 5) if one <= min(map(len, crowd.votes.values()))):
            full = mean_outcome(crowd, AnnotationSettings(overlap=overlap))
            for share in (0.1, 0.02) if len(crowd.votes) > 1000 else (0.1,):
                settings = AnnotationSettings(overlap=overlap, adaptive_overlap=True, full_overlap_share=share)
                less = mean_outcome(crowd, settings)
                print(
                    f"| {crowd.name} ({len(crowd.votes):,}) | {overlap} | {share} | {1 - less.votes / full.votes:.1%} "
                    f"| {1 - (less.votes + less.rulings) / (full.votes + full.rulings):.1%} "
                    f"| {full.by_majority:.1%} to {less.by_majority:.1%} "
                    f"| {full.by_adjudicator:.1%} to {less.by_adjudicator:.1%} | {full.kappa:.3f} to {less.kappa:.3f} |"
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
