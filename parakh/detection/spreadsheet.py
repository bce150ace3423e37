"""Predictions as a CSV file that a spreadsheet opens safely."""

import csv
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from parakh.modeling.runs.predict import Prediction

_COLUMNS = [field.name for field in fields(Prediction) if field.name != "fact_checks"]
_STARTS_OF_FORMULAS = ("=", "+", "-", "@", "\t", "\r")


def write_predictions(predictions: Sequence[Prediction], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Excel needs the byte-order mark to read Indic text.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        writer.writerows([_inert(getattr(one, name)) for name in _COLUMNS] for one in predictions)


def _inert(cell: object) -> object:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_OF_FORMULAS) else cell
