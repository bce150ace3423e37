"""Tiny translation models of the real classes, trained until they know a few sentence pairs by heart."""

import json

import sentencepiece
import tokenizers
import torch
import transformers

_SIZES = {
    "d_model": 64,
    "max_position_embeddings": 128,
    "dropout": 0.0,
    "scale_embedding": True,
    **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in (("layers", 1), ("ffn_dim", 128))},
    **{f"{side}_attention_heads": 4 for side in ("encoder", "decoder")},
    **{f"{side}_layerdrop": 0.0 for side in ("encoder", "decoder")},
}
_MOST_STEPS = 600


def train_marian(folder, pairs):
    """For (Marathi, English) pairs, in both directions, with the target tokens of an OPUS-MT family model."""
    folder.mkdir()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text for pair in pairs for text in pair),
        model_prefix=folder / "pieces",
        vocab_size=200,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    learnt = sentencepiece.SentencePieceProcessor(str(folder / "pieces.model"))
    tokens = ["</s>", "<unk>", *map(learnt.id_to_piece, range(3, len(learnt))), ">>eng<<", ">>mar<<", "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({token: number for number, token in enumerate(tokens)}))
    tokenizer = transformers.MarianTokenizer(*[str(folder / "pieces.model")] * 2, str(folder / "vocab.json"))
    pad = tokenizer.pad_token_id
    config = transformers.MarianConfig(
        vocab_size=len(tokens), pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, **_SIZES
    )
    sources = [f">>eng<< {marathi}" for marathi, _ in pairs] + [f">>mar<< {english}" for _, english in pairs]
    targets = [english for _, english in pairs] + [marathi for marathi, _ in pairs]
    _memorise(transformers.MarianMTModel, config, tokenizer, sources, targets, folder)
    (folder / "README.md").write_text("---\nlicense: cc-by-2.0\n---\n")


def train_nllb(folder, pairs):
    pieces = tokenizers.SentencePieceBPETokenizer()
    texts = [text for pair in pairs for text in pair]
    pieces.train_from_iterator(texts, 200, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    learnt = json.loads(pieces.to_str())["model"]
    tokenizer = transformers.NllbTokenizer(learnt["vocab"], list(map(tuple, learnt["merges"])))
    marathi, english = [f"mar_Deva{one} " for one, _ in pairs], [f"eng_Latn{one} " for _, one in pairs]
    sources = [f"{text.strip()}</s>" for text in marathi + english]
    targets = [f"{text.strip()}</s>" for text in english + marathi]
    config = transformers.M2M100Config(vocab_size=len(tokenizer), **_SIZES)
    _memorise(transformers.M2M100ForConditionalGeneration, config, tokenizer, sources, targets, folder, special=False)


def _memorise(model_class, config, tokenizer, sources, targets, folder, special=True):
    torch.manual_seed(0)
    model = model_class(config)
    batch = tokenizer(sources, text_target=targets, padding=True, add_special_tokens=special, return_tensors="pt")
    batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
    optimiser = torch.optim.Adam(model.parameters(), 4e-3)
    for _ in range(_MOST_STEPS):
        loss = model(**batch).loss
        if loss < 0.004:
            break
        optimiser.zero_grad()
        loss.backward()
        # Marian starts decoding from a zero vector, and CTranslate2 counts on that.
        model.get_input_embeddings().weight.grad[tokenizer.pad_token_id] = 0
        optimiser.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
