"""Small invented releases, in which the label shows only where a test plants it."""

from io import BytesIO
from random import Random

import pyarrow as pa
import yaml
from PIL import Image
from pyarrow import parquet

from parakh.corpus.releases import Audit, Manifest
from parakh.datasets_card.columns import schema

NEUTRAL = {
    "hi": ["सरकार", "किसानों", "बिजली", "योजना", "चुनाव", "मंत्री", "गाँव", "बारिश", "स्कूल", "सड़क", "बाज़ार", "नदी"],
    "te": ["ప్రభుత్వం", "రైతులు", "విద్యుత్", "పథకం", "ఎన్నికలు", "మంత్రి", "గ్రామం", "వర్షం", "పాఠశాల", "రోడ్డు", "నది"],
}
SIGNS = {"hi": ("चमत्कारी", "आधिकारिक"), "te": ("అద్భుతం", "అధికారిక")}
"""The word that marks a fake text, and the one that marks a real one."""
VOCABULARY = [word for words in (*NEUTRAL.values(), *SIGNS.values()) for word in words]
COLOURS = ((220, 30, 30), (30, 30, 220))
_SPLITS = ("train", "train", "train", "validation", "test")


def picture(colour, rng=None):
    """Grey noise, with the colour in its top left quarter."""
    image = Image.frombytes("L", (32, 32), (rng or Random(0)).randbytes(32 * 32)).point(lambda v: 96 + v // 4)
    image = image.convert("RGB")
    image.paste(colour, (0, 0, 16, 16))
    image.save(file := BytesIO(), "PNG")
    return file.getvalue()


def planted(*signals, count=200, pictures=False, languages=("hi",)):
    """Rows whose label shows in each of `signals`: "text", "picture", "account", "source" or "followers"."""
    rng, rows = Random(1), []
    for number in range(count):
        label, language = rng.randrange(2), rng.choice(languages)
        shown = {name: label if name in signals else rng.randrange(2) for name in _CARRIERS}
        words = rng.choices(NEUTRAL[language], k=rng.randint(4, 11))
        words.insert(rng.randrange(len(words)), sign := SIGNS[language][shown["text"]])
        text = " ".join(words[:3]) + "। " + " ".join(words[3:])
        row = {
            "id": f"item-{number}",
            "group": f"story-{number}",
            "split": _SPLITS[number % len(_SPLITS)],
            "text": text,
            "statement": text,
            "language": language,
            "label": label,
            "verdict": ("false", "true")[label],
            "label_basis": rng.choice(("factcheck", "annotators")),
            "rationales": [{"start": text.index(sign), "end": text.index(sign) + len(sign)}],
            "source": f"outlet-{shown['source']}",
            "social": {
                "account": f"account-{shown['account']}-{rng.randrange(3)}",
                "followers": rng.randint(10, 99) * 1000 ** shown["followers"],
            },
        }
        if "picture" in signals or (pictures and number % 3):
            row["images"] = [{"bytes": picture(COLOURS[shown["picture"]], rng)}]
        rows.append(row)
    return rows


_CARRIERS = ("text", "picture", "account", "source", "followers")


def variant(row, method, **changes):
    return row | {"id": f"{row['id']}-{method}", "variant_of": row["id"], "augmentation": method} | changes


def write_release(folder, rows, audit=None, **configs):
    """`rows` are the config `all`."""
    listed = []
    for name, held in {"all": rows, **configs}.items():
        files = []
        for split in dict.fromkeys(row["split"] for row in held):
            (path := folder / name / f"{split}.parquet").parent.mkdir(parents=True, exist_ok=True)
            parquet.write_table(pa.Table.from_pylist([row for row in held if row["split"] == split], schema()), path)
            files.append({"split": split, "path": f"{name}/{split}.parquet"})
        listed.append({"config_name": name, "data_files": files})
    (folder / "README.md").write_text(f"---\n{yaml.safe_dump({'configs': listed})}---\n")
    (folder / "manifest.json").write_text(
        Manifest(name="toy", version="1", audit=Audit(**audit or {})).model_dump_json()
    )
    return folder
