"""Finite MDPs, solved exactly on sparse matrices. Reward comes after a step, as in the paper."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from rirl.agents.irl.ellipsoid import Ellipsoid
from rirl.agents.irl.tasks import checked
from rirl.agents.specs.arrays import Floats, Integers
from rirl.agents.specs.errors import InputError

TIE = 1e-11


@dataclass(frozen=True)
class Solution:
    policy: Integers
    """Of equally good actions, the first."""
    q: Floats
    """(A, S), normalised by 1 - γ."""


class Environment:
    """The paper's E. `transitions` is (A, S, S), or one sparse (S, S) matrix for each action."""

    def __init__(self, transitions: Iterable[Any], start: ArrayLike, discount: float) -> None:
        self.start = checked("the start distribution", start, (None,))
        self.states, self.discount = len(self.start), discount
        try:
            sparse = [scipy.sparse.csr_array(p, dtype=float) for p in transitions]
            self.steps = scipy.sparse.vstack(sparse, "csr")
        except (TypeError, ValueError) as error:
            raise InputError("transitions must be one (S, S) matrix for each action") from error
        self.actions, spare = divmod(self.steps.shape[0], self.states)
        if spare or self.steps.shape[1] != self.states:
            raise InputError(f"transitions must be ({self.states}, {self.states}) for each action")
        totals = np.append(self.steps.sum(axis=1), self.start.sum())
        if not (np.allclose(totals, 1) and self.steps.min() >= 0 and self.start.min() >= 0):
            raise InputError(
                "the start and each row of transitions must be probabilities that sum to 1"
            )
        if not 0 <= discount < 1:
            raise InputError(f"the discount must be at least 0 and below 1, not {discount}")

    def solve(self, reward: ArrayLike) -> Solution:
        """Policy iteration. Cheap sweeps between its exact solves carry news across a map."""
        paid = (1 - self.discount) * checked("the reward", reward, (self.states,))
        tie, values = TIE * max(1.0, np.abs(paid).max()), np.zeros(self.states)
        while True:
            for _ in range(int(2 * np.sqrt(self.states))):
                values = self._backup(paid, values).max(axis=0)
            moves = self._under(self._backup(paid, values).argmax(axis=0))
            values = self._resolve(moves, moves @ paid)
            q = self._backup(paid, values)
            if (q.max(axis=0) <= values + tie).all():
                return Solution((q >= q.max(axis=0) - tie).argmax(axis=0), q)

    def occupancy(self, policy: Integers, state: int | None = None) -> Floats:
        """The normalised occupancy η of `policy`, from the start distribution or from `state`."""
        start = self.start if state is None else np.arange(self.states) == state
        arrivals = self._under(policy).T
        return (1 - self.discount) * self._resolve(arrivals, arrivals @ start.astype(float))

    def step(self, state: int, action: int, luck: float) -> int:
        """The next state, for `luck` drawn from [0, 1)."""
        row = slice(*self.steps.indptr[action * self.states + state :][:2])
        reached = np.cumsum(self.steps.data[row])[:-1] <= luck
        return int(self.steps.indices[row][reached.sum()])

    def _backup(self, paid: Floats, values: Floats) -> Floats:
        return np.reshape(self.steps @ (paid + self.discount * values), (self.actions, -1))

    def _under(self, policy: Integers) -> "scipy.sparse.csr_array":
        return self.steps[np.asarray(policy) * self.states + np.arange(self.states)]

    def _resolve(self, moves: "scipy.sparse.csr_array", first: Floats) -> Floats:
        """Solve x = first + γ·moves·x."""
        system = scipy.sparse.eye_array(self.states) - self.discount * moves
        return np.atleast_1d(scipy.sparse.linalg.spsolve(system.tocsc(), first))


class MdpTask:
    """The paper's (E, R), with (S, d) state `features`. Without them, each state is a feature."""

    def __init__(
        self, environment: Environment, reward: ArrayLike, features: ArrayLike | None = None
    ) -> None:
        self.environment = environment
        given = np.eye(environment.states) if features is None else features
        self.features = checked("features", given, (environment.states, None))
        self.reward = checked("the task reward", reward, self.features.shape[1:])

    def solve(self, weights: ArrayLike) -> Solution:
        total = checked("weights", weights, self.reward.shape) + self.reward
        return self.environment.solve(self.features @ total)

    def plan(self, policy: Integers, state: int | None = None) -> Floats:
        """The expected discounted features of `policy`."""
        return self.environment.occupancy(policy, state) @ self.features

    def best(self, weights: ArrayLike) -> Floats:
        return self.plan(self.solve(weights).policy)

    def rivals(self, belief: Ellipsoid) -> Floats:
        """The best plans at both ends of the belief's four longest axes."""
        directions, radii, _ = np.linalg.svd(belief.factor, full_matrices=False)
        axes = (directions * radii).T[:4]
        return np.array([self.best(belief.centre + axis) for axis in (*axes, *-axes)])

    def loss(self, weights: ArrayLike, plan: ArrayLike) -> float:
        return float((self.best(weights) - np.asarray(plan)) @ (np.asarray(weights) + self.reward))

    def discounted(self, visited: list[int]) -> Floats:
        """The features of one trajectory, as if it stayed for ever in its last state."""
        discount = self.environment.discount
        shares = (1 - discount) * discount ** np.arange(len(visited))
        shares[-1] = discount ** (len(visited) - 1)
        return np.asarray(shares @ self.features[visited])
