"""The Indian states and cities that a text names."""

from functools import cache

from parakh.corpus.languages import known_languages
from parakh.corpus.text import loose, loose_words
from parakh.curation.wording import prose

Name = tuple[str, ...]

_VOICED = str.maketrans({"్": "ు", "்": "", "്": ""})


def places_in(text: str) -> list[str]:
    """English names, in order of first mention. Where names overlap, the longer one counts."""
    words, names = loose_words(prose(text)), _names()
    found, resume = [], 0
    for start, word in enumerate(words):
        if start >= resume and word in names:
            for name, place in names[word]:
                if tuple(words[start : start + len(name)]) == name:
                    found.append(place)
                    resume = start + len(name)
                    break
    return list(dict.fromkeys(filter(None, found)))


@cache
def _names() -> dict[str, list[tuple[Name, str | None]]]:
    """Every form of every name, under its first word, longest first."""
    languages = known_languages().values()
    endings = [loose(ending) for language in languages for ending in language.vocabulary.case_endings]
    spellings: dict[str, str | None] = {}
    for language in languages:
        spellings |= dict.fromkeys(language.vocabulary.not_places)
        spellings |= {spelling: place for place, others in language.places.items() for spelling in (place, *others)}
    names: dict[str, list[tuple[Name, str | None]]] = {}
    for spelling, place in spellings.items():
        *opening, last = loose_words(spelling)
        # The southern languages voice the last consonant of a name before an ending.
        stems = {last, last[:-1] + last[-1].translate(_VOICED)}
        own_script = [ending for ending in endings if ord(ending[0]) >> 7 == ord(last[0]) >> 7]
        for form in (stem + ending for stem in stems for ending in ("", *own_script)):
            name = (*opening, form)
            names.setdefault(name[0], []).append((name, place))
    return {word: sorted(forms, key=lambda form: -len(form[0])) for word, forms in names.items()}
