"""Tiny checkpoints with random weights, of the same classes as the real ones."""

import json

from tests.support.releases import VOCABULARY

WIDTH = 32


def tiny_text_encoder(folder, family="xlm-roberta", words=VOCABULARY, seed=0):
    """It knows `words` whole, and spells out the others."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import AutoConfig, AutoModelForTextEncoding, PreTrainedTokenizerFast

    letters = [chr(code) for block in (range(0x21, 0x7F), range(0x900, 0xC80)) for code in block]
    pieces = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *words, *letters, *(f"##{one}" for one in letters)])
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>").save_pretrained(folder)
    sizes = {
        "mt5": {"d_model": WIDTH, "d_kv": 16, "d_ff": 64, "num_layers": 3, "num_heads": 2},
        "distilbert": {"dim": WIDTH, "hidden_dim": 64, "n_layers": 3, "n_heads": 2},
    }.get(family, {"hidden_size": WIDTH, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2})
    torch.manual_seed(seed)
    config = AutoConfig.for_model(family, vocab_size=len(pieces), pad_token_id=1, **sizes)
    model = AutoModelForTextEncoding.from_config(config)
    # As in a trained encoder, a word outweighs its position.
    torch.nn.init.normal_(model.get_input_embeddings().weight, std=0.3)
    model.save_pretrained(folder)
    return str(folder)


def tiny_picture_encoder(folder, family="resnet"):
    import torch
    from transformers import AutoConfig, AutoModel

    sizes = {
        "resnet": {"embedding_size": 8, "hidden_sizes": [16, WIDTH], "depths": [1, 1], "layer_type": "basic"},
        "vit": {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64},
    }[family]
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model(family, image_size=32, **sizes)).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.25] * 3}))
    return str(folder)


def tiny_settings(folder):
    """With these, a network learns a planted signal in a second or two."""
    return {
        "encoder": tiny_text_encoder(folder / "text"),
        "picture_encoder": tiny_picture_encoder(folder / "pictures"),
        "train_layers": 1,
        "epochs": 3,
        "learning_rate": 2e-3,
        "head_learning_rate": 5e-3,
        "precision": "fp32",
    }
