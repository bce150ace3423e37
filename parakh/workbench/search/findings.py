"""The last audit, kept so that each of its findings leads to its rows."""

from dataclasses import dataclass

import orjson

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import Audit, ConfigAudit, Finding
from parakh.corpus.runner import Progress, Runner
from parakh.datasets_card.release import audit
from parakh.workbench.search.index import opened_index, save_in_index

_SAVED = "audit"
_OF_A_SAMPLE, _SURELY_READ = ("words", "style", "ngrams"), 5_000


@dataclass
class LastAudit:
    audit: Audit
    is_current: bool
    """Whether no item has changed since."""


def keep_audit(runner: Runner, found: Audit, revision: int) -> None:
    ids = {f"{_SAVED} {name}": " ".join(finding.all_ids).encode() for name, (_, finding) in _named(found).items()}
    save_in_index(runner.corpus, {_SAVED: orjson.dumps([revision, found.model_dump()]), **ids}, runner.progress)


def last_audit(corpus: Corpus, progress: Progress) -> LastAudit | None:
    with opened_index(corpus, progress) as index:
        if not (saved := index.saved(_SAVED)):
            return None
    revision, found = orjson.loads(saved)
    return LastAudit(Audit.model_validate(found), revision == corpus.store.revision())


def audit_as_it_stands(runner: Runner) -> Audit:
    """Of the labels and splits that the last `curate` gave. It changes no item, and so needs no lock."""
    revision = runner.corpus.store.revision()
    keep_audit(runner, found := audit(runner), revision)
    return found


def finding_named(found: Audit, name: str) -> tuple[ConfigAudit, Finding]:
    """`name` is a check, such as `words`, or a config and a check, as in `fair:style`."""
    if _short(name) not in (named := _named(found)):
        raise ParakhError(f"The last audit has no finding '{name}'. It has {', '.join(named) or 'none'}.")
    return named[_short(name)]


def rows_of_finding(runner: Runner, name: str) -> tuple[list[str], list[str]]:
    """Their ids, and what the curator should know of them. If there has been no audit, this makes one."""
    corpus = runner.corpus
    if not ((last := last_audit(corpus, runner.progress)) or corpus.store.has_run("fair")):
        raise ParakhError("There is no audit yet. Run `parakh audit` first.")
    of, finding = finding_named(last.audit if last else audit_as_it_stands(runner), name)
    notes = ["Items have changed since the last audit. `parakh audit` looks again."] * bool(
        last and not last.is_current
    )
    if finding.check in _OF_A_SAMPLE and of.rows > _SURELY_READ:
        notes.append("In a large corpus the audit reads a sample of the texts, so other rows may show this too.")
    with opened_index(corpus, runner.progress) as index:
        return (index.saved(f"{_SAVED} {_short(name)}") or b"").decode().split(), notes


def _short(name: str) -> str:
    return name.strip().lower().removeprefix("all:")


def _named(found: Audit) -> dict[str, tuple[ConfigAudit, Finding]]:
    audits = ((config, of) for config in ("all", "balanced", "fair") if (of := found.of(config)))
    return {_short(f"{config}:{one.check}"): (of, one) for config, of in audits for one in of.findings}
