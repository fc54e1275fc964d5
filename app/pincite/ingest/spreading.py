"""Turns on a cluster for one `add`, if the caller may and the site has set one up."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from pincite.domain.errors import UsageError
from pincite.domain.settings import Cluster
from pincite.gate.library.curation import Curator
from pincite.ingest.pool import Pool


@contextmanager
def on_cluster(
    address: str | None, settings: Cluster, curator: Curator
) -> Iterator[tuple[Callable[[Path], Pool] | None, list[str]]]:
    """Yields what makes its pool, and a list that afterwards holds a notice for each worker refused."""
    refusals: list[str] = []
    if address is None:
        yield None, refusals
        return
    curator.allow_cluster()
    if settings == Cluster():
        raise UsageError(
            "--scheduler is off until settings.toml has `authority`, `certificate` and `key` in [cluster]."
        )
    if not find_spec("distributed"):
        raise UsageError("--scheduler needs Dask. Run: pip install 'pincite[cluster]'")
    from pincite.ingest.cluster.pool import ClusterPool
    from pincite.ingest.cluster.scheduler import Scheduler

    with closing(Scheduler(address, settings)) as scheduler:
        record = partial(curator.release_to_cluster, address)
        yield partial(ClusterPool, scheduler=scheduler, on_sending=record), refusals
    refusals += [f"The worker {worker} was refused: it {reason}." for worker, reason in scheduler.refused.items()]
