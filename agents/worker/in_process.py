"""A pool that runs jobs in the calling process, where live objects are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch

from rirl.agents.deep.devices import pick_device
from rirl.agents.deep.seeding import seeded
from rirl.agents.remote import messages
from rirl.agents.system.plugins import allow, welcome
from rirl.agents.worker.jobs import run_job


class InProcessPool:
    def __init__(self, plugins: Sequence[str] = ()) -> None:
        self.size = 1
        allow(plugins)
        welcome(object(), reimport=False)

    def each(self, jobs: Sequence[messages.Job]) -> Iterator[tuple[int, messages.Result]]:
        for place, job in enumerate(jobs):
            with torch_left_alone():
                result = run_job(job, lambda _: None)
            yield place, result

    def close(self) -> None:
        pass


@contextmanager
def torch_left_alone() -> Iterator[None]:
    """Give a job torch as a worker has it, and then put back the caller's settings and seeds."""
    cudnn = torch.backends.cudnn
    threads, flags = torch.get_num_threads(), (cudnn.deterministic, cudnn.allow_tf32)
    try:
        device = pick_device()
        cards = range(torch.cuda.device_count() if device.type == "cuda" else 0)
        with torch.random.fork_rng(cards), seeded(0, device), torch.inference_mode(False):
            yield
    finally:
        torch.set_num_threads(threads)
        cudnn.deterministic, cudnn.allow_tf32 = flags
