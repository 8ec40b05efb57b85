"""Section 3 of the robustness paper: linear inverse Q, trained inside a subspace W.

The world has two copies of the same unit states, one in W and one in its complement. Every action
leads to a random state of the same copy, but a wrong one may slip into the complement for good.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from rirl.agents.specs.arrays import Floats

STATES, ACTIONS = 6, 4
DISCOUNT = 0.9
UPDATES, RATE = 600, 0.5
HORIZON = 200
DEVIATION = 0.1
"""The paper's p."""


@dataclass(frozen=True)
class Check:
    claim: str
    measure: str
    value: float
    control: str
    control_value: float
    """The same measure where an assumption fails, to show that it could have come out otherwise."""


@dataclass(frozen=True)
class LinearWorld:
    features: Floats
    """(2, states, d): the copy in W, and the copy in its complement."""
    best: list[int]
    """The action that pays 1 in each state. The others pay 0."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> "LinearWorld":
        rotation = np.linalg.qr(rng.standard_normal((2 * STATES, 2 * STATES)))[0]
        return cls(rotation.reshape(2, STATES, -1), rng.integers(ACTIONS, size=STATES).tolist())

    def rewards(self, weights: Floats, copy: int) -> Floats:
        """The recovered Q(s, a) - γE[V(s')], as (runs, states, actions)."""
        values = logsumexp(self.features[copy] @ weights, axis=2).mean(1)
        recovered: Floats = self.features[copy] @ weights - DISCOUNT * values[:, None, None]
        return recovered

    def gradient(self, weights: Floats) -> Floats:
        """Of mean(V(s) - Q(s, a)) + mean(r²) / 2 on expert steps. Weights are (runs, d, A)."""
        policy, shown = softmax(self.features[0] @ weights, axis=2), np.eye(ACTIONS)[self.best]
        rewards = (self.rewards(weights, 0) * shown).sum(2, keepdims=True)
        through_next = DISCOUNT * rewards.mean(1, keepdims=True) * policy
        slopes: Floats = self.features[0].T @ (policy - shown + rewards * shown - through_next)
        return slopes / STATES

    def trained(self, weights: Floats, *, signed: bool = False) -> Floats:
        """By gradient descent, or by the gradient's sign, which is Adam without its averages."""
        for _ in range(UPDATES):
            slopes = self.gradient(weights)
            weights = weights - (0.01 * np.sign(slopes) if signed else RATE * slopes)
        return weights

    def earnings(self, scores: Floats, deviation: float) -> float:
        """The exact mean reward a step of greedy play on (runs, 2, states, actions) scores."""
        right = (scores.argmax(3) == self.best).mean(2) * (1 - deviation)
        inside = right[:, :1] ** np.arange(HORIZON)
        return float((inside * right[:, :1] + (1 - inside) * right[:, 1:]).mean())


def section_3(seed: int = 0, runs: int = 2000) -> list[Check]:
    rng = np.random.default_rng(seed)
    world, first = LinearWorld.random(rng), rng.standard_normal((runs, 2 * STATES, ACTIONS))
    learned, by_sign = world.trained(first), world.trained(first[:20], signed=True)
    outside = world.features[1]

    def spread(copy: int) -> float:
        """How far an action's mean recovered reward varies between states."""
        return float(world.rewards(learned, copy).mean(0).var(0, ddof=1).mean() ** 0.5)

    def earnings(weights: Floats, deviation: float) -> float:
        return world.earnings(world.features @ weights[:, None], deviation)

    optimal = np.broadcast_to(np.eye(ACTIONS)[world.best], (1, 2, STATES, ACTIONS))
    return [
        Check(
            "Proposition 3.3: training leaves Q unchanged outside W",
            "the largest change of Q there",
            float(np.abs(outside @ (learned - first)).max()),
            "with Adam's per-weight steps",
            float(np.abs(outside @ (by_sign - first[:20])).max()),
        ),
        Check(
            "Corollary 3.4: outside W the expected recovered reward is the same in every state",
            f"its spread over states, of which sampling explains {runs**-0.5:.3f}",
            spread(1),
            "inside W",
            spread(0),
        ),
        Check(
            f"Proposition 3.5: deviating on a share {DEVIATION} brings inverse Q down to untrained",
            "its reward a step, less an untrained policy's",
            earnings(learned, DEVIATION) - earnings(first, DEVIATION),
            "with no deviations",
            earnings(learned, 0) - earnings(first, 0),
        ),
        Check(
            "Proposition 3.5: the optimal policy loses only the steps on which it deviates",
            "its further loss a step",
            1 - DEVIATION - world.earnings(optimal, DEVIATION),
            "inverse Q's",
            1 - DEVIATION - earnings(learned, DEVIATION),
        ),
    ]
