"""Checkpoints of the default models' sizes with random weights, for a machine that cannot download the real ones."""

import json
import tomllib
from pathlib import Path
from random import Random
from typing import Any

import sentencepiece
import tokenizers
import torch
import transformers
from safetensors.torch import save_file

from parakh.corpus.text import sentences

STORIES = Path(__file__).parents[1] / "parakh/demo/stories"
_MULTILINGUAL = 250_002


def texts(count: int, seed: int = 0) -> list[str]:
    """Distinct texts of one to six of the demo's sentences, in its five languages."""
    random, found = Random(seed), dict[str, None]()
    pools = [
        [one for story in tomllib.loads(path.read_text("utf-8"))["news"]["stories"] for one in sentences(story["text"])]
        for path in sorted(STORIES.glob("*.toml"))
    ]
    while len(found) < count:
        found[" ".join(random.choices(random.choice(pools), k=random.choice((1, 1, 2, 2, 3, 6))))] = None
    return list(found)


def write_all(folder: Path) -> dict[str, str]:
    """Each checkpoint's folder, by its role."""
    torch.manual_seed(0)
    pieces = tokenizers.BertWordPieceTokenizer(lowercase=False, strip_accents=False)
    pieces.train_from_iterator(texts(500), 6000, show_progress=False)
    tokenizer = transformers.BertTokenizer(pieces.get_vocab(), do_lower_case=False, model_max_length=512)
    classes = dict(enumerate(("entailment", "neutral", "contradiction")))
    deberta = transformers.DebertaV2Config(
        vocab_size=_MULTILINGUAL, hidden_size=768, num_hidden_layers=12, num_attention_heads=12, intermediate_size=3072,
        relative_attention=True, position_buckets=256, pos_att_type=["p2c", "c2p"], norm_rel_ebd="layer_norm",
        share_att_key=True, position_biased_input=False, pooler_hidden_size=768, id2label=classes,
    )  # fmt: skip
    xlmr = transformers.XLMRobertaConfig(vocab_size=_MULTILINGUAL, max_position_embeddings=514, pad_token_id=0)
    models: dict[str, Any] = {
        "embedder": transformers.BertModel(transformers.BertConfig(vocab_size=501_153)),
        "encoder": transformers.XLMRobertaForMaskedLM(xlmr),
        "nli": transformers.DebertaV2ForSequenceClassification(deberta),
        "siglip": transformers.SiglipModel(transformers.SiglipConfig(text_config={"vocab_size": 256_000})),
        "resnet": transformers.ResNetModel(transformers.ResNetConfig()),
        "t5": transformers.T5ForConditionalGeneration(transformers.T5Config(decoder_start_token_id=0)),
    }
    for role, model in models.items():
        model.save_pretrained(folder / role)
        if role != "resnet":
            tokenizer.save_pretrained(folder / role)
    pixels = {"image_processor_type": "SiglipImageProcessor", "size": {"height": 224, "width": 224}}
    for role in ("siglip", "resnet"):
        _write(folder / role / "preprocessor_config.json", pixels | {"image_mean": [0.5] * 3, "image_std": [0.5] * 3})
    _lay_out_as_labse(folder / "embedder")
    _write_marian(folder / "translator")
    return {role: str(folder / role) for role in (*models, "translator")}


def _write(path: Path, settings: object) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(settings))


def _lay_out_as_labse(folder: Path) -> None:
    modules = {"": "Transformer", "1_Pooling": "Pooling", "2_Dense": "Dense", "3_Normalize": "Normalize"}
    listed = [
        {"idx": place, "name": str(place), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for place, (path, kind) in enumerate(modules.items())
    ]
    pooling = {"word_embedding_dimension": 768, "pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    dense = {"in_features": 768, "out_features": 768, "activation_function": "torch.nn.modules.activation.Tanh"}
    _write(folder / "modules.json", listed)
    _write(folder / "sentence_bert_config.json", {"max_seq_length": 256})
    _write(folder / "1_Pooling/config.json", pooling)
    _write(folder / "2_Dense/config.json", dense)
    save_file(torch.nn.Linear(768, 768).state_dict(prefix="linear."), folder / "2_Dense/model.safetensors")


def _write_marian(folder: Path) -> None:
    folder.mkdir()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts(500)), model_prefix=folder / "pieces", vocab_size=800, minloglevel=2
    )
    learnt = sentencepiece.SentencePieceProcessor(str(folder / "pieces.model"))
    filler = (f"▁{number}x" for number in range(58_000))
    tokens = ["</s>", "<unk>", *map(learnt.id_to_piece, range(3, len(learnt))), *filler, "<pad>"]
    _write(folder / "vocab.json", {token: number for number, token in enumerate(tokens)})
    transformers.MarianTokenizer(*[str(folder / "pieces.model")] * 2, str(folder / "vocab.json")).save_pretrained(
        folder
    )
    pad = len(tokens) - 1
    config = transformers.MarianConfig(
        vocab_size=len(tokens), encoder_layers=6, decoder_layers=6, pad_token_id=pad, decoder_start_token_id=pad
    )
    transformers.MarianMTModel(config).save_pretrained(folder)
