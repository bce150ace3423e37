import psutil
import pytest

from parakh import ParakhError, Workspace
from tests.support.cluster import dask_cluster
from tests.support.pages import publish, rss
from tests.support.released import WITHOUT_MODELS, add_many
from tests.support.studio import free_port
from tests.support.workspaces import configure, parakh


def test_a_cluster_gives_a_local_runs_results_even_when_a_worker_is_killed(workspace, site, tmp_path):
    site["/feed"] = rss(*publish(site, 40))
    configure(
        workspace,
        {"feeds": [site.url("/feed")], "trusted": True},
        settings=WITHOUT_MODELS,
        skip=["enrich", "translate", "evidence", "picture_fit"],
    )
    workspace.crawl()
    add_many(workspace, range(40), pictures=True)
    add_many(workspace, range(40, 700))
    local, killed, lost = (Workspace(workspace.backup(tmp_path / name)) for name in ("local", "killed", "lost"))
    local.curate()

    def killing(process):
        return lambda task, done, total: task == "language" and done and process.kill()

    with dask_cluster(tmp_path) as (address, scheduler, workers):
        idle = sum(psutil.Process(worker.pid).cpu_times().user for worker in workers)
        assert parakh(workspace, "curate", "--cluster", address).returncode == 0
        assert sum(psutil.Process(worker.pid).cpu_times().user for worker in workers) > idle + 1
        Workspace(killed.root, cluster=address, progress=killing(workers[0])).curate()
        assert workers[0].poll() == -9
        with pytest.raises(ParakhError, match="was lost"):
            Workspace(lost.root, cluster=address, progress=killing(scheduler)).curate()
    lost.curate()
    for other in (workspace, killed, lost):
        assert list(other.export()) == list(local.export())
        assert other.release("1").configs == local.release(other.root.name).configs


def test_a_scheduler_that_is_not_there_is_named(workspace, monkeypatch):
    monkeypatch.setattr("parakh.cluster._CONNECT_SECONDS", 0.2)
    with pytest.raises(ParakhError, match="No Dask scheduler answers"):
        Workspace(workspace.root, cluster=f"tcp://127.0.0.1:{free_port()}").curate()
