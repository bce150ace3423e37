"""From a workspace to a published dataset, and from a published dataset back to its texts."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.api.access import Access
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import REPORT_FILE
from parakh.corpus.releases import Audit, dataset_folder
from parakh.corpus.runner import Progress, silent
from parakh.corpus.sources import DEFAULT_DELAY
from parakh.datasets_card.release import Release, release_folder, write_release

if TYPE_CHECKING:
    from parakh.datasets_card.publishing import Published
    from parakh.hydration import Hydrated
    from parakh.workbench.differences import Differences


class Releasing(Access):
    def audit(self) -> Audit:
        """Bring labels and splits up to date, and look for leaks and shortcuts."""
        from parakh.pipeline import Pipeline
        from parakh.workbench.search.findings import audit_as_it_stands

        with self._writing() as runner:
            Pipeline(runner).prepare_release()
            return audit_as_it_stands(runner)

    def release(self, version: str, *, public: bool = False) -> Release:
        """Bring labels and splits up to date, and write releases/NAME-VERSION.

        Args:
            version: A new version, such as "1.0".
            public: Hold only what each source's `share` allows.
        """
        from parakh.curation.splitting.members import make_final
        from parakh.pipeline import Pipeline
        from parakh.provenance import provenance, what_is_behind
        from parakh.workbench.search.findings import keep_audit

        with self._writing() as runner:
            corpus = runner.corpus
            release_folder(corpus, version)
            pipeline = Pipeline(runner)
            reports = pipeline.prepare_release()
            made = provenance(corpus, pipeline.unfinished())
            written = write_release(runner, version, public, made)
            make_final(corpus)
            keep_audit(runner, written.audit, corpus.store.revision())
            written.notes += what_is_behind(corpus, pipeline, reports, made.unfinished_steps)
            return written

    def diff(self, before: str, after: str) -> "Differences":
        """The rows that were added, removed, relabelled, moved or reworded between two releases, with the reasons.

        Args:
            before: A version of this workspace, a release's folder, or OWNER/NAME[@VERSION] on the Hub.
            after: Another.
        """
        from parakh.workbench.differences import differences

        with self._reading() as corpus:
            return differences(str(before), str(after), corpus)

    def publish(self, version: str, repository: str, *, private: bool = True) -> "Published":
        """Upload a public-form release to the Hugging Face Hub, and tag it.

        Args:
            version: A release that was made with `public=True`.
            repository: OWNER/NAME on the Hub.
            private: Whether only its owner may see the repository.
        """
        from parakh.datasets_card.publishing import publish
        from parakh.pipeline import curate

        with self._writing() as runner:
            curate(runner, only=["dedup"])  # which applies the takedowns
        with self._reading() as corpus:
            return publish(corpus, version, repository, private)

    def report(self, out: str | PathLike[str] | None = None) -> Path:
        """Write the curator's page.

        Args:
            out: By default, report.html in the workspace. No file but an earlier report is overwritten.
        """
        from parakh.pipeline import Pipeline
        from parakh.report import is_report, write_report

        path = Path(out).expanduser().resolve() if out else self.root / REPORT_FILE
        if path.exists() and not is_report(path):
            raise ParakhError(f"{path} exists, and is not a report. Name another file.")
        with self._writing() as runner:
            Pipeline(runner).prepare_release()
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
    """Copy a public release, a folder or a Hub name, with what it withholds fetched from the publishers.

    Args:
        dataset: A release's folder, or OWNER/NAME[@VERSION] on the Hub.
        out: A new folder. By default, NAME-VERSION-hydrated.
        allow: The private sites that may be fetched.
        delay: Seconds between requests to one site.
        progress: Called with a task's name, how much of it is done, and its size if that is known.
    """
    from parakh import hydration

    return hydration.hydrate(dataset_folder(dataset), Path(out) if out else None, allow, delay, progress)
