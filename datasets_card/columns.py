"""A release's columns, as Arrow types and as the features that `datasets` reads from them."""

from typing import Any

import orjson
import pyarrow as pa

CLASSES = ("fake", "real")

_TEXT = pa.string()
_IMAGE = pa.struct({"bytes": pa.binary(), "path": _TEXT})
_IMAGE_DETAILS = pa.struct(
    {"sha256": _TEXT, "phash": _TEXT, "url": _TEXT, "caption": _TEXT, "width": pa.int32(), "height": pa.int32()}
)
COLUMNS = {
    **dict.fromkeys(("id", "external_id", "source", "url", "canonical_url", "licence"), _TEXT),
    **dict.fromkeys(("kind", "title", "text", "statement", "author", "published_at", "language", "script"), _TEXT),
    "code_mixed": pa.bool_(),
    "images": pa.list_(_IMAGE),
    "image_details": pa.list_(_IMAGE_DETAILS),
    "verdict": _TEXT,
    "label": pa.int64(),
    **dict.fromkeys(("label_basis", "group", "split"), _TEXT),
}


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
    return {"_type": "Value", "dtype": str(type_)}
