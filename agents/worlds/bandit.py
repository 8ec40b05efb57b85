"""Random linear bandits: the paper's Section 6.1, and the quickest world to teach in."""

import numpy as np

from rirl.agents.irl.tasks import BanditTask
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.plans import Offer, Plan
from rirl.agents.specs.worlds import Errand, Feature, Search, World

ARMS = 20
DIM = 10


def random_bandit(dim: int, rng: np.random.Generator) -> BanditTask:
    return BanditTask(rng.dirichlet(np.full(dim, 0.3), ARMS), rng.uniform(-1, 1, dim))


class DrawnBandit:
    def __init__(self, seed: int, number: int) -> None:
        self._number, self._task = number, random_bandit(DIM, np.random.default_rng([seed, number]))

    def errand(self, weights: Floats) -> Errand:
        return Errand(f"Choose one of {ARMS} arms.", tuple(self._task.reward.tolist()))

    def pool(self) -> Floats:
        return self._task.arms

    def offer(self, weights: Floats, errand: Errand, search: Search) -> Offer:
        """Every arm, best first. No search is needed."""
        arms = self._task.arms
        ranked = arms[np.argsort(-arms @ (weights + errand.reward), kind="stable")]
        return Offer(self._number, errand, tuple(Plan(tuple(arm)) for arm in ranked.tolist()))


class BanditWorld:
    world = World(
        key="bandit",
        title="Bandit",
        version=1,
        features=tuple(Feature(f"x{n}", f"Feature {n}") for n in range(1, DIM + 1)),
        roles=(),
        errands=(),
        epsilon=0.02,
        family="bandit",
    )

    def task(self, seed: int, number: int) -> DrawnBandit:
        return DrawnBandit(seed, number)
