"""Hardening: training on states that are shifted as a transferred direction would shift them."""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from torch import Tensor

from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.robustness.attacks import doubt_slopes, unit

CLEAN_SHARE = 0.25
"""Of the runs in a batch. They keep the clean score up."""
CLOUD_BLOCKS = 256


def clouds() -> Tensor:
    """A tall (rows, 84, 4) strip of noise, blurred anew in space and time every 84 rows.

    A policy's own gradients are fine-grained, and lie only where it looks. Other policies' are
    smoother, and lie anywhere.
    """
    rng, blocks = np.random.default_rng(0), []
    for _ in range(CLOUD_BLOCKS):
        blur = rng.uniform(0, 1.2, 3) ** 2 * (1, 2, 1)
        block = gaussian_filter(rng.standard_normal((SIDE, SIDE, STACK), np.float32), blur)
        patches = gaussian_filter(rng.standard_normal((SIDE, SIDE, 1), np.float32), (6, 6, 0))
        block *= np.exp(rng.uniform(0, 1) * patches / patches.std())
        blocks.append(block / block.std())
    return torch.from_numpy(np.concatenate(blocks))


class Hardening:
    def __init__(self, network: QNetwork, largest: float) -> None:
        self._network, self._largest = network, largest
        self._clouds = clouds().to(network.mean_frame.device)

    def sample(self, segments: int, rng: np.random.Generator) -> Tensor:
        """For each run: the signed 2-norms of its gradient and its cloud, and the cloud's row."""
        sizes = rng.uniform(0, self._largest, segments) * (rng.random(segments) >= CLEAN_SHARE)
        angles = rng.uniform(0, 2 * np.pi, segments)
        rows = rng.integers(len(self._clouds) - SIDE, size=segments)
        drawn = np.array([sizes * np.cos(angles), sizes * np.sin(angles), rows], np.float32)
        return torch.from_numpy(drawn).to(self._clouds.device)

    def scores(self, pixels: Tensor, drawn: Tensor) -> Tensor:
        """Score runs of uint8 states, each shifted by a cloud and by another run's gradient.

        A run's own gradient would teach the policy to read its label off the shift.
        """
        network, steps = self._network, len(pixels) // drawn.shape[1]
        along, across = drawn[:2, :, None, None, None]
        slopes, _ = doubt_slopes(network, pixels[::steps] / 255, None)
        rows = drawn[2, :, None].long() + torch.arange(SIDE, device=drawn.device)
        cloud = self._clouds[rows].permute(0, 3, 1, 2)
        shifts = 255 * (along * unit(slopes).roll(1, 0) + across * unit(cloud))
        levels = network.centre(pixels)
        torch.unflatten(levels, 0, (-1, steps)).add_(shifts.to(levels.dtype)[:, None])
        darkest = -network.mean_frame.to(levels.dtype)
        return network.from_centred(levels.clamp_(darkest, darkest + 255))
