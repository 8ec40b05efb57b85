"""Finding plans that differ from each other, in worlds that cannot list them all."""

import numpy as np

from rirl.agents.irl.tasks import SAME
from rirl.agents.specs.arrays import Floats

NUDGE = 1.0
CLEARLY = 0.05


def nudged(weights: Floats) -> Floats:
    """(1 + 2d, d): `weights`, then those of people who like one feature more, or less."""
    unit = np.eye(len(weights))
    return np.vstack([weights, weights + NUDGE * unit, weights - NUDGE * unit])


def probes(dim: int) -> Floats:
    """Fixed weights in many directions, whose best plans outline what a task allows."""
    return np.random.default_rng(0).normal(size=(3 * dim, dim))


def most_diverse(features: Floats, weights: Floats, count: int, modest: int = 0) -> list[int]:
    """Row 0, and up to `count` more rows that lie far from each other, the best first.

    The first `modest` of them are simply the best rows that are clearly other plans.
    """
    picked, values = [0], features @ weights
    for turn in range(count):
        distance = np.abs(features[:, None] - features[picked]).sum(axis=-1).min(axis=1)
        if turn < modest and distance.max() > CLEARLY:
            picked.append(int(np.where(distance > CLEARLY, values, -np.inf).argmax()))
        elif distance.max() > 10 * SAME:
            picked.append(int(distance.argmax()))
    return [0, *sorted(picked[1:], key=lambda n: -values[n])]
