"""The `split` step: groups from the links, and one split for each group."""

from collections.abc import Iterator, Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Split
from parakh.corpus.runner import Runner
from parakh.corpus.settings.steps import SplitSettings
from parakh.corpus.steps import Step, StepReport, digest
from parakh.curation.splitting.members import Group, enter, forget_all, groups_of, settled
from parakh.curation.splitting.rules import Shares, by_source, by_time

_RULE = "rule of splitting"


class Splitting(Step):
    name = "split"
    needs = ("clean", "language", "dedup", "stories", "links", "label")
    outputs = ("group", "split")
    essential = True
    reads_languages = False

    def depends_on(self) -> object:
        return self.settings.split.rule

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus, report = runner.corpus, StepReport(self.name)
        # The shares depend on the order of assignment, so a run that was killed must leave no part of its own.
        with corpus.db.transaction():
            if forgotten := self._forget_other_rule(corpus):
                report.notes.append(f"[split] has changed, so {forgotten:,} items were given their splits afresh.")
            groups = sorted(groups_of(corpus, changed), key=self._order)
            rule = {"time": by_time, "source": by_source}.get(self.settings.split.by)
            ruled = rule(corpus, groups) if rule else {}
            counts = corpus.store.counts("language", "label", "split", where="reason IS NULL")
            shares = Shares(self.settings.split, counts)
            for batch in runner.batches(self.name, groups, 5000):
                findings: dict[int, Findings] = {}
                for group in batch:
                    bound = [m._replace(assigned=ruled.get(m.number, m.assigned)) for m in group] if ruled else group
                    split = shares.place(group, settled(bound))
                    findings.update(_findings(bound, split))
                    # Dropped copies are entered too: one may come back if its original goes.
                    new = (member for member in group if not member.assigned)
                    enter(corpus, ((m, m.official or ruled.get(m.number, split)) for m in new) if split else ())
                corpus.store.save(self.name, dict(sorted(findings.items())))
        report.processed = sum(map(len, groups))
        return report

    def _forget_other_rule(self, corpus: Corpus) -> int:
        store, rule = corpus.store, digest(self.settings.split.rule)
        is_same = store.watermark(_RULE, rule) if store.has_run(_RULE) else rule == digest(SplitSettings().rule)
        store.set_watermark(_RULE, rule, 1)
        if is_same:
            return 0
        store.save(self.name, {number: {} for number in store.with_layer(self.name)})
        return forget_all(corpus)

    def _order(self, group: Group) -> tuple[bool, int, bytes]:
        """Groups with no choice first, then large ones, so that small ones can even out the shares."""
        return not settled(group), -len(group), digest(self.settings.seed, group[0].id)


def _findings(group: Group, split: Split | None) -> Iterator[tuple[int, Findings]]:
    official = {member.official for member in group if member.official}
    for member in group:
        findings: Findings = {"group": group[0].id}
        if member.is_example:
            if member.official:
                findings["split"] = member.official
            elif official | {member.assigned or split} == {split}:
                findings["split"] = split
            else:
                findings["drop"] = "withheld"
        yield member.number, findings
