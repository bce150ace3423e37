import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.runner import Runner
from tests.support.browser import loopback_page
from tests.support.site import Site
from tests.support.studio import Server
from tests.support.workspaces import configure

os.environ["PARAKH_MODELS"] = "small"
# The tests already fill the cores, and idle BLAS threads spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
_NO_DATA = "set PARAKH_EVAL_DATA to the folder of third-party evaluation data"


@pytest.fixture(scope="session")
def eval_data():
    """The folder of third-party pages and datasets, which cannot be shipped with the project."""
    folder = os.environ.get("PARAKH_EVAL_DATA")
    if not folder:
        pytest.skip(_NO_DATA)
    return Path(folder).resolve()


class Bench:
    """A bare workspace on which steps are run directly."""

    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.configure()

    def configure(self, settings="", sources=""):
        (self.root / "parakh.toml").write_text(settings, encoding="utf-8")
        (self.root / "sources.toml").write_text(sources, encoding="utf-8")
        self.corpus = Corpus(self.root)

    def add(self, name, text="", source="test", **fields):
        """Add or replace the record that `name` stands for, and give its id."""
        id_ = item_id(source, name)
        self.corpus.store.add(source, {id_: {"kind": "post", "external_id": name, "text": text, **fields}})
        return id_

    def run(self, *steps):
        with Runner(self.corpus) as runner:
            return [step(self.corpus).run(runner) for step in steps]

    def items(self):
        return {item.external_id: item for item in self.corpus.store.items()}


@pytest.fixture
def new_site():
    """Starts loopback servers, each on a port of its own."""
    with ExitStack() as sites:
        yield lambda: sites.enter_context(Site())


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def workspace(tmp_path):
    made = Workspace.init(tmp_path / "news")
    configure(made)
    return made


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    """A real server, with accounts for the test team."""
    with Server(Workspace.init(tmp_path_factory.mktemp("label-studio"))) as server:
        yield server


@pytest.fixture
def browser():
    """A page in headless Chromium that can reach only this machine."""
    with loopback_page() as page:
        yield page


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "workspace")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = reporter.stats.get("skipped", []) if reporter else []
    if os.environ.get("CI") and any(_NO_DATA not in str(one.longrepr) for one in skipped):
        reporter.write_line("In CI, a test may be skipped only for want of the third-party data.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
