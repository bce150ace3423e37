"""Writes docs/columns.md from the fields' own declarations.

python -m scripts.write_columns
"""

from pathlib import Path

from parakh.corpus.columns import FIELDS
from parakh.corpus.fields import Field

PAGE = Path(__file__).parents[1] / "docs" / "columns.md"
_INTRODUCTION = """# Columns

Every config of a release has the same columns, and `parakh export` uses the same names. Your own
[steps](extending.md) can add more.

"Needs" is the least that a source must [share](releases.md#rights) for a public release to hold the column.
"Made safe as" names the [privacy treatment](releases.md#privacy) of its strings.
"""


def page() -> str:
    sections = {None: "In releases and in `export`", "release": "Only in releases", "export": "Only in `export`"}
    lines = [_INTRODUCTION]
    for only, heading in sections.items():
        released = only != "export"
        lines += [f"## {heading}\n", "| Column | Meaning |" + " Needs | Made safe as |" * released]
        lines.append("|---|---|" + "---|---|" * released)
        for name, field in FIELDS.items():
            if field.only == only:
                treatments = ", ".join(sorted(_treatments(field) - {"fixed"}))
                lines.append(f"| `{name}` | {field.meaning} |" + f" `{field.share}` | {treatments} |" * released)
        lines.append("")
    return "\n".join(lines)


def _treatments(field: Field) -> set[str]:
    inner = [field.element] if field.element else field.members.values()
    return {treatment for one in inner for treatment in _treatments(one)} | (
        {field.privacy} if field.privacy else set()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
