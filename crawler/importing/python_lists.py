"""Lists as pandas saves them in a cell: ['Asha', 'Ravi'], ('Asha',), NumPy's ['Asha' 'Ravi'], or JSON."""

import json
import re
import warnings
from ast import literal_eval
from contextlib import suppress

_BRACKETS = {"[": "]", "(": ")", "{": "}"}
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ELEMENT = re.compile(
    rf"""\s*+(?: u?(?P<string>{_STRING})
        | (?:np\.str_|Timestamp)\( (?P<wrapped>{_STRING}) (?:,\ tz='[^']*')? \)
        | datetime\.date(?:time)?\( (?P<year>\d{{4}}),\ (?P<month>\d\d?),\ (?P<day>\d\d?) [\d,\ ]*+ \)
        | nan | NaT | None | null
    )(?:\s*+,|\s|$)\s*+""",
    re.VERBOSE,
)


def read_list(text: str) -> list[str] | None:
    """Its elements. None for other text, such as [1], [Video] or a remark in brackets."""
    if _BRACKETS.get(text[:1]) != text[-1:]:
        return None
    elements, at, end = [], 1, len(text) - 1
    while at < end:
        if not (found := _ELEMENT.match(text, at, end)):
            return None
        if found["year"]:
            elements.append(f"{found['year']}-{found['month']:0>2}-{found['day']:0>2}")
        elif quoted := found["string"] or found["wrapped"]:
            elements.append(_unquoted(quoted))
        at = found.end()
    is_remark = text[0] == "(" and len(elements) == 1 and not text.endswith(",)")
    return None if is_remark else elements


def _unquoted(string: str) -> str:
    if "\\" in string:
        for read in (json.loads, literal_eval):
            with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
                return str(read(string))
    return string[1:-1]
