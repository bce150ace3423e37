"""Which packages and programs are installed, and whether a GPU can compute."""

import platform
import subprocess
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.util import find_spec

from packaging.requirements import Requirement

from parakh.corpus.settings import Settings
from parakh.corpus.torch_device import has_gpu
from parakh.curation.enrichment.ocr import installed_languages, tesseract_code
from parakh.curation.variants.wordnet import SYSTEM_WORDNET
from parakh.doctor.checks import Check

_EXTRAS = {
    "models": "translation, evidence, topics and rewritten variants",
    "train": "neural detectors",
    "annotate": "Label Studio",
    "datasets": "the datasets library",
    "cluster": "Dask clusters",
}


def installed(settings: Settings) -> Iterator[Check]:
    yield Check("parakh", "ok", f"{version('parakh')} on Python {platform.python_version()}")
    for extra, purpose in _EXTRAS.items():
        if lacking := ", ".join(missing_packages(extra)):
            remedy = f"run `pip install '.[{extra}]'` in Parakh's folder"
            yield Check(f"extra {extra}", "missing", f"For {purpose}. It lacks {lacking}: {remedy}.")
        else:
            yield Check(f"extra {extra}", "ok", f"For {purpose}")
    yield _tesseract(settings.languages)
    if SYSTEM_WORDNET.is_dir():
        yield Check("wordnet", "ok", "For more English synonyms")
    else:
        yield Check("wordnet", "missing", "For more English synonyms: install wordnet-base.")
    if find_spec("torch"):
        yield _gpu()


def missing_packages(extra: str) -> list[str]:
    """Those that are absent or too old."""
    listed = map(Requirement, requires("parakh") or ())
    needed = [
        one for one in listed if one.marker and "extra" in str(one.marker) and one.marker.evaluate({"extra": extra})
    ]
    # NVIDIA's libraries matter only on a GPU, where the check of each model shows their lack.
    return [f"{one.name}{one.specifier}" for one in needed if not (one.name.startswith("nvidia") or _is_met(one))]


def _is_met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(version(requirement.name), prereleases=True)
    except PackageNotFoundError:
        return False


def _tesseract(languages: list[str]) -> Check:
    try:
        installed = installed_languages()
    except (OSError, subprocess.SubprocessError) as error:
        return Check("tesseract", "failed", f"It does not run ({error}): install it again.")
    if lacking := sorted(set(map(tesseract_code, languages)).difference(installed)):
        packages = " ".join(f"tesseract-ocr-{code}" for code in lacking)
        return Check("tesseract", "missing", f"For the text in pictures: install {packages}.")
    return Check("tesseract", "ok", f"Reads {', '.join(languages)} in pictures")


def _gpu() -> Check:
    try:
        import torch
    except (ImportError, OSError) as error:
        return Check("gpu", "failed", f"torch cannot be loaded ({error}): install it again.")
    if has_gpu():
        return Check("gpu", "ok", torch.cuda.get_device_name())
    if gpu_is_present():
        remedy = "install a build of torch that suits the card and its driver"
        return Check("gpu", "warning", f"There is one, but torch {torch.__version__} cannot compute on it: {remedy}.")
    return Check("gpu", "missing", "None was found, so the models run on the CPU.")


def gpu_is_present() -> bool:
    """CTranslate2 sees a card even where torch was built without CUDA."""
    import torch

    if torch.cuda.is_available() or not find_spec("ctranslate2"):
        return torch.cuda.is_available()
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())
