import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from filelock import FileLock
from safetensors.torch import load_file

import parakh
from parakh import ParakhError
from parakh.corpus.models import sampled_digest
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.dataset import read_dataset
from parakh.modeling.models.hemt import Hemt
from parakh.modeling.neural.batches import scoring_batches, training_batches
from parakh.modeling.neural.encoders.text import TextEncoder
from parakh.modeling.neural.training import loop
from parakh.modeling.runs.registry import recipe
from tests.support.encoders import tiny_text_encoder
from tests.support.releases import SIGNS, planted, variant, write_release


def weights(run):
    return load_file(run / "model.safetensors")


def test_a_reloaded_and_moved_run_predicts_the_same(hemt, release, tmp_path):
    moved = parakh.load_detector(shutil.copytree(hemt.folder, tmp_path / "moved"))
    table = release / "all" / "test.parquet"
    found, expected = moved.predict_all(table), hemt.predict_all(table)
    assert [(one.id, one.label) for one in found] == [(one.id, one.label) for one in expected]
    # The original remembers features from other tests' batches, which round differently.
    assert [one.probability_fake for one in found] == pytest.approx(
        [one.probability_fake for one in expected], abs=1e-6
    )
    assert moved.evaluate(release).accuracy > 0.9


def test_a_run_holds_safetensors_and_text_and_nothing_else(hemt, release):
    names = {path.name for path in hemt.folder.glob("[!.]*")}
    assert names == {"README.md", "model.safetensors", "baseline.safetensors"} | {
        f"{name}.json" for name in ("run", "settings", "profile", "seen", "scope")
    }
    record = json.loads((hemt.folder / "run.json").read_text())
    assert record["fingerprint"] == read_dataset(release).fingerprint()
    assert record["curves"][-1]["train_loss"] < record["curves"][0]["train_loss"]
    card = (hemt.folder / "README.md").read_text()
    assert record["fingerprint"] in card
    assert str(hemt.folder.parent) not in card


def test_a_broken_run_goes_on_exactly_as_an_unbroken_one(release, tiny_hemt, tmp_path, monkeypatch):
    settings = tiny_hemt | {"epochs": 2, "cache_gb": 0}
    whole = parakh.train("hemt", release, tmp_path / "whole", **settings)

    def interrupt(task, done, total):
        if (task, done) == ("Training", 11):
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        parakh.train("hemt", release, tmp_path / "run", progress=interrupt, **settings)
    with pytest.raises(ParakhError, match="unfinished"):
        parakh.load_detector(tmp_path / "run")
    resumed = parakh.train("hemt", release, tmp_path / "run", notify=(notes := []).append, **settings)
    assert notes[0] == "Going on from step 11 of 16."
    assert notes[1].startswith("Expect about")
    torch.testing.assert_close(weights(resumed.folder), weights(whole.folder), atol=1e-4, rtol=0)


def test_a_killed_process_goes_on_from_its_last_epoch(release, tiny, tmp_path):
    script = f"""
import os, parakh.modeling.neural.training.loop

def progress(task, done, total):
    if (task, done) == ("Training", 11):
        os.kill(os.getpid(), {signal.SIGKILL:d})

parakh.modeling.neural.training.loop.SECONDS_BETWEEN_CHECKPOINTS = float("inf")
parakh.train("encoder", {str(release)!r}, {str(tmp_path)!r}, progress=progress, **{tiny})
"""
    process = subprocess.run([sys.executable, "-c", script], check=False)
    assert process.returncode == -signal.SIGKILL
    resumed = parakh.train("encoder", release, tmp_path, notify=(notes := []).append, **tiny)
    assert notes[0] == "Going on from step 8 of 24."
    assert len(resumed.record.curves) == 3


def test_two_processes_train_one_model(tiny_hemt, tmp_path):
    """A last batch of one row leaves a process idle, and some batches have no picture."""
    rows = planted("text", count=161, pictures=True)
    swapped = [variant(row, "swap", aligned=False) for row in rows[:20]]
    release = write_release(tmp_path / "data", rows, misaligned=swapped)
    settings = tiny_hemt | {"epochs": 7, "patience": 7}
    script = f"""
import parakh
print(parakh.train("hemt", {str(release)!r}, {str(tmp_path / "run")!r}, **{settings}).predict("सरकार नदी").probability)
"""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    group = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "GLOO_SOCKET_IFNAME": "lo"}
    environments = [os.environ | group | {"RANK": rank, "LOCAL_RANK": rank} for rank in "01"]
    processes = [
        subprocess.Popen([sys.executable, "-c", script], env=one, stdout=subprocess.PIPE) for one in environments
    ]
    try:
        said = [float(process.communicate()[0]) for process in processes]
    finally:
        for process in processes:
            process.kill()
    saved = parakh.load_detector(tmp_path / "run")
    assert saved.record.rows["train"] == 97
    assert said == pytest.approx([saved.predict("सरकार नदी").probability] * 2, abs=1e-5)
    assert saved.evaluate(release).accuracy > 0.85


def test_early_stopping_keeps_the_best_epoch(tiny, tmp_path):
    release = write_release(tmp_path / "noise", planted())
    detector = parakh.train("encoder", release, tmp_path / "run", **tiny | {"epochs": 30, "patience": 2})
    losses = [epoch.validation_loss for epoch in detector.record.curves]
    assert len(losses) == np.argmin(losses) + 3 < 30
    assert detector.record.validation["log_loss"].value == pytest.approx(min(losses), abs=1e-6)


def test_the_seed_decides_the_weights(release, tiny, tmp_path):
    settings = tiny | {"epochs": 1, "cache_gb": 0}
    first, again, other = (
        weights(parakh.train("encoder", release, tmp_path / name, seed=seed, **settings).folder)["classifier.1.weight"]
        for name, seed in (("first", 1), ("again", 1), ("other", 2))
    )
    assert torch.equal(first, again)
    assert not torch.allclose(first, other)


def test_class_weights_keep_a_rare_class_from_being_ignored(tiny, tmp_path):
    rows = [row | {"label": int(number % 7 > 0), "text": "सरकार"} for number, row in enumerate(planted())]
    release = write_release(tmp_path / "data", rows)
    weighted, plain = (
        parakh.train("encoder", release, tmp_path / str(on), class_weights=on, **tiny).record.curves[-1].train_loss
        for on in (True, False)
    )
    # With nothing to learn, the best loss is the entropy of the classes as they are weighted.
    assert weighted == pytest.approx(np.log(2), abs=0.12)
    assert plain == pytest.approx(0.42, abs=0.08)


def test_variants_teach_a_spelling_that_no_original_has(tiny_hemt, tmp_path):
    def respelt(row):
        text = row["text"].replace(SIGNS["hi"][0], SIGNS["te"][0]).replace(SIGNS["hi"][1], SIGNS["te"][1])
        return variant(row, "respelling", text=text)

    rows = planted("text")
    parts = {"augmented": ("train",), "adversarial": ("validation", "test")}
    configs = {name: [respelt(row) for row in rows if row["split"] in splits] for name, splits in parts.items()}
    release = write_release(tmp_path / "data", rows, **configs)
    settings = tiny_hemt | {"pictures": False, "graph": False, "epochs": 6, "patience": 6, "adversarial_every": 1}
    hardened = parakh.train("hemt", release, tmp_path / "hardened", **settings | {"adversarial_weight": 0.5})
    plain = parakh.train("hemt", release, tmp_path / "plain", **settings | {"adversarial_weight": 0})
    assert hardened.evaluate(release).attacks["respelling"].fall.value < 0.1
    assert plain.evaluate(release).attacks["respelling"].fall.value > 0.2


def test_with_no_variants_the_embeddings_are_moved_against_the_model(release, tiny, tmp_path, monkeypatch):
    from parakh.modeling.neural.network import Network

    losses, real_losses = [], Network.losses
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda states, *_, **__: states)

    def recorded(network, output, labels):
        found = real_losses(network, output, labels)
        losses.append((network.text.perturbation is not None, float(found.detach().mean())))
        return found

    monkeypatch.setattr(Network, "losses", recorded)
    parakh.train("encoder", release, tmp_path, **tiny | {"epochs": 1, "adversarial_weight": 0.1})
    pairs = [(losses[at - 1][1], loss) for at, (perturbed, loss) in enumerate(losses) if perturbed]
    assert len(pairs) >= 2
    assert all(attacked > clean for clean, attacked in pairs)


def test_the_paper_preset_has_the_papers_settings_and_trains(release, tiny, tmp_path):
    paper = recipe("hemt", "paper").settings
    assert (paper.learning_rate, paper.batch_size, paper.epochs, paper.patience) == (2e-5, 32, 15, 3)
    assert (paper.max_tokens, paper.adversarial_weight, paper.warm_up, paper.weight_decay) == (512, 0.1, 0.1, 0.01)
    encoders = {key: tiny[key] for key in ("encoder", "picture_encoder")}
    parakh.train("hemt", release, tmp_path, preset="paper", epochs=1, width=32, **encoders)
    assert {
        "text.model.embeddings.word_embeddings.weight",
        "picture.model.embedder.embedder.convolution.weight",
    } <= set(weights(tmp_path))
    assert parakh.load_detector(tmp_path).predict("सरकार नदी " * 450).label


def test_any_checkpoint_is_a_baseline(release, tiny, tmp_path):
    folder = tiny_text_encoder(tmp_path / "mt5", "mt5")
    settings = {key: value for key, value in tiny.items() if key != "encoder"}
    detector = parakh.train(folder, release, tmp_path / "run", **settings | {"epochs": 6, "train_layers": "all"})
    assert parakh.load_detector(detector.folder).evaluate(release).accuracy > 0.9


def test_a_checkpoint_is_refused_once_a_single_weight_has_changed(release, tiny, tmp_path):
    folder = shutil.copytree(tiny["encoder"], tmp_path / "encoder")
    parakh.train("encoder", release, tmp_path / "run", **tiny | {"encoder": folder, "epochs": 1})
    content = bytearray((path := folder / "model.safetensors").read_bytes())
    sampled, content[-4] = sampled_digest([path]), content[-4] ^ 1
    path.unlink()
    path.write_bytes(content)
    assert sampled_digest([path]) == sampled
    with pytest.raises(ParakhError, match="no longer has the weights"):
        parakh.load_detector(tmp_path / "run")


def test_a_folder_is_never_written_over(release, linear, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ParakhError, match="not empty"):
        parakh.train("linear", release, tmp_path)
    with pytest.raises(ParakhError, match="another `seed`"):
        parakh.train("linear", release, linear.folder, seed=1)
    with pytest.raises(ParakhError, match="other data"):
        parakh.train("linear", write_release(tmp_path / "other", planted("text")), linear.folder)
    with FileLock(linear.folder / ".lock"), pytest.raises(ParakhError, match="Another process"):
        parakh.train("linear", release, linear.folder)
    assert parakh.train("linear", release, linear.folder).record == linear.record


@pytest.mark.parametrize("name", ["model.safetensors", "run.json", "settings.json"])
def test_a_damaged_run_names_the_file(linear, tmp_path, name):
    run = shutil.copytree(linear.folder, tmp_path / "run")
    (run / name).write_bytes((run / name).read_bytes()[:50])
    with pytest.raises(ParakhError, match=f"{name} is .*damaged"):
        parakh.load_detector(run)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("hemp", {}, "no model 'hemp'.*hemt"),
        ("linear", {"epochs": 2}, "unknown setting 'epochs'"),
        ("hemt", {"epochs": 0}, "'epochs'"),
        ("xlmr", {"preset": "quick"}, "no preset 'quick'"),
        ("linear", {"config": "bn"}, "no config 'bn'"),
        ("xlmr", {"encoder": "/no/such/folder"}, "folder cannot be"),
    ],
)
def test_a_wrong_request_names_its_fault_and_spoils_no_folder(release, tmp_path, model, settings, message):
    with pytest.raises(ParakhError, match=message) as caught:
        parakh.train(model, release, tmp_path, **settings)
    assert "parakh.toml" not in str(caught.value)
    assert parakh.train("linear", release, tmp_path).record.rows["train"] == 120


def test_a_loss_that_diverges_is_an_error(release, tiny_hemt, tmp_path, monkeypatch):
    monkeypatch.setattr(Hemt, "losses", lambda _, output, labels: output.logits[:, 0] * torch.nan)
    with pytest.raises(ParakhError, match="lower `learning_rate`"):
        parakh.train("hemt", release, tmp_path, **tiny_hemt)


def test_batches_hold_every_row_once_with_little_padding():
    lengths, settings = np.random.default_rng(0).integers(5, 128, 2000).tolist(), NetworkSettings()
    for batches in (training_batches(lengths, settings, 0), scoring_batches(lengths, settings)):
        assert sorted(at for batch in batches for at in batch) == list(range(2000))
        assert sum(len(batch) * max(lengths[at] for at in batch) for batch in batches) < 1.05 * sum(lengths)
    assert training_batches(lengths, settings, 0) != training_batches(lengths, settings, 1)


def test_only_the_top_layers_learn(tiny):
    encoder = TextEncoder(NetworkSettings(encoder=tiny["encoder"], train_layers=1))
    learning = {name for name, one in encoder.named_parameters() if one.requires_grad}
    assert learning == {name for name, _ in encoder.named_parameters() if ".layer.2." in name} != set()


def test_a_damaged_cache_is_named_and_a_users_texts_never_enter_it(release, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("PARAKH_CACHE", str(tmp_path / "cache"))
    detector = parakh.train("encoder", release, tmp_path / "run", **tiny | {"epochs": 1})
    [cache] = tmp_path.glob("cache/features/*.sqlite")
    cache.write_bytes(b"damaged" * 1000)
    assert detector.explain("a private message", abstain=False).label
    with pytest.raises(ParakhError, match=f"{cache.name} cannot be used"):
        detector.evaluate(release)
