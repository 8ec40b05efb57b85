"""The reward that a policy's values imply, r = Q(s, a) - γV(s'), beside the game's own."""

from collections.abc import Sequence

import numpy as np

from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.steps import StepRecord

WINDOW_STEPS = 30
"""Two seconds. A policy may foresee a point some steps before it falls, and windows allow that."""


def step_rewards(
    steps: Sequence[StepRecord], rewards: Sequence[tuple[int, int]], *, over: bool
) -> Floats:
    """(2, n): the recovered reward of each step, and the points of the game's `rewards` in it.

    Unless the game is `over`, the last step has no s' and is left out.
    """
    values = np.array([step.scores[step.taken] for step in steps])
    charges = np.array([step.credit for step in steps]) - values  # each is -γV(s), or 0
    places = np.searchsorted([step.frame for step in steps], [at for at, _ in rewards], "right")
    true = np.bincount(places, [points for _, points in rewards], len(steps) + 1)[1:]
    return np.array([values + np.append(charges[1:], 0), true])[:, : len(steps) - (not over)]


def in_windows(table: Floats) -> Floats:
    """The sums of `step_rewards` over each whole window."""
    count = table.shape[1] // WINDOW_STEPS
    return np.asarray(table[:, : count * WINDOW_STEPS].reshape(2, count, WINDOW_STEPS).sum(2))


def correlation(table: Floats) -> float:
    """Pearson's, of two rows. NaN if one is constant, or if they have under three entries."""
    undefined = table.shape[1] < 3 or np.ptp(table, axis=1).min() == 0
    return np.nan if undefined else float(np.ravel(np.corrcoef(table))[1])
