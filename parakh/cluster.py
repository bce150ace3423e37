"""A Dask cluster as the steps' executor."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version

from parakh.corpus.errors import ParakhError

_CONNECT_SECONDS = 10
# Workers that a batch system starts may be some time coming.
_WORKER_SECONDS = 600


@contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor, and the number of batches that it can work on at once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ParakhError("--cluster needs Dask: run `pip install '.[cluster]'` in Parakh's folder.") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ParakhError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError:
            raise ParakhError(f"No worker has joined the scheduler at {address}.") from None
        _check_versions(client.run(version, "parakh", on_error="return"))
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except KilledWorker:
            raise ParakhError("One batch has killed several workers, perhaps for lack of memory.") from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise ParakhError(f"The scheduler at {address} was lost. Run the command again to go on.") from None


def _check_versions(by_worker: dict[str, object]) -> None:
    own = version("parakh")
    for worker, theirs in by_worker.items():
        if theirs != own:
            found = "no Parakh" if isinstance(theirs, PackageNotFoundError) else f"Parakh {theirs}"
            raise ParakhError(f"The worker {worker} has {found}. Install Parakh {own} on every worker.")
