"""Hardening: training on states that are shifted as a transferred direction would shift them."""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from torch import Tensor

from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.robustness.attacks import unit
from rirl.agents.robustness.margins import OddsAgainst, gradients_of

CLEAN_SHARE = 0.25
"""Of the segments in a batch. They keep the clean score up."""
NOISE_BLOCKS = 256


def smooth_noise() -> Tensor:
    """A tall (rows, 84, 4) strip of noise, blurred anew in space and time every 84 rows.

    A policy's own gradients are fine-grained, and lie only where it looks. Other policies' are
    smoother, and lie anywhere.
    """
    rng, blocks = np.random.default_rng(0), []
    for _ in range(NOISE_BLOCKS):
        blur = rng.uniform(0, 1.2, 3) ** 2 * (1, 2, 1)
        block = gaussian_filter(rng.standard_normal((SIDE, SIDE, STACK), np.float32), blur)
        patches = gaussian_filter(rng.standard_normal((SIDE, SIDE, 1), np.float32), (6, 6, 0))
        block *= np.exp(rng.uniform(0, 1) * patches / patches.std())
        blocks.append(block / block.std())
    return torch.from_numpy(np.concatenate(blocks))


class Hardening:
    def __init__(self, network: QNetwork, largest: float) -> None:
        self._network, self._largest = network, largest
        self._noise = smooth_noise().to(network.mean_frame.device)

    def sample(self, segments: int, rng: np.random.Generator) -> Tensor:
        """For each segment: the signed 2-norms of its gradient and noise, and the noise's row."""
        sizes = rng.uniform(0, self._largest, segments) * (rng.random(segments) >= CLEAN_SHARE)
        angles = rng.uniform(0, 2 * np.pi, segments)
        rows = rng.integers(len(self._noise) - SIDE, size=segments)
        draws = np.array([sizes * np.cos(angles), sizes * np.sin(angles), rows], np.float32)
        return torch.from_numpy(draws).to(self._noise.device)

    def scores(self, pixels: Tensor, draws: Tensor) -> Tensor:
        """Score segments of uint8 states, each shifted by noise and by another segment's gradient.

        A segment's own gradient would teach the policy to read its label off the shift.
        """
        network, steps = self._network, len(pixels) // draws.shape[1]
        along, across = draws[:2, :, None, None, None]
        gradients = gradients_of(OddsAgainst(), network, pixels[::steps] / 255)
        rows = draws[2, :, None].long() + torch.arange(SIDE, device=draws.device)
        noise = self._noise[rows].permute(0, 3, 1, 2)
        shifts = 255 * (along * unit(gradients).roll(1, 0) + across * unit(noise))
        levels = network.centre(pixels)
        torch.unflatten(levels, 0, (-1, steps)).add_(shifts.to(levels.dtype)[:, None])
        darkest = -network.mean_frame.to(levels.dtype)
        return network.from_centred(levels.clamp_(darkest, darkest + 255))
