"""Predictions as a CSV file that a spreadsheet opens safely."""

import csv
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from parakh.modeling.runs.predict import FactCheck, Prediction

_COLUMNS = [field.name for field in fields(Prediction) if field.name != "fact_checks"]
_OF_A_CHECK = [field.name for field in fields(FactCheck)]
_STARTS_OF_FORMULAS = ("=", "+", "-", "@", "\t", "\r")


def write_predictions(predictions: Sequence[Prediction], path: Path) -> None:
    """A row has room only for its best fact-check."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Excel needs the byte-order mark to read Indic text.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        looked = any(one.fact_checks is not None for one in predictions)
        writer.writerow([*_COLUMNS, *(f"fact_check_{name}" for name in _OF_A_CHECK if looked)])
        for one in predictions:
            best = one.fact_checks[0] if one.fact_checks else None
            cells = [getattr(one, name) for name in _COLUMNS]
            writer.writerow(map(_inert, cells + [getattr(best, name, None) for name in _OF_A_CHECK if looked]))


def _inert(cell: object) -> object:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_OF_FORMULAS) else cell
