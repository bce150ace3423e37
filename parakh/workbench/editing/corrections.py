"""A correction from what a person typed, on the command line, on a page or in a spreadsheet."""

from collections.abc import Mapping

from pydantic import ValidationError

from parakh.corpus.errors import ParakhError
from parakh.corpus.languages import known_languages
from parakh.curation.override import Correction

_WANTED = {
    "reason": "a few words on why",
    "label": "fake, real or none",
    "language": "a language's code, such as hi",
    "statement": "some words",
    "topic": "a name of up to 80 characters, or none",
    "story": "an item's id, or own",
    "picture": "a candidate's number or address, or none",
}


def correction_of(typed: Mapping[str, object], origin: str) -> Correction:
    """A language may be given by its English name."""
    values = dict(typed)
    if isinstance(language := values.get("language"), str):
        codes = {known.name.lower(): code for code, known in known_languages().items()}
        values["language"] = codes.get(language.lower(), language.lower())
    try:
        return Correction.model_validate(values)
    except ValidationError as error:
        faults = (
            f"`{name}` takes {_WANTED[name]}, and not '{fault['input']}'"
            if (name := ".".join(map(str, fault["loc"]))) in _WANTED
            else f"{name} {fault['msg'].removeprefix('Value error, ')}".strip()
            for fault in error.errors()
        )
        raise ParakhError(f"{origin}: {'; '.join(faults)}.") from None
