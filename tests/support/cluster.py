"""A real Dask scheduler and worker processes, on loopback."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager

from tests.support.studio import free_port

_DASK = [sys.executable, "-m", "dask"]


@contextmanager
def dask_cluster(folder, workers=2):
    """The address, the scheduler and the workers. They start in `folder`, which need not hold the workspace."""
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        ["scheduler", "--port", str(port), *local],
        *[["worker", address, "--nthreads", "1", "--no-nanny", *local]] * workers,
    ]
    with ExitStack() as stack:
        processes = []
        for command in commands:
            processes.append(
                stack.enter_context(subprocess.Popen([*_DASK, *command], cwd=folder, stderr=subprocess.DEVNULL))
            )
            stack.callback(processes[-1].kill)
        from distributed import Client

        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, 120)
        yield address, processes[0], processes[1:]
