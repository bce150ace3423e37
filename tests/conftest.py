import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def eval_data():
    """The folder of third-party pages and datasets, which cannot be shipped with the project."""
    folder = os.environ.get("PARAKH_EVAL_DATA")
    if not folder:
        pytest.skip("set PARAKH_EVAL_DATA to the folder of third-party evaluation data")
    return Path(folder).resolve()


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("No test may be skipped in CI.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
