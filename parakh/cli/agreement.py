"""Agreement on a terminal."""

from typing import TYPE_CHECKING

from parakh.cli.output import counted, say, table

if TYPE_CHECKING:
    from parakh.annotation.statistics.agreement import Agreement, Interval

_LISTED = 30


def render_agreement(found: Agreement) -> None:
    languages = found.by_language if len(found.by_language) > 1 else {}
    weeks = {f"week of {monday}": scores for monday, scores in found.by_week.items() if len(found.by_week) > 1}
    table(
        ("", "Items", "Raw", "Fleiss' κ (95%)", "Krippendorff's α (95%)", ""),
        (
            (
                *(name, scores.items, scores.raw_agreement),
                _estimate(scores.fleiss_kappa, scores.fleiss_interval),
                _estimate(scores.krippendorff_alpha, scores.krippendorff_interval),
                scores.undefined,
            )
            for name, scores in {"all": found, **languages, **weeks}.items()
        ),
    )
    if found.labels:
        say(f"Votes: {counted(found.labels)}.")
    if found.pairs:
        say()
        table(
            ("Pair", "Items", "Raw", "Cohen's κ (95%)", ""),
            (
                (", ".join(p.annotators), p.items, p.raw_agreement, _estimate(p.cohen_kappa, p.interval), p.undefined)
                for p in sorted(found.pairs, key=lambda pair: -pair.items)[:_LISTED]
            ),
        )
    if found.annotators:
        say()
        estimated = found.dawid_skene.accuracy if found.dawid_skene else {}
        busiest = sorted(found.annotators.items(), key=lambda entry: -entry[1].votes)[:_LISTED]
        table(
            ("Annotator", "Votes", "Seconds each", "A day", "Known", "Right", "Dawid-Skene" if estimated else ""),
            ((name, *vars(annotator).values(), estimated.get(name)) for name, annotator in busiest),
        )
    if max(len(found.pairs), len(found.annotators)) > _LISTED:
        say(f"Only the {_LISTED} busiest are listed. --json has them all.")
    for warning in found.warnings:
        say(f"Warning: {warning}")


def _estimate(value: float | None, interval: Interval) -> str:
    if value is None:
        return "undefined"
    return f"{value:.3f}" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else "")
