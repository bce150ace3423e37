"""Parquet and Arrow. They store a repeated value once, so a few bytes can stand for gigabytes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute, parquet

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.columns import TableRows, flattened
from parakh.crawler.importing.files import GIGABYTE, LONGEST_ROW, File

_BATCH_ROWS = 256  # each may hold pictures
_PROBE_ROWS = 16
_BATCH_BYTES = 32_000_000
# gzip cannot pack tighter than this, and no real table comes near it.
_MOST_EXPANSION = 1000
_ALWAYS_ALLOWED = 100_000_000  # bytes
_BYTES_PER_VALUE = 8


def require_within_limits(file: File) -> None:
    """Measure every row before any is made into Python's objects, which costs little beside that."""
    with _opened(file) as stream:
        packed, unpacked, rows = stream.seek(0, 2), 0, 0
        stream.seek(0)
        if file.suffix == ".parquet":
            _allow(file, packed, sum(map(_least_size, _chunks(parquet.read_metadata(stream)))))
        for batch in _batches(file, stream):
            _allow(file, packed, unpacked := unpacked + _BYTES_PER_VALUE * batch.num_rows)
            sizes = _row_sizes(batch, text_only=False)
            if sizes.max(initial=0) > LONGEST_ROW and (too_long := _row_sizes(batch, True) > LONGEST_ROW).any():
                row = rows + too_long.argmax() + 1
                raise ParakhError(f"{file.path}, row {row}: longer than the limit of {LONGEST_ROW:,} characters.")
            _allow(file, packed, unpacked := unpacked + int(sizes.sum()))
            rows += batch.num_rows


def read_columnar(file: File) -> TableRows:
    line = 0
    with _opened(file) as stream:
        for batch in _batches(file, stream):
            classes = _class_names(batch.schema.metadata or {})
            step = _rows_at_once(int(_row_sizes(batch, text_only=False).max(initial=0)))
            for start in range(0, batch.num_rows, step):
                for record in batch.slice(start, step).to_pylist():
                    for column, names in classes.items():
                        record[column] = names.get(record.get(column))
                    yield (line := line + 1), flattened(record)


@contextmanager
def _opened(file: File) -> Iterator[IO[bytes]]:
    with file.seekable() as stream:
        try:
            yield stream
        except MemoryError:
            raise ParakhError(f"{file.path} unpacks to more than the memory holds.") from None
        except (pa.ArrowException, OSError, LookupError, ValueError, OverflowError) as error:
            raise ParakhError(f"{file.path} is not a valid {file.suffix} file: {error}") from None


def _allow(file: File, packed: int, unpacked: int) -> None:
    file.allow(unpacked)
    if unpacked > max(_ALWAYS_ALLOWED, _MOST_EXPANSION * packed):
        raise ParakhError(
            f"{file.path} unpacks to more than the limit of {_MOST_EXPANSION:,} times its size, "
            "so it must repeat a few values very often. If it is a real table, save it as CSV."
        )


def _batches(file: File, stream: IO[bytes]) -> Iterator[Any]:
    if file.suffix == ".arrow":
        yield from pa.ipc.open_stream(stream)
        return
    metadata = parquet.read_metadata(stream)
    for group in range(metadata.num_row_groups):
        if not (rows := metadata.row_group(group).num_rows):
            continue
        longest = _longest_values(stream, metadata, group)
        chunks = [chunk for chunk in _chunks(metadata, group) if chunk.path_in_schema in longest]
        row_bytes = sum(longest[chunk.path_in_schema] * -(-chunk.num_values // rows) for chunk in chunks)
        # One row's list may repeat a long value. Left as a dictionary, it can be measured without being written out.
        lists = [c.path_in_schema for c in chunks if longest[c.path_in_schema] * (c.num_values - rows) > GIGABYTE // 4]
        yield from _reader(stream, metadata, lists).iter_batches(_rows_at_once(row_bytes), [group], use_threads=False)


def _longest_values(stream: IO[bytes], metadata: Any, group: int) -> dict[str, int]:
    """For each column that is not stored value by value, the most bytes that one of its values can have."""
    longest = {}
    for chunk in _chunks(metadata, group):
        name = chunk.path_in_schema
        is_shared = any("DICTIONARY" in each for each in chunk.encodings)
        if "DELTA_BYTE_ARRAY" in chunk.encodings or (is_shared and chunk.physical_type == "FIXED_LEN_BYTE_ARRAY"):
            longest[name] = chunk.total_uncompressed_size
        elif is_shared and chunk.physical_type == "BYTE_ARRAY":
            # The first rows that hold a value come with the whole dictionary.
            batches = _reader(stream, metadata, [name]).iter_batches(_PROBE_ROWS, [group], [name], use_threads=False)
            dictionaries = (each for batch in batches for each in _dictionaries(batch.columns) if len(each))
            longest[name] = next((int(_sizes(each, False).max()) for each in dictionaries), 0)
    return longest


def _reader(stream: IO[bytes], metadata: Any, as_dictionaries: list[str]) -> Any:
    return parquet.ParquetFile(
        stream, metadata=metadata, read_dictionary=as_dictionaries, buffer_size=1 << 20, pre_buffer=False
    )


def _chunks(metadata: Any, only: int | None = None) -> Iterator[Any]:
    for group in map(metadata.row_group, range(metadata.num_row_groups) if only is None else [only]):
        yield from map(group.column, range(group.num_columns))


def _least_size(chunk: Any) -> int:
    return int(max(chunk.total_uncompressed_size, _BYTES_PER_VALUE * chunk.num_values))


def _rows_at_once(row_bytes: int) -> int:
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(1, row_bytes)))


def _dictionaries(arrays: list[Any]) -> Iterator[Any]:
    for array in arrays:
        if isinstance(array, pa.DictionaryArray):
            yield array.dictionary
        elif isinstance(array, pa.StructArray):
            yield from _dictionaries(array.flatten())
        elif hasattr(array, "values"):
            yield from _dictionaries([array.values])


def _row_sizes(batch: Any, text_only: bool) -> NDArray[np.int64]:
    return _sizes(batch.to_struct_array(), text_only)


def _sizes(array: Any, text_only: bool) -> NDArray[np.int64]:
    """The bytes in each value or, with `text_only`, its characters. Each element of a list counts too."""
    if isinstance(array, pa.DictionaryArray):
        of_entries = np.append(_sizes(array.dictionary, text_only), 0)
        return np.asarray(of_entries[array.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
    if isinstance(array, pa.StructArray):
        return sum((_sizes(field, text_only) for field in array.flatten()), np.zeros(len(array), np.int64))
    if isinstance(array, pa.ListArray | pa.LargeListArray):
        totals = np.concatenate(([0], np.cumsum(_sizes(array.values, text_only) + 1)))
        return np.asarray(np.diff(totals[array.offsets.to_numpy()]))
    if isinstance(array, pa.StringViewArray):
        array = array.cast(pa.large_string())
    is_text = isinstance(array, pa.StringArray | pa.LargeStringArray)
    if is_text or (isinstance(array, pa.BinaryArray | pa.LargeBinaryArray) and not text_only):
        lengths = (compute.utf8_length if text_only else compute.binary_length)(array)
        return np.asarray(lengths.fill_null(0), np.int64)
    return np.zeros(len(array), np.int64)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores a class as a number, and its name in the schema."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in features.items()
        if isinstance(feature, dict) and feature.get("names")
    }
