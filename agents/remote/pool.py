"""Several workers on this machine that share a list of jobs."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import Protocol, TypeVar

from msgspec.structs import replace

from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.links import chosen_worker
from rirl.agents.remote.messages import GamesPlayed, Job, PlayJob, Result
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.policies import PlayedGame
from rirl.agents.system.processes import cores

R = TypeVar("R")

GAMES_A_JOB = 32
MOST_WORKERS = 8
"""By default. Each holds its own torch, of half a gigabyte or more."""


class WorkerPool(Protocol):
    size: int

    def each(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Result]]:
        """Each job's place in `jobs` and its result, as they finish. A failure raises."""

    def close(self) -> None: ...


class LocalPool:
    def __init__(self, size: int | None = None, plugins: Sequence[str] = ()) -> None:
        usual = 1 if chosen_worker() else min(cores(), MOST_WORKERS)
        self.size = size or usual
        self._plugins, self._workers = plugins, list[Worker]()

    def each(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Result]]:
        while len(self._workers) < min(self.size, len(jobs)):
            self._workers.append(Worker(self._plugins))
        waiting, busy = list(enumerate(jobs))[::-1], dict[Worker, tuple[int, Ticket]]()
        while waiting or busy:
            for worker in self._workers:
                if worker not in busy and waiting:
                    place, job = waiting.pop()
                    busy[worker] = place, worker.submit(job)
                worker.poll(wait=0.02 / len(self._workers))
                if worker in busy and not busy[worker][1].open:
                    place, ticket = busy.pop(worker)
                    if ticket.result is None:
                        raise RirlError(ticket.failure)
                    yield place, ticket.result

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


def results(pool: WorkerPool, jobs: Sequence[Job], kind: type[R]) -> list[R]:
    """In the order of `jobs`."""
    finished = dict(pool.each(jobs))
    return [result for place in sorted(finished) if isinstance(result := finished[place], kind)]


def equal_share(count: int, pool: WorkerPool) -> int:
    """The games in each job, so that all of `pool` is equally busy."""
    return ceil(count / pool.size / ceil(count / pool.size / GAMES_A_JOB))


def shared_out(
    job: PlayJob, size: int, pool: WorkerPool, advance: Callable[[int], None]
) -> list[PlayedGame]:
    """The games of `job`, played `size` at a time. `advance` hears of each part's games."""
    count = len(job.starts)
    parts = [replace(job, starts=job.starts[n : n + size]) for n in range(0, count, size)]
    games = {}
    for place, played in pool.each(parts):
        assert isinstance(played, GamesPlayed)
        games[place] = played.games
        advance(len(played.games))
    return [game for place in sorted(games) for game in games[place]]
