"""Hardening: training on states that are shifted as a transferred direction would shift them."""

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep.network import QNetwork
from rirl.agents.robustness.attacks import doubt_slopes, unit

CLEAN_SHARE = 0.5
"""Of the runs in a batch. They keep the clean score up."""


def shift_sizes(runs: int, largest: float, rng: np.random.Generator) -> Tensor:
    """A signed 2-norm for each run."""
    sizes = rng.uniform(-largest, largest, runs) * (rng.random(runs) >= CLEAN_SHARE)
    return torch.from_numpy(sizes.astype(np.float32))


def hardened_scores(network: QNetwork, pixels: Tensor, sizes: Tensor) -> Tensor:
    """Score runs of uint8 states, each run shifted along the loss gradient of another run.

    A run's own gradient would teach the policy to read its label off the shift.
    """
    steps = len(pixels) // len(sizes)
    slopes, _ = doubt_slopes(network, pixels[::steps] / 255, None)
    levels = network.centre(pixels)
    shifts = (unit(slopes).roll(1, 0) * (255 * sizes)[:, None, None, None]).to(levels.dtype)
    torch.unflatten(levels, 0, (-1, steps)).add_(shifts[:, None])
    darkest = -network.mean_frame.to(levels.dtype)
    return network.from_centred(levels.clamp_(darkest, darkest + 255))
