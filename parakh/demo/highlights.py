"""An example of each thing that evidence and enrichment found in the demo."""

from collections import Counter
from collections.abc import Iterator, Sequence

from parakh.corpus.rows import Row


def highlights(rows: Sequence[Row]) -> Iterator[str]:
    """Nothing is said of a step that could not run."""
    articles = [row for row in rows if row["kind"] == "article" and row["status"] == "kept"]
    matches = [(row, found) for row in articles for found in row["evidence"][:1]]
    matches.sort(key=lambda match: -match[1]["score"])
    for firm, outcome in ((True, "makes a checked claim, and takes its label"), (False, "only resembles one")):
        for row, found in [match for match in matches if match[1]["firm"] == firm][:1]:
            yield f"Evidence: article {row['id']} {outcome}: “{found['claim']}” ({found['verdict'] or 'no verdict'})."
    if topics := Counter(row["topic"] for row in articles if row["topic"]):
        yield f"Topics of the articles: {', '.join(f'{topic} {count}' for topic, count in topics.most_common())}."
    findings = [(row, picture["findings"]) for row in articles for picture in row["images"] if picture["findings"]]
    for row, found in [(row, found) for row, found in findings if found["notes"]][:1]:
        yield f"Picture of article {row['id']}: {found['notes'][0]}"
