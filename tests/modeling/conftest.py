import sys
from contextlib import contextmanager

import pytest

import parakh
from parakh.cli import main
from tests.support.encoders import tiny_settings
from tests.support.releases import planted, write_release


@contextmanager
def own_cache_and_one_thread(tmp_path_factory):
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PARAKH_CACHE", str(tmp_path_factory.getbasetemp() / "features"))
        patch.setenv("OMP_NUM_THREADS", "1")
        yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module", autouse=True)
def isolated(tmp_path_factory):
    """For one file at a time, since the other tests share the user's cache, with Label Studio in it."""
    with own_cache_and_one_thread(tmp_path_factory):
        yield


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    """No time passes, so that a busy machine changes nothing that `auto` or the training loop decides."""
    from parakh.modeling.ensembles import auto
    from parakh.modeling.models import embeddings
    from parakh.modeling.neural.training import loop

    for module in (auto, embeddings, loop):
        monkeypatch.setattr(module, "monotonic", lambda: 0)


@pytest.fixture(scope="package")
def tiny(tmp_path_factory):
    return tiny_settings(tmp_path_factory.mktemp("encoders"))


@pytest.fixture(scope="package")
def tiny_hemt(tiny):
    return tiny | {"width": 32, "blend": False}


@pytest.fixture(scope="package")
def release(tmp_path_factory):
    """The label is in one word. Pictures, accounts and sources are noise."""
    return write_release(tmp_path_factory.mktemp("release"), planted("text", pictures=True, languages=("hi", "te")))


@pytest.fixture(scope="package")
def hemt(release, tiny_hemt, tmp_path_factory):
    with own_cache_and_one_thread(tmp_path_factory):
        return parakh.train("hemt", release, tmp_path_factory.mktemp("hemt"), **tiny_hemt | {"blend": True})


@pytest.fixture(scope="package")
def linear(release, tmp_path_factory):
    return parakh.train("linear", release, tmp_path_factory.mktemp("linear"))


@pytest.fixture
def command(tmp_path, capsys, monkeypatch):
    """The command line, in this process, since torch takes seconds to import."""

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["parakh", "-C", str(tmp_path), *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        said = capsys.readouterr()
        assert bool(stopped.value.code) == fails, said.err
        return said

    return run
