"""What the demo says: one screen, from what came in to what to open next."""

import shlex
from pathlib import Path

from parakh.cli.output import counted, say, table
from parakh.corpus.releases import ConfigAudit
from parakh.demo import Demo


def render_demo(demo: Demo, folder: Path) -> None:
    total, audit, evaluation = demo.status.total, demo.release.audit, demo.evaluation
    assert audit.fair and evaluation.fair
    languages = [name for name, tally in demo.status.by_language.items() if tally.kept]
    say("Every outlet, place and person in this demo is fiction.")
    say()
    say(f"1. {total.items:,} items came in, in {len(languages)} languages, from a crawl and a tip line's archive.")
    say(f"   Dropped: {counted(total.dropped)}.")
    say(f"   Released {demo.release.rows:,} labelled rows, with each story in one split.")
    say()
    say("2. The audit found a shortcut. Most fakes are forwards and most real rows are")
    say(f"   headlines, so style alone gives the label {_style(audit):.0%} of the time. Parakh paired")
    say(f"   {audit.fair.rows:,} rows that style cannot tell apart, as the config `fair`.")
    say()
    say("3. A linear detector was trained on `all`, and scored with the shortcut and without it.")
    say()
    fair = evaluation.fair
    scores = (("all", evaluation.macro_f1, evaluation.rows), ("fair", fair.metrics["macro_f1"].value, fair.rows))
    table(("   Config", "macro-F1", "Test rows"), ((f"   {name}", f"{f1:.2f}", rows) for name, f1, rows in scores))
    say()
    say("4. Open next:")
    say(f"   parakh -C {shlex.quote(str(folder))} browse")
    say(f"   {folder / demo.report.name}")
    say(f"   {folder / 'releases' / demo.release.path.name / 'README.md'}")


def _style(audit: ConfigAudit) -> float:
    return next(shortcut.balanced_accuracy for shortcut in audit.shortcuts if shortcut.check == "style")
