"""Tiny checkpoints of the kinds that only the papers' models load."""

import json

from tests.support.encoders import WIDTH, tiny_text_encoder


def tiny_layers(folder, family):
    """DistilBERT, XLNet or T5, to be given states."""
    from transformers import AutoConfig, AutoModel

    sizes = {
        "distilbert": {"dim": 16, "hidden_dim": 16, "n_layers": 1, "n_heads": 2},
        "xlnet": {"d_model": 16, "d_inner": 16, "n_layer": 2, "n_head": 2},
        "t5": {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_layers": 1, "num_heads": 2},
    }[family]
    AutoModel.from_config(AutoConfig.for_model(family, vocab_size=8, **sizes)).save_pretrained(folder)
    return str(folder)


def tiny_detector(folder, sureness):
    """A DETR with 40 queries, each of which finds a cat with a logit of `sureness` against two of nought."""
    import torch
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    backbone = ResNetConfig(embedding_size=4, hidden_sizes=[4] * 4, depths=[1] * 4, layer_type="basic")
    sizes = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in _DETR_SIZES.items()}
    torch.manual_seed(0)
    config = DetrConfig(backbone_config=backbone, d_model=16, num_queries=40, id2label={0: "cat", 1: "dog"}, **sizes)
    model = DetrForObjectDetection(config)
    model.class_labels_classifier.weight.data.zero_()
    model.class_labels_classifier.bias.data = torch.tensor([sureness, 0.0, 0.0])
    model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_processor_type": "DetrImageProcessor"}))
    return str(folder)


_DETR_SIZES = {"layers": 1, "ffn_dim": 16, "attention_heads": 2}


def tiny_vgg(folder):
    """The folder, in timm's layout, and the same layers in torch."""
    from safetensors.torch import save_file
    from torch import nn

    features = nn.Sequential(
        *(nn.Conv2d(3, 4, 3, padding=1), nn.ReLU(), nn.Conv2d(4, 4, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(4, 6, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
    )
    folder.mkdir()
    save_file(nn.ModuleDict({"features": features, "head": nn.Linear(6, 2)}).state_dict(), folder / "model.safetensors")
    config = {"architecture": "vgg16", "pretrained_cfg": {"mean": [0.0] * 3, "std": [1.0] * 3}}
    (folder / "config.json").write_text(json.dumps(config))
    return str(folder), features


def tiny_clip(folder):
    import torch
    from transformers import AutoConfig, CLIPConfig, CLIPModel

    words = AutoConfig.from_pretrained(tiny_text_encoder(folder)).vocab_size
    sizes = {"hidden_size": WIDTH, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    text, vision = sizes | {"vocab_size": words}, sizes | {"image_size": 32, "patch_size": 16}
    CLIPModel(CLIPConfig(text_config=text, vision_config=vision, projection_dim=16)).save_pretrained(folder)
    pixels = {"image_processor_type": "CLIPImageProcessor", "size": 32, "crop_size": 32}
    (folder / "preprocessor_config.json").write_text(json.dumps(pixels))
    return str(folder)


def tiny_siglip(folder):
    import torch
    from transformers import AutoConfig, SiglipConfig, SiglipModel

    words = AutoConfig.from_pretrained(tiny_text_encoder(folder)).vocab_size
    sizes = {"hidden_size": WIDTH, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    text, vision = sizes | {"vocab_size": words}, sizes | {"image_size": 32, "patch_size": 16}
    model = SiglipModel(SiglipConfig(text_config=text, vision_config=vision))
    model.logit_scale.data.fill_(2)
    model.logit_bias.data.fill_(-10)
    model.save_pretrained(folder)
    pixels = {"image_processor_type": "SiglipImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(pixels))
    return str(folder)
