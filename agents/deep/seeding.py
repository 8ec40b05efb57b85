"""The global random generators, which users' functions and torch's initialisers draw from."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np
import torch
from torch import Tensor

CPU = torch.device("cpu")
GENERATORS = RLock()
"""The worker's threads share them."""


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Seed torch's, NumPy's and Python's, and put them back afterwards."""
    accelerators, kind = ([], "cuda") if device.type == "cpu" else ([device], device.type)
    with GENERATORS, torch.random.fork_rng(accelerators, device_type=kind):
        python_state, numpy_state = random.getstate(), np.random.get_state()
        torch.manual_seed(seed)
        random.seed(seed)
        np.random.seed(divmod(seed, 2**32))
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


def generator_states(device: torch.device) -> list[object]:
    states = [torch.get_rng_state()]
    if device.type != "cpu":
        states.append(torch.get_device_module(device).get_rng_state(device))
    numpy_state = [np.asarray(part).tobytes() for part in np.random.get_state()]
    return [random.getstate(), numpy_state, *(state.numpy().tobytes() for state in states)]


def reproducibly(
    compute: Callable[[slice], Tensor], seeds: Callable[[], list[int]], device: torch.device
) -> Tensor:
    """All rows of a batch at once. If that draws random numbers, each row under its own seed.

    A row's draws then do not depend on which other rows share its batch.
    """
    with GENERATORS:
        before = generator_states(device)
        together = compute(slice(None))
        if generator_states(device) == before:
            return together
    rows = []
    for n, seed in enumerate(seeds()):
        with seeded(seed, device):
            rows.append(compute(slice(n, n + 1)))
    return torch.cat(rows)
