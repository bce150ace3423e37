"""The last audit, kept so that each of its findings leads to its rows."""

from dataclasses import dataclass

import orjson

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.releases import Audit, ConfigAudit, Finding
from parakh.corpus.runner import Progress, Runner
from parakh.datasets_card.release import audit
from parakh.workbench.search.index import opened_index, save_in_index

CONFIGS = ("all", "balanced", "fair")
_SAVED = "audit"


@dataclass
class LastAudit:
    audit: Audit
    is_current: bool
    """Whether no item has changed since."""


def keep_audit(runner: Runner, found: Audit, revision: int) -> None:
    save_in_index(runner.corpus, _SAVED, orjson.dumps([revision, found.model_dump()]), runner.progress)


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
    audits = {"" if config == "all" else f"{config}:": found.of(config) for config in CONFIGS}
    named = {f"{prefix}{one.check}": (of, one) for prefix, of in audits.items() if of for one in of.findings}
    if (wanted := name.lower().removeprefix("all:")) not in named:
        raise ParakhError(f"The last audit has no finding '{name}'. It has {', '.join(named) or 'none'}.")
    return named[wanted]
