"""A release's columns, as Arrow types and as the features that `datasets` reads from them."""

from functools import cache
from typing import Any, get_type_hints

import orjson
import pyarrow as pa

from parakh.corpus.item import Evidence, Social, Span

CLASSES = ("fake", "real")

_TEXT = pa.string()
_SCALARS = {int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_IMAGE = pa.struct({"bytes": pa.binary(), "path": _TEXT})
_IMAGE_DETAILS = pa.struct(
    dict.fromkeys(("sha256", "phash", "url", "caption", "text"), _TEXT) | dict.fromkeys(("width", "height"), pa.int32())
)


def _struct(typed_dict: type) -> pa.DataType:
    return pa.struct({name: _SCALARS.get(hint, _TEXT) for name, hint in get_type_hints(typed_dict).items()})


COLUMNS = {
    **dict.fromkeys(("id", "external_id", "source", "url", "canonical_url", "licence"), _TEXT),
    **dict.fromkeys(("kind", "title", "text", "statement", "author", "published_at", "language", "script"), _TEXT),
    "code_mixed": pa.bool_(),
    "topic": _TEXT,
    "places": pa.list_(_TEXT),
    "normalised_text": _TEXT,
    "images": pa.list_(_IMAGE),
    "image_details": pa.list_(_IMAGE_DETAILS),
    "social": _struct(Social),
    **dict.fromkeys(("text_en", "back_translation", "translation_status", "verdict"), _TEXT),
    "label": pa.int64(),
    "label_basis": _TEXT,
    "evidence": pa.list_(_struct(Evidence)),
    "rationales": pa.list_(_struct(Span)),
    **dict.fromkeys(("group", "split", "variant_of", "augmentation"), _TEXT),
    "aligned": pa.bool_(),
    "synthetic": pa.bool_(),
    "seed": pa.int64(),
    **dict.fromkeys(("share", "fingerprint"), _TEXT),
}


@cache
def schema() -> pa.Schema:
    features = {name: _feature(type_) for name, type_ in COLUMNS.items()}
    features["label"] = {"_type": "ClassLabel", "names": CLASSES}
    return pa.schema(COLUMNS, metadata={"huggingface": orjson.dumps({"info": {"features": features}})})


def _feature(type_: pa.DataType) -> dict[str, Any]:
    if type_ == _IMAGE:
        return {"_type": "Image"}
    if pa.types.is_list(type_):
        return {"_type": "List", "feature": _feature(type_.value_type)}
    if pa.types.is_struct(type_):
        return {field.name: _feature(field.type) for field in type_}
    return {"_type": "Value", "dtype": "float64" if type_ == pa.float64() else str(type_)}
