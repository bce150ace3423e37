import pytest

from parakh import Workspace
from tests.support.newsroom import stocked


@pytest.fixture(scope="session")
def newsroom(tmp_path_factory):
    """A curated workspace that no test changes."""
    return stocked(tmp_path_factory.mktemp("newsroom") / "news")


@pytest.fixture
def own(newsroom, tmp_path):
    """A copy of it to change."""
    return Workspace(newsroom.backup(tmp_path / "own"))
