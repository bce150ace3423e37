"""Lists of phrases in data files."""

import re
import unicodedata
from typing import Annotated

from pydantic import BeforeValidator


def _joined(patterns: list[str]) -> str:
    return unicodedata.normalize("NFC", f"(?i:{'|'.join(patterns)})")


AnyOf = Annotated[re.Pattern[str], BeforeValidator(_joined)]
"""A list of regular expressions, read as one that matches any of them in any letter case."""
