from operator import attrgetter

import pytest

from tests.support.files import write


@pytest.fixture
def save(tmp_path):
    return lambda name, content: write(tmp_path / "files" / name, content)


@pytest.fixture
def stored(workspace):
    """Gives a field of every stored item, or a tuple of several."""

    def read(*names):
        with workspace._reading() as corpus:
            return list(map(attrgetter(*names), corpus.store.items()))

    return read
