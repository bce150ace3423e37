"""A release's columns, as Arrow types and as the features that `datasets` reads from them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import orjson
import pyarrow as pa

from parakh.corpus.columns import FIELDS
from parakh.corpus.fields import Field
from parakh.corpus.folder import Corpus
from parakh.corpus.rows import all_fields

CLASSES = ("fake", "real")

_IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string(), bytes: _IMAGE}


def released_fields(corpus: Corpus) -> dict[str, Field]:
    """A field is released because all of its strings have a privacy treatment, and never by default."""
    fields = all_fields(corpus)
    if named := corpus.settings.release.extra_columns:
        fields["extra"] = replace(fields["extra"], type={name: Field(type=str, privacy="text") for name in named})
    return {name: field for name, field in fields.items() if field.is_releasable}


def schema(fields: Mapping[str, Field] = FIELDS) -> pa.Schema:
    types = {name: _arrow_type(field) for name, field in fields.items() if field.is_releasable} | {"label": pa.int64()}
    features = {name: _feature(type_) for name, type_ in types.items()}
    features["label"] = {"_type": "ClassLabel", "names": CLASSES}
    return pa.schema(types, metadata={"huggingface": orjson.dumps({"info": {"features": features}})})


def _arrow_type(field: Field) -> pa.DataType:
    if element := field.element:
        return pa.list_(_arrow_type(element))
    members = {name: _arrow_type(member) for name, member in field.members.items()}
    return pa.struct(members) if members else _TYPES[field.type]


def _feature(type_: pa.DataType) -> dict[str, Any]:
    if type_ == _IMAGE:
        return {"_type": "Image"}
    if pa.types.is_list(type_):
        return {"_type": "List", "feature": _feature(type_.value_type)}
    if pa.types.is_struct(type_):
        return {field.name: _feature(field.type) for field in type_}
    return {"_type": "Value", "dtype": "float64" if type_ == pa.float64() else str(type_)}
