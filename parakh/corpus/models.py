"""Which checkpoints a workspace uses, and where their files are."""

import hashlib
import os
import time
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path
from threading import RLock
from typing import cast

from pydantic import RootModel

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.errors import ModelUnavailableError, ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.settings.models import Direction, TranslationModel
from parakh.corpus.steps import digest

_SMALL_FILES = ["*.json", "*.model", "*.spm", "vocab.txt", "merges.txt", "README.md"]
_RETRY_SECONDS = 30
_SAMPLES = 64


class Models(Strict):
    """Hub names or absolute folders."""

    embedder: str
    contradiction_model: str
    entailment_model: str
    masked_lm: str
    paraphraser: str
    picture_model: str
    translators: dict[Direction, TranslationModel]


def chosen_models(corpus: Corpus) -> Models:
    """The preset's checkpoints, with those that the settings name in their place."""
    settings = corpus.settings
    preset = os.environ.get("PARAKH_MODELS") or settings.models
    if preset not in presets():
        raise ParakhError(f"PARAKH_MODELS is '{preset}'. The presets are {' and '.join(presets())}.")

    def located(name: str) -> str:
        folder = corpus.root / Path(name).expanduser()
        return str(folder.resolve()) if folder.is_dir() else name

    translators = dict(presets()[preset].translators)
    if for_all := settings.translation.model:
        translators = {way: for_all for code in settings.languages for way in (f"{code}-en", f"en-{code}")}
    translators = {
        way: one.model_copy(update={"model": located(one.model)})
        for way, one in (translators | settings.translation.directions).items()
    }
    named = {role: located(name) for role, name in settings.checkpoints if name}
    return presets()[preset].model_copy(update={**named, "translators": translators})


@cache
def presets() -> dict[str, Models]:
    return read_toml(Path(__file__).parent / "data" / "models.toml", RootModel[dict[str, Models]]).root


def model_name(checkpoint: str) -> str:
    """What to call a checkpoint in results, which never name a folder of the curator's machine."""
    return Path(checkpoint).name if Path(checkpoint).is_absolute() else checkpoint


def cache_folder() -> Path:
    """Where converted models are kept, for all workspaces."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("PARAKH_CACHE") or user_cache_path("parakh")).expanduser()


def checkpoint_folder(checkpoint: str) -> Path:
    """The folder itself, or the hub's files, downloaded with one copy of the weights."""
    if Path(checkpoint).is_absolute():
        return Path(checkpoint)
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(checkpoint, allow_patterns=[*_SMALL_FILES, "*.safetensors"]))
    if not any(folder.glob("*.safetensors")):
        snapshot_download(checkpoint, revision=folder.name, allow_patterns=["*pytorch_model*.bin"])
    return folder


def content_digest(files: Iterable[Path]) -> str:
    """A hash of every byte of a checkpoint's files. In a folder of the user's, it takes half a second a gigabyte."""
    return digest([_sha256(path.resolve()) for path in files]).hex()


def _sha256(path: Path) -> str:
    if path.parent.name == "blobs" and len(path.name) == 64:  # the Hub's cache names large files by this very hash
        return path.name
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sampled_digest(files: Iterable[Path]) -> str:
    """How 0.1.0 knew a checkpoint's files. It reads 256 kB of each, and so misses a change to a few weights."""
    pieces = []
    for path in files:
        with path.open("rb") as file:
            for part in range(_SAMPLES):
                file.seek(path.stat().st_size * part // _SAMPLES)
                pieces.append(file.read(4096).hex())
    return digest(pieces).hex()


@contextmanager
def loading(checkpoint: str) -> Iterator[None]:
    """Quieten the libraries, and turn their many ways of failing into one line with a remedy."""
    name = model_name(checkpoint)
    try:
        import huggingface_hub.utils as hub
        from huggingface_hub import errors

        hub.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        with hub.disable_progress_bars(), warnings.catch_warnings(action="ignore"):  # type: ignore[attr-defined]
            yield
    except ImportError as error:
        raise ModelUnavailableError(
            f"{name} needs {error.name}: run `pip install '.[models]'` in Parakh's folder"
        ) from error
    except ParakhError, MemoryError:
        raise
    except errors.GatedRepoError as error:
        raise ModelUnavailableError(f"{name} is gated: accept its terms on the Hub and set HF_TOKEN") from error
    except (errors.HfHubHTTPError, errors.LocalEntryNotFoundError, errors.HFValidationError) as error:
        remedy = "check its name, the connection and HF_TOKEN, or name a folder that holds it in parakh.toml"
        raise ModelUnavailableError(f"{name} cannot be downloaded: {remedy}") from error
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise ModelUnavailableError(f"{name} cannot be loaded ({cause}): name another in parakh.toml") from error


def once_a_process[**Arguments, Loaded](load: Callable[Arguments, Loaded]) -> Callable[Arguments, Loaded]:
    """Keep what was loaded. A failure is kept for a while too, so that each batch does not ask the hub again."""
    loaded: dict[Hashable, Loaded] = {}
    failed: dict[Hashable, tuple[float, str]] = {}
    lock = RLock()

    @wraps(load)
    def remembered(*arguments: Hashable) -> Loaded:
        with lock:
            if arguments in failed and time.monotonic() < failed[arguments][0]:
                raise ModelUnavailableError(failed[arguments][1])
            if arguments not in loaded:
                try:
                    loaded[arguments] = cast(Callable[..., Loaded], load)(*arguments)
                except ModelUnavailableError as error:
                    failed[arguments] = time.monotonic() + _RETRY_SECONDS, str(error)
                    raise
            return loaded[arguments]

    return cast(Callable[Arguments, Loaded], remembered)
