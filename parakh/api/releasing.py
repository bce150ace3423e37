"""From a workspace to a published dataset, and from a published dataset back to its texts."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.api.access import Access
from parakh.corpus.releases import Audit, dataset_folder
from parakh.corpus.runner import Progress, silent
from parakh.corpus.sources import DEFAULT_DELAY
from parakh.datasets_card.release import Release, audit, release_folder, write_release
from parakh.datasets_card.rights import take_down

if TYPE_CHECKING:
    from parakh.datasets_card.publishing import Published
    from parakh.hydration import Hydrated


class Releasing(Access):
    def audit(self) -> Audit:
        """Bring labels and splits up to date, and look for leaks and shortcuts."""
        from parakh.pipeline import curate

        with self._writing() as runner:
            curate(runner, only=["balance"])
            return audit(runner)

    def release(self, version: str, *, public: bool = False) -> Release:
        """Bring labels and splits up to date, and write releases/NAME-VERSION."""
        from parakh.pipeline import curate
        from parakh.provenance import provenance

        with self._writing() as runner:
            release_folder(runner.corpus, version)
            curate(runner, only=["balance"])
            return write_release(runner, version, public, provenance(runner.corpus))

    def take_down(self, id_or_url: str, *, reason: str = "") -> list[str]:
        """Keep an item out of every later release. Gives the ids that it names today."""
        with self._reading() as corpus:
            return take_down(corpus, id_or_url, reason)

    def publish(self, version: str, repository: str, *, private: bool = True) -> "Published":
        """Upload a public-form release to the Hugging Face Hub, and tag it."""
        from parakh.datasets_card.publishing import publish

        with self._reading() as corpus:
            return publish(corpus, version, repository, private)

    def report(self, out: str | PathLike[str] | None = None) -> Path:
        """Write the curator's page: by default, report.html in the workspace."""
        from parakh.pipeline import curate
        from parakh.report import write_report

        path = Path(out).expanduser().resolve() if out else self.root / "report.html"
        with self._writing() as runner:
            curate(runner, only=["balance"])
            write_report(runner, path)
        return path


def hydrate(
    dataset: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    allow: Sequence[str] = (),
    delay: float = DEFAULT_DELAY,
    progress: Progress = silent,
) -> "Hydrated":
    """Copy a public release, a folder or a Hub name, with what it withholds fetched from the publishers."""
    from parakh import hydration

    return hydration.hydrate(dataset_folder(dataset), Path(out) if out else None, allow, delay, progress)
