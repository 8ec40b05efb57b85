"""How DQN chooses its actions in training."""

import numpy as np

from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.policies import Recipe, Tuning

LEAST_EXPLORATION = 0.01


class Explorer:
    """A share ε of steps is random, in runs of one action (εz-greedy; Dabney et al. 2021).

    Single random steps would hardly ever take Freeway's chicken across the road.
    """

    def __init__(self, recipe: Recipe, tuning: Tuning, rng: np.random.Generator) -> None:
        self._recipe, self._tuning, self._rng = recipe, tuning, rng
        self._lengths = np.arange(1, tuning.longest_run + 1)
        self._chances = self._lengths**-2.0 / (self._lengths**-2.0).sum()
        self.runs = np.zeros((2, recipe.environments), np.int64)
        """Each console's random action, and the steps for which it is still held."""

    def choose(self, scores: Floats, steps: int) -> bytes:
        tuning, rng, (consoles, actions) = self._tuning, self._rng, scores.shape
        falling = tuning.first_exploration * (1 - steps / self._recipe.exploration)
        share, mean_run = max(LEAST_EXPLORATION, falling), self._lengths @ self._chances
        chance = share / (share + (1 - share) * mean_run)
        begins = (self.runs[1] == 0) & (rng.random(consoles) < chance)
        new = (
            rng.integers(actions, size=consoles),
            rng.choice(self._lengths, consoles, p=self._chances),
        )
        held, left = np.where(begins, new, self.runs)
        self.runs[:] = held, np.maximum(left - 1, 0)
        return bytes(np.where(left > 0, held, scores.argmax(1)).tolist())
