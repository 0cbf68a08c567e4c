"""A real Dask cluster, on loopback."""

from contextlib import contextmanager

import pytest


@contextmanager
def local_cluster(workers):
    distributed = pytest.importorskip("distributed", reason="Dask is an optional extra")
    import dask

    with (
        dask.config.set(
            {
                "distributed.scheduler.allowed-failures": 0,
                # By default a worker that takes 15 s to restart is given up for good.
                "distributed.deploy.lost-worker-timeout": "1 hour",
            }
        ),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
        ) as cluster,
    ):
        yield cluster
