import pytest

from tests.annotation.desk import Desk


@pytest.fixture
def desk(workspace, label_studio, monkeypatch):
    """On the shared server, which to this workspace is somebody else's."""
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", label_studio.token)
    return Desk(workspace, label_studio)
