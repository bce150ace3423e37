"""What a user wants scored, as rows: a table, a text file, a picture, or values from Python."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from PIL import Image

from parakh.corpus.errors import ParakhError
from parakh.corpus.settings.intake import CrawlSettings
from parakh.corpus.text import normalise, titled
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.files import File, suffix_of
from parakh.crawler.importing.layouts import PLAIN, layouts, require_fields
from parakh.crawler.importing.pictures import PictureFinder, references
from parakh.crawler.importing.records import SOCIAL_READERS
from parakh.crawler.importing.tables import read_table
from parakh.curation.clean import statement
from parakh.curation.language.identify import identify
from parakh.curation.picture_file import examine
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import Example, Picture
from parakh.modeling.runs.run import Run

Item = str | Mapping[str, Any]
"""A text, or a mapping with any of `FIELDS`."""

FIELDS = ("id", "text", "title", "picture", "language", "text_en", "source", "social")


def given_rows(items: Iterable[Item], run: Run) -> list[Instance]:
    rows = []
    for number, item in enumerate(items, 1):
        fields = dict(item) if isinstance(item, Mapping) else {"text": item}
        if unknown := fields.keys() - FIELDS:
            raise ParakhError(f"An item has no field '{min(unknown)}'. The fields are {', '.join(FIELDS)}.")
        try:
            rows.append(instance(fields, str(number), run))
        except ValueError as error:
            raise ParakhError(f"Item {number}: {error}.") from None
    return rows


def file_rows(path: Path, run: Run, columns: Mapping[str, str], warn: Callable[[str], None]) -> list[Instance]:
    """A cell that cannot be read is left out of its row, with a warning."""
    suffix = suffix_of(path)
    if suffix != ".pdf" and suffix in Image.registered_extensions():
        return given_rows([{"id": path.name, "picture": path}], run)
    if suffix == ".txt" and not columns:
        with File(path).text() as file:
            text = file.read()
        if any("\ud800" <= letter <= "\udfff" for letter in text):
            raise ParakhError(f"{path} is not UTF-8 text. Save it as UTF-8.")
        return given_rows([{"id": path.name, "text": text}], run)
    return list(_table_rows(path, run, columns, warn))


def _table_rows(path: Path, run: Run, chosen: Mapping[str, str], warn: Callable[[str], None]) -> Iterator[Instance]:
    require_fields(chosen)
    layout, finder = layouts()[PLAIN], PictureFinder([path.parent], CrawlSettings().max_picture_mb)
    found: set[str] = set()
    for line, cell_of in read_table(path, {*layout.names, *chosen.values()}):
        cell = {field: cell_of[name] for field, name in layout.match(cell_of, chosen).items()}
        found |= cell.keys()
        fields: dict[str, Any] = {"source": cells.value(cell_of.get("source")), "social": {}}
        fields |= {name: cells.value(cell.get(name)) for name in ("title", "text_en")}
        fields |= {"id": cells.code(cell.get("id")), "language": cells.language(cells.value(cell.get("language")))}
        for name in SOCIAL_READERS:
            if written := cells.value(cell.get(name, cell_of.get(f"social.{name}"))):
                try:
                    fields["social"][name] = _figure(name, written)
                except ValueError as error:
                    warn(f"Line {line}: {error}, and is left out.")
        try:
            fields["picture"] = _named_picture(finder, cell.get("images"))
        except ValueError as error:
            warn(f"Line {line} is read without its picture: {str(error).partition(';')[0]}.")
        try:
            yield instance(fields | {"text": cells.text(cell.get("text"))}, str(line), run)
        except ValueError as error:
            raise ParakhError(f"{path}, line {line}: {error}.") from None
    if absent := [name for field, name in chosen.items() if name and field not in found]:
        raise ParakhError(f"{path} has no column '{absent[0]}'.")
    if not found & {"text", "images"}:
        raise ParakhError(f"{path} has no rows with a column of text. Name the column with --column text=NAME.")


def _named_picture(finder: PictureFinder, cell: Any) -> Picture | None:
    if not (reference := next(references(cell), None)):
        return None
    finder.attach(arrival := Arrival({}, ()), reference)
    if not arrival.pictures:
        raise ValueError("pictures are read from files, and never fetched")
    return read_picture(arrival.pictures[0])


def instance(fields: Mapping[str, Any], number: str, run: Run) -> Instance:
    """`number` serves as the id of an item that has none."""
    title, text = cells.text(fields.get("title")), cells.text(fields.get("text"))
    text = (
        statement("article" if title else "post", title, text) if run.view.field == "statement" else titled(title, text)
    )
    # A terminal passes on bytes that are not UTF-8 as lone surrogates.
    text = text.encode(errors="replace").decode()
    picture = fields.get("picture")
    example = Example(
        text,
        fields.get("language") or _language(normalise(text), run.model.profile.languages),
        fields.get("text_en") or None,
        picture if isinstance(picture, Picture) or not picture else read_picture(picture),
        fields.get("source") or None,
        {name: _figure(name, cell) for name, cell in (fields.get("social") or {}).items() if cells.value(cell)},
    )
    return Instance(str(fields.get("id") or number), split="", group=number, label=None, example=example)


def _language(text: str, trained_on: Sequence[str]) -> str:
    """The detector's own languages get the benefit of any doubt, as a language that a row states does."""
    if (guess := identify(text).language) in trained_on:
        return guess
    return next((code for code in trained_on if identify(text, code).language == code), guess)


def _figure(name: str, cell: Any) -> object:
    if name not in SOCIAL_READERS:
        raise ValueError(f"`social` has no '{name}'; it has {', '.join(SOCIAL_READERS)}")
    try:
        return SOCIAL_READERS[name](cells.value(cell))
    except ValueError:
        raise ValueError(f"'{str(cell)[:40]}' cannot be read as {name}") from None


def read_picture(file: str | PathLike[str] | bytes) -> Picture:
    """Upright and flattened, as in a release."""

    def examined() -> tuple[bytes, str | None]:
        content = file if isinstance(file, bytes) else Path(file).expanduser().read_bytes()
        found = examine(content)
        return found["upright"] or content, found["phash"]

    try:
        content, phash = examined()
    except (ValueError, OSError, Image.DecompressionBombError) as error:
        name = "the picture" if isinstance(file, bytes) else file
        raise ValueError(f"{name} cannot be read ({getattr(error, 'strerror', None) or error})") from None
    # Read again when it is needed, so that a table's pictures are never all in memory.
    return Picture(Picture.of(content).digest, lambda: examined()[0], phash)
