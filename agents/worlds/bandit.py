"""Random linear bandits: the paper's Section 6.1, and the quickest world to teach in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rirl.agents.irl.tasks import BanditTask
from rirl.agents.specs.worlds import Feature, Offer, Plan, Search, World

ARMS = 20
DIM = 10


def random_bandit(dim: int, rng: np.random.Generator) -> BanditTask:
    return BanditTask(rng.dirichlet(np.full(dim, 0.3), ARMS), rng.uniform(-1, 1, dim))


@dataclass(frozen=True)
class BanditWorld:
    world = World(
        key="bandit",
        title="Bandit",
        version=1,
        features=tuple(Feature(f"x{n}", f"Feature {n}") for n in range(1, DIM + 1)),
        roles=(),
        epsilon=0.02,
    )

    def offer(self, seed: int, number: int, weights: ArrayLike, search: Search) -> Offer:
        """Every arm, best first. No search is needed."""
        task = random_bandit(DIM, np.random.default_rng([seed, number]))
        ranked = task.arms[np.argsort(-task.values(weights), kind="stable")]
        plans = tuple(Plan(tuple(arm)) for arm in ranked.tolist())
        return Offer(number, f"Choose one of {ARMS} arms.", tuple(task.reward.tolist()), plans)
