"""Where a call's jobs run. Every pool ends with the call that opened it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from rirl.agents.atari.games import known_games
from rirl.agents.atari.moves import SPARE_CORES, SpareCores
from rirl.agents.remote.pool import LocalPool, WorkerPool
from rirl.agents.specs.errors import InputError, needing_extra
from rirl.agents.system.plugins import plugins_among
from rirl.app.api.arguments import integer_in
from rirl.app.api.attacks import is_live_attack
from rirl.app.api.policy import Policy

LARGEST_POOL = 256
MOST_RUNS = 1000
LIVE_IS_LOCAL = (
    "a live object runs in this process; for workers or a cluster, "
    "put it in a file and name it as py:FILE.py:NAME"
)


def checked_workers(workers: int | None) -> int | None:
    return None if workers is None else integer_in("workers", workers, 1, LARGEST_POOL)


def open_pool(workers: int | None, cluster: str | None, plugins: Sequence[str] = ()) -> WorkerPool:
    workers = checked_workers(workers)
    if cluster is None:
        return LocalPool(workers, plugins)
    with needing_extra("cluster", "--cluster"):
        from rirl.agents.worker.cluster import ClusterPool
    return ClusterPool(cluster, plugins)


def any_live(used: Iterable[object]) -> bool:
    return any(x.live if isinstance(x, Policy) else is_live_attack(x) for x in used)


def plugins_of(used: Iterable[object]) -> list[str]:
    names = (x.source if isinstance(x, Policy) else x for x in used)
    return plugins_among(name for name in names if isinstance(name, str))


def pool_for(
    used: Sequence[object], workers: int | None, cluster: str | None = None
) -> closing[WorkerPool]:
    """A pool that can run the policies and attacks in `used`."""
    if not any_live(used):
        return closing(open_pool(workers, cluster, plugins_of(used)))
    if cluster is not None or checked_workers(workers) not in (None, 1):
        raise InputError(LIVE_IS_LOCAL)
    from rirl.agents.worker.in_process import InProcessPool

    return closing(InProcessPool(plugins_of(used)))


@contextmanager
def spare_cores(game: str, workers: int | None) -> Iterator[None]:
    """Helper processes for this process's searches. Each ends once nothing refers to it."""
    hired, before = SpareCores(), SPARE_CORES.idle
    SPARE_CORES.idle = hired.idle
    try:
        if game in known_games():
            hired.hire(game, workers)
        yield
    finally:
        SPARE_CORES.idle = before
        hired.idle.clear()
