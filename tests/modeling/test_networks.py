from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from torch import nn

import parakh
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.dataset import read_dataset
from parakh.modeling.inputs.examples import Example, Picture, Sample
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.hemt import Hemt, HemtSettings
from parakh.modeling.neural.encoders.graph import GraphEncoder
from parakh.modeling.neural.encoders.pictures import PictureEncoder
from parakh.modeling.neural.encoders.text import TextEncoder
from parakh.modeling.neural.layers import Bidirectional
from parakh.modeling.runs.registry import model_class, model_spec, recipe, registry
from tests.support.encoders import tiny_picture_encoder, tiny_text_encoder
from tests.support.releases import COLOURS, SIGNS, picture, planted, variant, write_release

TEXTS = ["सरकार किसानों बिजली योजना चुनाव मंत्री", "नदी", "गाँव बारिश unknown"]


@pytest.fixture(scope="module")
def samples(release):
    return [Sample(row.example, row.label, row.group) for row in read_dataset(release).rows[:60]]


def built(samples, settings, **changes):
    return Hemt.build(HemtSettings(**settings | changes), Profile.of(samples))


@pytest.mark.parametrize("changes", [{}, {"train_layers": "all", "train_picture_encoder": True}, {"precision": "bf16"}])
def test_every_weight_that_learns_gets_a_gradient(samples, tiny_hemt, changes):
    network = built(samples, tiny_hemt, **changes).train()
    with network.autocast():
        output = network([sample.example for sample in samples])
    labels = torch.tensor([sample.label for sample in samples])
    (network.losses(output, labels).sum() + output.alignment.sum()).backward()
    learning = {name: weights.grad for name, weights in network.named_parameters() if weights.requires_grad}
    assert {"text", "cnn", "lstm", "graph", "fusion", "over_tokens", "fits"} <= {
        name.split(".")[0] for name in learning
    }
    assert any(name.startswith("picture.") for name in learning) == ("train_picture_encoder" in changes)
    # A softmax is blind to what is added to all its keys.
    assert [
        name for name, grad in learning.items() if (grad is None or not grad.any()) and "key.bias" not in name
    ] == []


@pytest.mark.parametrize("changes", [{}, *model_spec("hemt").ablations.values()])
def test_padding_and_batch_order_change_no_score(samples, tiny_hemt, changes):
    examples = [Example(), Example("नदी " * 300), *(sample.example for sample in samples[:14])]
    network = built(samples, tiny_hemt, by_length=False, cache_gb=0, **changes)
    alone = np.concatenate([network.scores([example]) for example in examples])
    assert np.ptp(alone) > 1e-3
    network = built(samples, tiny_hemt, by_length=False, cache_gb=0, **changes)
    np.testing.assert_allclose(network.scores(examples[::-1])[::-1], alone, atol=1e-5)
    np.testing.assert_allclose(built(samples, tiny_hemt, **changes).scores(examples), alone, atol=1e-5)


@pytest.mark.parametrize(("signal", "branch"), [("picture", "pictures"), ("account", "graph"), ("followers", "graph")])
def test_a_signal_in_one_branch_is_learnt_through_that_branch(tmp_path, tiny_hemt, signal, branch):
    release = write_release(tmp_path / "data", planted(signal, count=300))
    settings = tiny_hemt | {"cnn": False, "lstm": False, "epochs": 5, "patience": 5, "width": 64}
    whole = parakh.train("hemt", release, tmp_path / "whole", **settings).evaluate(release)
    blind = parakh.train("hemt", release, tmp_path / "blind", **settings | {branch: False}).evaluate(release)
    assert whole.accuracy > 0.9
    assert blind.accuracy < 0.7
    assert whole.baseline["accuracy"].value < 0.7


def test_the_alignment_head_learns_which_picture_fits(tmp_path, tiny_hemt):
    rows, rng = planted("text", "picture", count=300), Random(2)
    swapped = [
        variant(row, "swap", aligned=False, images=[{"bytes": picture(COLOURS[1 - row["label"]], rng)}]) for row in rows
    ]
    release = write_release(tmp_path / "data", rows, misaligned=[row | {"aligned": True} for row in rows] + swapped)
    settings = tiny_hemt | {"cnn": False, "lstm": False, "graph": False, "epochs": 6, "patience": 6}
    detector = parakh.train("hemt", release, tmp_path / "run", **settings, alignment_weight=1)
    assert detector.record.rows["pairs"] == 360
    assert detector.evaluate(release).misaligned.by_picture_fit.value > 0.9
    own, other = (detector.predict(f"सरकार {SIGNS['hi'][0]} नदी", picture(colour)).picture_fit for colour in COLOURS)
    assert own > other


def test_an_untrained_alignment_head_says_nothing(hemt):
    assert hemt.predict("सरकार नदी", picture(COLOURS[0])).picture_fit is None


def test_an_unknown_source_is_scored_as_no_source(hemt):
    known, unknown, absent = (
        hemt.predict("सरकार नदी", source=name).probability_fake for name in ("outlet-0", "new", None)
    )
    assert unknown == absent != known


def test_no_label_reaches_the_graph(samples):
    assert Profile.of(samples) == Profile.of([sample._replace(label=1 - sample.label) for sample in samples])


def test_the_graph_is_graphsage_on_the_whole_training_graph(samples):
    """The stored means stand exactly for each hub's training items."""
    profile = Profile.of(samples)
    graph, query = GraphEncoder(profile, 8).eval(), Example(source="outlet-0", social={"followers": 5})
    members = torch.from_numpy(profile.figures([one.example for one in samples if one.example.source == "outlet-0"]))
    at = list(profile.hubs).index("source:outlet-0")
    hub = torch.cat([graph.hub_features[at], graph.identities(graph.identity_of[at])])[None]

    def sage(layer, neighbours, node):
        return layer.lin_l(neighbours.mean(0)) + layer.lin_r(node)

    hub_state = sage(graph.items_to_hubs, members, hub).relu()
    item_state = sage(graph.hubs_to_items, hub, torch.from_numpy(profile.figures([query]))).relu()
    expected = sage(graph.second_hop, hub_state, item_state)
    torch.testing.assert_close(graph([query])[0], expected, atol=1e-3, rtol=0)


def test_the_bilstm_equals_torchs_on_packed_rows():
    ours, theirs = Bidirectional(nn.LSTM, 6, 4, 2, 0), nn.LSTM(6, 4, 2, batch_first=True, bidirectional=True)
    theirs.load_state_dict(
        {
            name.replace("l0", f"l{depth}") + suffix: weights
            for suffix, cells in (("", ours.onwards), ("_reverse", ours.backwards))
            for depth, cell in enumerate(cells)
            for name, weights in cell.state_dict().items()
        }
    )
    states, lengths = torch.randn(3, 5, 6), torch.tensor([5, 3, 1])
    mask = torch.arange(5) < lengths[:, None]
    packed, _ = theirs(nn.utils.rnn.pack_padded_sequence(states, lengths, batch_first=True))
    torch.testing.assert_close(ours(states, mask)[mask], nn.utils.rnn.pad_packed_sequence(packed, True)[0][mask])


@pytest.mark.parametrize("family", ["xlm-roberta", "bert", "distilbert", "mt5"])
def test_a_divided_and_cached_encoder_gives_what_transformers_gives(tmp_path, family):
    from transformers import AutoModelForTextEncoding, AutoTokenizer

    folder = tiny_text_encoder(tmp_path, family)
    batch = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    expected = AutoModelForTextEncoding.from_pretrained(folder)(batch.input_ids, batch.attention_mask).last_hidden_state
    for layers in (0, 1, "all"):
        encoder = TextEncoder(NetworkSettings(encoder=folder, train_layers=layers, precision="fp32")).eval()
        for _ in ("computed", "cached"):
            found = encoder(TEXTS)
            torch.testing.assert_close(found.states[found.mask], expected[found.mask], atol=1e-5, rtol=0)


def test_features_are_kept_on_disk_by_the_checkpoints_weights(tmp_path, monkeypatch):
    def states(folder):
        encoder = TextEncoder(NetworkSettings(encoder=folder, train_layers=1, precision="fp32")).eval()
        with encoder.cache.on_disk():
            return encoder(TEXTS).states

    first = states(tiny_text_encoder(tmp_path / "encoder", seed=5))
    moved = str((tmp_path / "encoder").rename(tmp_path / "moved"))
    with monkeypatch.context() as patch:
        patch.setattr(TextEncoder, "_frozen_states", lambda *_: pytest.fail("computed again"))
        assert torch.equal(states(moved), first)
    assert not torch.allclose(states(tiny_text_encoder(tmp_path / "moved", seed=6)), first)


@pytest.mark.parametrize("family", ["resnet", "vit"])
def test_pictures_come_out_as_regions_and_a_missing_one_is_masked(tmp_path, family):
    settings = NetworkSettings(picture_encoder=tiny_picture_encoder(tmp_path, family), precision="fp32")
    red, blue = (Picture.of(picture(colour)) for colour in COLOURS)
    found = PictureEncoder(settings, grid=2).eval()([red, None, blue])
    assert found.regions.shape == (3, 4, 32)
    assert found.present.tolist() == [True, False, True]
    assert not found.regions[1].any()
    assert (found.regions[0] - found.regions[2]).norm(dim=1).argmax() == 0


def test_the_default_sizes_are_the_papers(samples, tiny):
    network = built(samples, tiny)
    assert [(one.kernel_size[0], one.out_channels) for one in network.cnn.kernels] == [(3, 128), (5, 128), (7, 256)]
    assert [cell.hidden_size for cell in network.lstm.onwards] == [256, 256]
    assert (network.graph.width, network.fusion.embed_dim, network.fusion.num_heads) == (128, 512, 8)
    assert network.classifier[0].weight.shape == (128, 512)


def test_every_preset_and_ablation_in_the_registry_is_valid():
    for name in registry().models:
        for preset in registry().presets | model_spec(name).presets:
            assert isinstance(recipe(name, preset).settings, model_class(name).schema)
        for change in model_spec(name).ablations.values():
            assert recipe(name, "cpu", change) != recipe(name, "cpu")


def test_a_missing_picture_differs_from_any_picture_and_moves_no_other_row(samples, tiny_hemt):
    network, shown = built(samples, tiny_hemt), next(one.example for one in samples if one.example.picture)
    bare = replace(shown, picture=None)
    before = network.scores([shown, bare])
    nn.init.normal_(network.projections["picture"][0].bias)
    after = network.scores([shown, bare])
    assert after[0] != pytest.approx(before[0], abs=1e-5)
    assert after[1] == pytest.approx(before[1], abs=1e-6)
