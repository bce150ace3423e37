"""Detectors with their default settings: the score on `fair`, flips under harmless changes, and abstentions.

python -m benchmarks.fair_detection [--validation] [--minutes N] [--set KEY=VALUE] SET [MODEL...]

Each model is trained on the config `all`, and a finished run is used again. With --validation no test row is scored.
"""

import argparse
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import parakh
from benchmarks.releases import IMPORTS, benchmark_folder, release
from parakh.detection.tables import percent

SETS: dict[str, tuple[str, dict[str, Any]]] = {
    "claims-and-headlines": ("derived-claims-vs-headlines/data.csv.gz", {}),
    "malayalam": ("malayalam-dravidianlangtech/Task-1_*", {"language": "ml"}),
    "urdu": ("urdu-bend-the-truth/dataset.zip", {"language": "ur"}),
}
_LANGUAGES = ["hi", "gu", "mr", "ml", "ur"]
_SKIP = ["enrich", "translate", "evidence", "augment"]


def curated(name: str) -> Path:
    """A set as a curator would release it, split by story."""
    folder = benchmark_folder() / "curated" / name
    if not folder.is_dir():
        pattern, options = SETS[name]
        with TemporaryDirectory() as scratch:
            workspace = parakh.Workspace.init(Path(scratch, name))
            # A set in one language has no translations to find, so its stories are joined by wording alone.
            skip = [*_SKIP, "embed"] if "language" in options else _SKIP
            settings = f'name = "{name}"\nlanguages = {_LANGUAGES}\nskip = {skip}\n'
            (workspace.root / "parakh.toml").write_text(settings, encoding="utf-8")
            files = sorted(Path(os.environ["PARAKH_EVAL_DATA"], "labelled").glob(pattern))
            workspace.import_files(*files, source=name, **options)
            workspace.curate()
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(workspace.release("1").path, folder)
    return folder


def report(name: str, model: str, split: str, minutes: float, settings: dict[str, Any]) -> None:
    dataset = curated(name) if name in SETS else release(name)
    out = benchmark_folder() / "fair" / name / "-".join([model, *map("=".join, settings.items())])
    detector = parakh.train(model, dataset, out, **settings | ({"minutes": minutes} if model == "auto" else {}))
    result, record = detector.evaluate(dataset, split=split), detector.record
    seconds = sum(one.cpu_seconds or 0 for one in record.leaderboard) or record.cpu_seconds
    print(f"{name}, {model}, {split}: {record.rows['train']:,} training rows, {seconds / 60:.1f} CPU minutes")
    for title, scored in (("fair", result.fair), ("all", result)):
        if scored:
            ours, linear = scored.metrics["macro_f1"], scored.baseline["macro_f1"]
            print(f"  {title}, {scored.rows:,} rows: macro-F1 {ours}, linear {linear}, gain {scored.gain}")
    for change, one in result.flips.items():
        print(f"  {change}: {one.abstained} of {one.rows} declined, and {percent(one.share)} of the rest flip")
    print("  abstained:", result.abstained, *(f"\n  {one}" for one in record.leaderboard), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("name", choices=[*SETS, *IMPORTS])
    parser.add_argument("models", nargs="*", default=["auto"])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--validation", action="store_true")
    asked = parser.parse_args()
    for each in asked.models:
        overrides = dict(pair.split("=") for pair in asked.set)
        report(asked.name, each, "validation" if asked.validation else "test", asked.minutes, overrides)
