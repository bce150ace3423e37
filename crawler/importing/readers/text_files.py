"""A folder with one text in each file, as the rows of a table. The names of folders give labels and splits."""

from collections.abc import Mapping
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.corpus.text import fold, words
from parakh.crawler.importing import cells
from parakh.crawler.importing.columns import TableRow, TableRows
from parakh.crawler.importing.files import Fault, File
from parakh.crawler.importing.inputs import InputFile
from parakh.crawler.importing.labels import meaning_of_words, written
from parakh.crawler.importing.options import Meaning

_CONTENTS = frozenset({"news", "article", "articles", "post", "posts", "tweets", "texts", "txt", "stories", "data"})


def read_text_files(given: InputFile) -> TableRows:
    """A file's place among the others counts as its line."""
    labels = {} if given.options.label_all else folder_labels(given.folder, list(given.members), given.options.labels)
    columns = {folder: _folder_columns(given, folder, labels) for folder in {m.path.parent for m in given.members}}
    for place, member in enumerate(given.members, 1):
        try:
            text = member.whole_text()
        except ParakhError as error:
            yield Fault(place, str(error))
            continue
        if text.strip():
            yield place, {"id": member.path.name.rpartition(".txt")[0], "text": text, **columns[member.path.parent]}
        else:
            yield Fault(place, f"{member.path} is empty")


def folder_labels(root: Path, files: list[File], stated: Mapping[str, Meaning]) -> dict[Path, str]:
    """For each folder of files, the label that the nearest folder around them names, as it is written."""
    paths = {file.path.parent: _names(root, file.path.parent) for file in files}
    shared = set.intersection(*map(set, paths.values())) if paths else set()
    # Numbered folders may be batches or years, but 0 and 1 alone are classes.
    classes = {*map(written, stated), *(("0", "1") if {path.name for path in paths} == {"0", "1"} else ())}

    def label_in(name: str) -> str | None:
        if written(name) in classes:
            return written(name)
        parts = words(fold(name))
        # A name around all the files, such as "fake_news", is the dataset's own.
        if name in shared and (len(parts) > 1 or (parts[:1] and parts[0].endswith("news"))):
            return None
        label = " ".join(part for part in parts if not (part in _CONTENTS or cells.split(part)))
        return label if meaning_of_words(label) else None

    found = {folder: next(filter(None, map(label_in, names)), None) for folder, names in paths.items()}
    return {folder: label for folder, label in found.items() if label}


def _folder_columns(given: InputFile, folder: Path, labels: dict[Path, str]) -> TableRow:
    names = _names(given.folder, folder)
    # Inside the dataset a name such as "fake_train" gives the split, but around it "test_runs" does not.
    splits = map(cells.split, (*names[:-1], *filter(cells.is_only_split, names[-1:])))
    columns = {
        "label": labels.get(folder),
        "split": next(filter(None, splits), None),
        "folder": "/".join(names[-2::-1]),
    }
    return {name: cell for name, cell in columns.items() if cell}


def _names(root: Path, folder: Path) -> list[str]:
    """From the folder up to the one that the curator named."""
    return [name.removesuffix(".zip") for name in (*reversed(folder.relative_to(root).parts), root.absolute().name)]
