"""`parakh doctor`: what is installed, and whether each model works, before a long run finds out."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from parakh.api.workspace import Workspace
from parakh.corpus.errors import ModelUnavailableError, ParakhError
from parakh.corpus.folder import SETTINGS_FILE, Corpus
from parakh.corpus.runner import Failure
from parakh.doctor.checks import Check
from parakh.doctor.installation import gpu_is_present, installed, missing_packages

if TYPE_CHECKING:
    from parakh.doctor.trials import Outcome


def examine(root: Path, models: bool = True) -> Iterator[Check]:
    """Each check as soon as it is done. Outside a workspace, the default settings are tried."""
    if not root.is_dir():
        raise ParakhError(f"{root} is not a folder.")
    with TemporaryDirectory() as spare:
        corpus = Corpus(root if (root / SETTINGS_FILE).is_file() else Workspace.init(spare).root, only_reading=True)
        with closing(corpus.db):
            yield from installed(corpus.settings)
            if models and not missing_packages("models"):
                from parakh.doctor.trials import Trials

                yield from (_tried(name, trial) for name, trial in Trials(corpus))


def _tried(name: str, trial: Callable[[], Outcome]) -> Check:
    try:
        status, detail, on_gpu = trial()
    except ModelUnavailableError as error:
        return Check(name, "failed", f"{error}.")
    except Exception as error:  # however one model breaks, the others are still tried
        failure = Failure.of(error)
        failure.log(name)
        return Check(name, "failed", failure.message.partition("\n")[0])
    if on_gpu is False and gpu_is_present():
        cause = "It cannot use the GPU, and runs on the CPU: `parakh -v doctor` shows why"
        return Check(name, "warning" if status == "ok" else status, f"{detail}. {cause}.")
    return Check(name, status, f"{detail}. It runs on the GPU." if on_gpu else detail)
