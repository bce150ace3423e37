"""`parakh show`: one item, told from its label's reasons down to its history."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from parakh.cli.output import heading, say, table
from parakh.corpus.nested import Evidence
from parakh.workbench.wording import closeness, details_of, headline, picture_fit, shortened

if TYPE_CHECKING:
    from parakh.workbench.history import History


def render_history(history: History) -> None:
    row = history.item
    heading(f"{row['id']}: {headline(row)}", first=True)
    _paragraph(f"Why it is {row['label']}" if row["label"] else "Why it has no label", history.why_labelled)
    _paragraph("Why it is dropped", [history.why_dropped])
    _paragraph("Text", [row["title"], *row["text"].split("\n")])
    _paragraph("In English", (row["text_en"] or "").split("\n") if row["language"] != "en" else ())
    _paragraph("Pictures", _pictures(history))
    _paragraph("Fact-checks that match it", (line for found in row["evidence"] for line in _evidence(found)))
    _paragraph(f"Its story, of {history.story_size:,} items", _story(history))
    _paragraph("Variants", (f"{one['augmentation']}: {shortened(one['text'])}" for one in history.variants))
    if history.votes:
        heading("Votes")
        votes = ((v["made_at"][:10], v["queue"], v["author"], v["summary"], v["status"]) for v in history.votes)
        table(("Voted", "Queue", "By", "Answer", ""), votes, indent=2)
    heading("Details")
    table((), details_of(row), indent=2)
    heading("History (UTC)")
    table((), ((event.at[:16].replace("T", " "), event.event, event.summary) for event in history.events), indent=2)


def _paragraph(title: str, lines: Iterable[str | None]) -> None:
    if written := list(filter(None, lines)):
        heading(title)
        for line in written:
            say(f"  {line}")


def _pictures(history: History) -> Iterator[str]:
    for picture in history.item["images"]:
        findings = picture["findings"] or {}
        yield f"{picture['width']} × {picture['height']}, {picture['url'] or picture['sha256']}"
        said = (
            picture["caption"] and f"Caption: {picture['caption']}",
            findings.get("text") and f"It reads: {findings['text']}",
        )
        yield from (f"  {line}" for line in (*said, *findings.get("notes", ())) if line)
    yield picture_fit(history.item)
    if history.picture_candidates:
        yield "Its fact-check has these, which may be what circulated. `parakh override ID --picture N` chooses one."
    for place, candidate in enumerate(history.picture_candidates, 1):
        yield f"  {place}. {candidate['url']}" + " (chosen)" * candidate["chosen"]


def _evidence(found: Evidence) -> Iterator[str]:
    yield f"{found['id']}  {found['verdict'] or 'no verdict'}, by {found['source']}: {closeness(found)}"
    yield from (f"  {line}" for line in (found["claim"], found["url"]) if line)


def _story(history: History) -> Iterator[str]:
    for row in history.story:
        yield f"{row['id']}  {headline(row)}" + (f" ({row['relation']})" if row["relation"] else "")
        yield f"  {shortened(row['statement'] or row['text'])}"
    if history.story_size > len(history.story) + 1:
        yield f"`parakh find --story {history.item['id']}` lists them all."
