"""The annotation guidelines, which both the labelling page and the dataset card show."""

from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus

_BUILT_IN = Path(__file__).parent / "guidelines.txt"


def guidelines(corpus: Corpus) -> list[str]:
    """A paragraph for each line of the file."""
    own = corpus.settings.annotation.guidelines
    path = corpus.root / own if own else _BUILT_IN
    try:
        return [line.strip() for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except (OSError, UnicodeError) as error:
        raise ParakhError(f"`annotation.guidelines` must name a UTF-8 text file: {error}") from None
