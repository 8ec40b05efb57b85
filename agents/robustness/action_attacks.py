"""Attacks on what a policy does: Definition 4.2, and sticky actions."""

from collections.abc import Callable

import numpy as np

from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.specs.arrays import Floats

ActionOverride = Callable[[Floats, float, np.random.Generator], tuple[int, int]]
"""From the scores and δ to the action taken, and the frames by which it is late."""


def worst(scores: Floats, share: float, rng: np.random.Generator) -> tuple[int, int]:
    return int(scores.argmin() if rng.random() < share else scores.argmax()), 0


def random(scores: Floats, share: float, rng: np.random.Generator) -> tuple[int, int]:
    return int(rng.integers(len(scores)) if rng.random() < share else scores.argmax()), 0


def sticky(scores: Floats, share: float, rng: np.random.Generator) -> tuple[int, int]:
    """As in ALE: on each frame, the joystick stays where it was with probability δ."""
    stuck = rng.random(FRAME_SKIP) < share
    return int(scores.argmax()), int(stuck.cumprod().sum())
