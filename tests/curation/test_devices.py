"""The paths that a GPU takes, as far as they can be followed without one."""

import ctypes
import platform
import sys

import ctranslate2

from parakh.corpus.models import presets
from parakh.curation.neural import device
from parakh.curation.neural.embedder import load_embedder

SMALL = presets()["small"].embedder
TEXTS = ["पुल गिर गया", "The council will open three new schools in the east of the city next June", "Rain", "Rain"]


def test_a_gpu_that_fails_at_its_first_sum_gives_a_note_and_the_cpu(monkeypatch, caplog, tmp_path):
    def trial(model):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(device, "_open_cublas", lambda: None)
    assert device.on_best_device(lambda _, **where: where["device"], tmp_path, trial, 1) == "cpu"
    assert "runs on the CPU: Library libcublas.so.12 is not found" in caplog.text
    assert device.on_best_device(lambda _, **where: where["device"], tmp_path, len, 1) == "cuda"


if (sys.platform, platform.machine()) == ("linux", "x86_64"):  # elsewhere there is no cuBLAS to install

    def test_the_installed_cublas_is_found_by_the_name_that_ctranslate2_asks_for():
        device._open_cublas()
        assert ctypes.CDLL("libcublas.so.12").cublasCreate_v2


def test_padded_batches_give_the_same_vectors(monkeypatch):
    embed = load_embedder(SMALL, None)
    monkeypatch.setattr(embed, "on_gpu", False)
    alone = embed(TEXTS)
    monkeypatch.setattr(embed, "on_gpu", True)
    assert (alone * embed(TEXTS)).sum(axis=1).min() > 0.999
    assert not len(embed([]))
