"""What keeps a GPU fed, checked on the CPU."""

import threading

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import parakh
from parakh import ParakhError
from parakh.corpus.torch_device import usable_device
from parakh.modeling.inputs.examples import Picture
from parakh.modeling.models.encoder import EncoderClassifier
from parakh.modeling.neural.encoders.loaders import TextLoader
from parakh.modeling.neural.encoders.pictures import _distorted
from parakh.modeling.neural.training.loop import Loop
from tests.support.releases import planted, variant, write_release


class Waits(TorchDispatchMode):
    """Lists the operations for which a CPU would have to wait for its GPU."""

    def __init__(self, found):
        super().__init__()
        self.found = found

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        name = operation.overloadpacket.__name__
        by_mask = name in ("index", "index_put", "index_put_") and any(
            index is not None and index.dtype == torch.bool for index in arguments[1]
        )
        if by_mask or name in ("_local_scalar_dense", "nonzero", "masked_select"):
            self.found.append(name)
        return operation(*arguments, **keywords or {})


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("hemt", {"train_layers": "all", "train_picture_encoder": True}),
        ("social", {"train_layers": 0, "wording": "untagged", "cache_gb": 0, "search_rows": 50}),
    ],
)
def test_a_step_neither_tokenises_nor_decodes_nor_reads_back(tiny, tmp_path, monkeypatch, model, settings):
    rows = planted("text", pictures=True, count=60)
    reworded = [variant(row, "rewording", text=f"{row['text']} नदी") for row in rows]
    swapped = [variant(row, "swap", aligned=False, images=rows[1]["images"]) for row in rows]
    release = write_release(tmp_path / "data", rows, augmented=reworded, misaligned=swapped)
    done, in_steps, step = [], [], Loop._step

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments):
            if threading.current_thread() is threading.main_thread():
                done.append(name)
            return original(*arguments)

        monkeypatch.setattr(owner, name, watched)

    def watched_step(loop, batch):
        done.clear()
        with Waits(done):
            step(loop, batch)
        in_steps.append(list(done))

    watch(TextLoader, "_tokenised")
    watch(Picture, "open")
    monkeypatch.setattr(Loop, "_step", watched_step)
    monkeypatch.setattr("parakh.modeling.models.social_classifiers._GRID", {"svc__C": [1], "svc__gamma": [1]})
    parakh.train(model, release, tmp_path / "run", **tiny | settings | {"epochs": 1, "width": 32, "batch_size": 12})
    assert in_steps == [[], [], []]


def test_a_gpu_that_cannot_compute_gives_a_note_and_the_cpu(monkeypatch, caplog):
    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nAdvice on debugging")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernels)
    assert usable_device.__wrapped__().type == "cpu"
    [note] = caplog.messages
    assert "runs on the CPU" in note and note.endswith("on the device")


def test_a_gpu_that_is_too_small_is_an_error_with_a_remedy(release, tiny, tmp_path, monkeypatch):
    def too_small(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(EncoderClassifier, "forward", too_small)
    with pytest.raises(ParakhError, match="Lower `batch_size`"):
        parakh.train("encoder", release, tmp_path, **tiny)


def test_about_half_of_the_training_pictures_are_mirrored_and_none_is_turned_far():
    torch.manual_seed(0)
    pixels = torch.zeros(200, 1, 32, 32)
    pixels[..., :16] = 1
    left = _distorted(pixels)[:, 0, 8:24, 4:12].mean((1, 2))
    assert ((left > 0.95) | (left < 0.05)).all()
    assert 70 < (left > 0.5).sum() < 130
