"""The layers that are written here, against cases worked out another way."""

from itertools import product
from math import exp, log, prod

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from torch import nn

from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Picture
from parakh.modeling.inputs.preprocessing import reworded
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.f2ind import Anfis, F2ind, F2indSettings
from parakh.modeling.models.forest import Trees
from parakh.modeling.models.social_classifiers import Cnn, Fnn, SocialSettings, Svm
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.coattention import CoAttention, Stream
from parakh.modeling.neural.encoders.backbones import MinMaxEncoder, picture_encoder
from parakh.modeling.neural.encoders.objects import ObjectDetector, _renamed
from parakh.modeling.neural.encoders.pictures import PictureEncoder
from parakh.modeling.neural.encoders.regions import RegionEncoder, pooled
from parakh.modeling.neural.transformer_xl import TransformerXl
from tests.support.checkpoints import tiny_detector, tiny_vgg
from tests.support.releases import COLOURS, picture

RED = Picture.of(picture(COLOURS[0]))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_anfis_on_a_case_worked_by_hand():
    """At x = 1, memberships centred on -1 and 1 are e^-2 and 1. The rules give 2x + 1 = 3 and -x = -1."""
    anfis = Anfis(inputs=1)
    anfis.consequents.load_state_dict({"weight": torch.tensor([[2.0], [-1.0]]), "bias": torch.tensor([1.0, 0.0])})
    strengths, outputs = anfis(torch.tensor([[1.0]]))
    assert strengths[0].tolist() == pytest.approx([0.119203, 0.880797], abs=1e-6)
    assert (strengths * outputs).sum().item() == pytest.approx(-0.523188, abs=1e-6)


def test_anfis_follows_the_papers_formulas_for_all_16_rules():
    anfis, inputs = Anfis(), [0.3, -1.2, 0.8, 2.0]
    for weights in anfis.parameters():
        nn.init.normal_(weights, std=0.5)
    centres, spreads = anfis.centres.tolist(), anfis.log_spreads.exp().tolist()
    firing = [
        prod(exp(-((inputs[i] - centres[i][j]) ** 2) / (2 * spreads[i][j] ** 2)) for i, j in enumerate(rule))
        for rule in product(range(2), repeat=4)
    ]
    rules = zip(anfis.consequents.weight.tolist(), anfis.consequents.bias.tolist(), strict=True)
    strengths, outputs = anfis(torch.tensor([inputs]))
    assert strengths[0].tolist() == pytest.approx([one / sum(firing) for one in firing], abs=1e-5)
    assert outputs[0].tolist() == pytest.approx([np.dot(slopes, inputs) + bias for slopes, bias in rules], abs=1e-5)


def test_far_from_every_centre_the_nearest_rule_fires_and_is_named():
    anfis = Anfis()
    strengths, _ = anfis(torch.tensor([[90.0, -90.0, -90.0, 90.0]]))
    assert strengths.max().item() == pytest.approx(1)
    assert anfis.condition(int(strengths.argmax())) == "x1 is high and x2 is low and x3 is low and x4 is high"
    anfis.centres.data[0] *= -1
    assert anfis.condition(int(strengths.argmax())).startswith("x1 is low")


def test_f2inds_loss_schedule_and_rates(tiny):
    network = F2ind(F2indSettings(**tiny, drop_layers=0, train_picture_encoder=True), Profile(pictures=True))
    # A probability of 0.8 for fake, when the row is real.
    loss = network.losses(Output(torch.tensor([[log(4), 0]])), torch.tensor([1]))
    assert loss.item() == pytest.approx(0.5 * log(5) + 0.2 * 0.8**2 / 2 + 0.3 * 0.8**2 * log(5))
    optimiser = torch.optim.SGD([nn.Parameter(torch.zeros(1))])
    theirs = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1, total_steps=1000)
    for step in range(999):
        assert network.schedule((step + 0.5) / 1000) == pytest.approx(theirs.get_last_lr()[0], abs=0.005)
        optimiser.step()
        theirs.step()
    groups = [group for group in network.parameter_groups() if group["params"]]
    assert {group["lr"] for group in groups} == {2e-3, 1e-5, 1e-2, 5e-3}
    assert sum(len(group["params"]) for group in groups) == sum(one.requires_grad for one in network.parameters())


@pytest.fixture
def xl():
    network = TransformerXl(64, layers=3, segment=23, memory=100)
    for weights in network.parameters():
        nn.init.normal_(weights, std=0.3)
    return network


@pytest.mark.parametrize("segment", [1, 4, 10])
def test_transformer_xl_with_memory_equals_one_pass_over_the_whole_sequence(xl, segment):
    states = torch.randn(2, 23, 64)
    whole = xl(states)
    xl.segment = segment
    torch.testing.assert_close(xl(states), whole, atol=1e-4, rtol=0)
    xl.memory = 0
    assert not torch.allclose(xl(states), whole, atol=1e-2)


def test_transformer_xl_goes_by_distance_and_sees_no_later_token(xl):
    states = torch.randn(1, 23, 64)
    torch.testing.assert_close(xl(states)[:, :9], xl(states[:, :9]))
    xl.layers, xl.segment, xl.memory = xl.layers[:1], 4, 4
    torch.testing.assert_close(xl(states)[:, 12:], xl(states[:, 8:])[:, 4:])
    # One layer with no positions could not tell the order of earlier tokens.
    assert not torch.allclose(xl(states[:, [0, 1, 2]])[:, 2], xl(states[:, [1, 0, 2]])[:, 2], atol=1e-3)


def test_no_gradient_enters_transformer_xls_memory(xl):
    xl.segment, states = 10, torch.randn(1, 20, 64, requires_grad=True)
    xl(states)[0, -1, 0].backward()
    assert states.grad[0].any(1).tolist() == [False] * 10 + [True] * 10


def test_coattention_goes_both_ways_and_reads_nothing_that_is_masked():
    layer = CoAttention(32).eval()
    text = Stream(torch.randn(2, 5, 32, requires_grad=True), torch.tensor([[1, 1, 1, 0, 0], [1] * 5]).bool())
    image = Stream(torch.randn(2, 3, 32, requires_grad=True), torch.tensor([[1, 1, 0], [0, 0, 0]]).bool())
    words, regions = layer(text, image)

    def read_by(state):
        gradients = torch.autograd.grad(state.square().sum(), [text.states, image.states], retain_graph=True)
        return [one.any(2).int().tolist() for one in gradients]

    assert read_by(words.states[0, 0]) == [[[1, 0, 0, 0, 0], [0] * 5], [[1, 1, 0], [0] * 3]]
    assert read_by(regions.states[0, 0]) == [[[1, 1, 1, 0, 0], [0] * 5], [[1, 1, 0], [0] * 3]]
    assert read_by(words.states[1, 0]) == [[[0] * 5, [1, 0, 0, 0, 0]], [[0] * 3, [0] * 3]]
    assert words.states.isfinite().all() and regions.states.isfinite().all()


def test_a_region_is_the_mean_of_the_cells_under_its_box():
    cells = torch.tensor([[[1.0], [2.0], [3.0], [4.0]]])
    boxes = torch.tensor([[[0, 0, 1, 1], [0.5, 0, 1, 0.5], [0, 0.25, 0.5, 1], [0, 0, 0, 0]]])
    assert pooled(cells, boxes).flatten().tolist() == pytest.approx([2.5, 2, (1 + 2 * 3) / 3, 0])


@pytest.mark.parametrize(("sureness", "objects"), [(1.6, 36), (1.5, 0)])
def test_regions_are_the_whole_picture_and_at_most_36_sure_objects(tmp_path, tiny, sureness, objects):
    """Against two logits of zero, 1.6 is a confidence of 0.712 and 1.5 is one of 0.691."""
    settings = NetworkSettings(**tiny)
    detector = ObjectDetector(tiny_detector(tmp_path, sureness), settings)
    regions = RegionEncoder(PictureEncoder(settings, 7), detector)([None, RED])
    assert regions.mask.sum(1).tolist() == [0, 1 + objects]
    assert regions.names == [[], ["cat"] * objects]
    assert regions.states[1, 0, -4:].tolist() == [0, 0, 1, 1]


def test_timms_names_for_resnet_50_are_all_known_to_transformers():
    from transformers import ResNetConfig, ResNetModel

    with torch.device("meta"):
        known = ResNetModel(ResNetConfig()).state_dict()
    prefix = "model.backbone.conv_encoder.model."
    names = ["conv1.weight", "bn1.bias", "layer1.0.conv1.weight", "layer4.2.bn3.running_var"]
    names += ["layer2.0.downsample.0.weight", "layer2.0.downsample.1.weight"]
    shapes = [known[_renamed(prefix + name).removeprefix(prefix)].shape for name in names]
    assert shapes == [(64, 3, 7, 7), (64,), (64, 64, 1, 1), (2048,), (512, 256, 1, 1), (512,)]


def test_a_vgg_is_rebuilt_from_its_weights(tmp_path):
    folder, features = tiny_vgg(tmp_path / "vgg")
    encoder = picture_encoder(NetworkSettings(picture_encoder=folder, precision="fp32"))
    pixels = torch.tensor(np.array(RED.open().resize((224, 224)))).permute(2, 0, 1) / 255
    torch.testing.assert_close(encoder([RED]).mean()[0], features(pixels).mean((1, 2)))


def test_min_max_pixels_do_not_share_the_plain_ones_cache(tiny):
    plain, stretched = PictureEncoder(NetworkSettings(**tiny)), MinMaxEncoder(NetworkSettings(**tiny))
    with plain.cache.on_disk(), stretched.cache.on_disk():
        assert not torch.allclose(plain([RED]).mean(), stretched([RED]).mean())
    assert [
        value.item() for value in stretched._scaled(stretched.picture_loader.get(RED)[None].float(), False).aminmax()
    ] == [0, 1]


def test_stored_trees_and_svms_score_as_scikit_learns():
    vectors = np.random.default_rng(0).normal(size=(200, 6)).astype(np.float32)
    old, new, labels = vectors[:150], vectors[150:], (vectors[:150, 0] * vectors[:150, 1] > 0).astype(int)
    forest, trees = RandomForestClassifier(7, min_samples_leaf=2, class_weight="balanced").fit(old, labels), Trees()
    trees.take(forest)
    np.testing.assert_allclose(trees(torch.from_numpy(new)), forest.predict_proba(new)[:, 0])
    pca, svm = PCA(4).fit(old), Svm()
    svm.take(pca, machine := SVC(gamma=0.3).fit(pca.transform(old), labels))
    margins = -machine.decision_function(pca.transform(new))
    np.testing.assert_allclose(svm.logits(torch.from_numpy(new))[:, 0], 3 * margins, atol=1e-4)


def test_the_fnn_and_cnn_have_the_layers_of_tables_1_and_2():
    def sizes(network):
        return [len(layer.weight) for layer in network.layers if hasattr(layer, "weight")]

    fnn, cnn = Fnn(SocialSettings(), 2053), Cnn(SocialSettings(), 37)
    assert (sizes(fnn), fnn.settings.batch_size) == ([260] * 5 + [1], 512)
    assert (sizes(cnn), cnn.settings.batch_size) == ([64, 64, 128, 128, 512, 1], 32)
    first, *others = (layer.weight.square().sum().item() for layer in fnn.layers[:-1] if hasattr(layer, "weight"))
    loss = fnn.losses(Output(torch.zeros(1, 2)), torch.tensor([0])).item()
    assert loss == pytest.approx(log(2) + 0.01 * first + 0.001 * sum(others), rel=1e-5)


@pytest.mark.parametrize(
    ("text", "wording", "languages", "expected"),
    [
        ("The children were NOT running!", "lemmas", ["en"], "child not run"),
        ("किसानों के लिए, बिजली नहीं।", "lemmas", ["hi"], "किसान बिजली नहीं"),
        ("రైతులు, విద్యుత్!", "lemmas", ["te"], "రైతులు విద్యుత్"),
        ("#किसान_आंदोलन देखें @pib, a@b.in", "untagged", [], "देखें , a@b.in"),
    ],
)
def test_the_papers_preprocessing_keeps_indic_words_whole(text, wording, languages, expected):
    assert reworded(text, wording, languages) == expected
