"""The paper's guarantees as numbers. Features have 1-norm at most 1, and θ* lies in [-1, 1]^d."""

from math import ceil, log, log2, sqrt

import numpy as np

from rirl.agents.specs.arrays import Floats


def demonstrations_to_identify(epsilon: float) -> int:
    """Theorem 1: what the binary search needs, whatever the number of states."""
    return max(0, ceil(log2(1 / epsilon)))


def most_mistakes(dim: int, epsilon: float) -> float:
    """Theorem 2, with the constants of its proof."""
    return 2 * dim * (dim + 1) * log(4 * sqrt(dim) / epsilon)


def fewest_mistakes(dim: int, epsilon: float) -> float:
    """Theorem 3: what `adversary.halving_tasks` forces from any learner, in expectation.

    A weight is uniform within w of the threshold, and w halves from 1 in each phase. Earlier
    answers tell at most whether it lies within ε of either end. If it does not, both choices
    are alike, and so any learner loses more than ε with probability (w - 2ε) / 2w or more.
    """
    return dim * sum(max(0.0, 1 - 2 * epsilon * 2**phase) / 2 for phase in range(64))


def spread(arms: Floats) -> float:
    """Definition 2: the d-th singular value of the centred arms."""
    values = np.linalg.svd(arms - arms.mean(axis=0), compute_uv=False)
    return float(values[arms.shape[1] - 1]) if len(arms) > arms.shape[1] else 0.0


def fixed_environment_error(arms: Floats, epsilon: float) -> float:
    """Theorem 4: the bound on the estimate's error in the max-norm."""
    return epsilon * sqrt((len(arms) - 1) / 2) / max(spread(arms), 1e-300)


def trajectory_horizon(epsilon: float, discount: float) -> int:
    """Theorem 5's H."""
    return ceil(log(12 / epsilon) / (1 - discount))


def trajectory_batch(dim: int, epsilon: float, failure: float) -> int:
    """Theorem 5's n as printed, for a guarantee that fails with probability `failure`."""
    cuts = 4 * dim * (dim + 1) * log(6 * sqrt(dim) / epsilon)
    return ceil(log(cuts / failure) / (32 * epsilon**2))
