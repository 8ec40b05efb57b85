"""Learners: each turns a teacher's verdicts into an ellipsoid of rewards still possible."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rirl.agents.irl.ellipsoid import Ellipsoid
from rirl.agents.irl.soft_cuts import SoftCuts
from rirl.agents.irl.tasks import BanditTask, checked
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError, unknown

MAX_DIM = 1000
SAME = 1e-12
"""Feature vectors closer than this are one plan."""


class Learner:
    """Checks what it is told, and learns nothing from it: the `none` baseline."""

    version = 1
    """Rises whenever the same evidence would give another belief."""

    def __init__(self, dim: int, epsilon: float) -> None:
        self.dim, self.epsilon = dim, epsilon
        self.belief = Ellipsoid.around_box(dim)

    @property
    def estimate(self) -> Floats:
        """The weights that the agent plans with."""
        return self.belief.centre.copy()

    def accept(self, task: BanditTask, proposed: ArrayLike) -> None:
        """The teacher let the plan with features `proposed` pass."""
        self._accepted(task, self._plan(task, "the proposal", proposed))

    def correct(self, task: BanditTask, proposed: ArrayLike, shown: ArrayLike) -> None:
        """The teacher showed a better plan than `proposed`."""
        worse = self._plan(task, "the proposal", proposed)
        better = self._plan(task, "the demonstration", shown)
        if not differ(better, worse):
            raise InputError("the demonstration equals the proposal, so it teaches nothing")
        self._corrected(task, worse, better)

    def _plan(self, task: BanditTask, name: str, features: ArrayLike) -> Floats:
        if task.dim != self.dim:
            raise InputError(f"the task has {task.dim} features, but the learner has {self.dim}")
        return checked(name, features, (self.dim,))

    def _accepted(self, task: BanditTask, proposed: Floats) -> None:
        pass

    def _corrected(self, task: BanditTask, proposed: Floats, shown: Floats) -> None:
        pass


class EllipsoidLearner(Learner):
    """The paper's Algorithm 1: a central cut at each mistake."""

    def _corrected(self, task: BanditTask, proposed: Floats, shown: Floats) -> None:
        gain = shown - proposed
        # An exact planner never overlooks anything, and then the cut is central. If the estimate
        # already preferred `shown`, a central cut could lose θ*: cut only what the answer denies.
        overlooked = max(0.0, float((self.belief.centre + task.reward) @ gain))
        self.belief = self.belief.cut(gain, -overlooked)


class SoftLearner(Learner):
    """Soft, deep cuts from every verdict. Its shadow on each axis is a 90% interval."""

    RADIUS = 1.645
    SOFTNESS = 0.2
    """How blurred a teacher's comparisons are, as a share of ε."""
    SLIP_ODDS = 0.05

    def __init__(self, dim: int, epsilon: float) -> None:
        super().__init__(dim, epsilon)
        self._cuts = SoftCuts(dim)
        self._refresh()

    def _accepted(self, task: BanditTask, proposed: Floats) -> None:
        self._prefer(task, proposed, task.arms, -self.epsilon)

    def _corrected(self, task: BanditTask, proposed: Floats, shown: Floats) -> None:
        # A choice among the arms beats them all. Any other plan beats only the proposal.
        picked = not differ(task.arms, shown).all()
        self._prefer(task, shown, np.vstack([proposed, *(task.arms if picked else ())]), 0.0)

    def _prefer(self, task: BanditTask, plan: Floats, rivals: Floats, margin: float) -> None:
        gains = plan - np.unique(rivals[differ(rivals, plan)], axis=0)
        if len(gains):
            softness = self.SOFTNESS * self.epsilon
            self._cuts.add(gains, margin - gains @ task.reward, softness, math.log(self.SLIP_ODDS))
            self._refresh()

    def _refresh(self) -> None:
        factor = np.asarray(np.linalg.cholesky(self._cuts.covariance), np.float64)
        self.belief = Ellipsoid(self._cuts.mean, self.RADIUS * factor)


LEARNERS: dict[str, type[Learner]] = {
    "default": SoftLearner,
    "ellipsoid": EllipsoidLearner,
    "none": Learner,
}


def make_learner(name: str = "default", *, dim: int, epsilon: float = 0.05) -> Learner:
    """A learner of `dim` weights in [-1, 1], for a teacher who minds losses above `epsilon`."""
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    if not isinstance(dim, int | np.integer) or not 1 <= dim <= MAX_DIM:
        raise InputError(f"dim must be a whole number from 1 to {MAX_DIM}, not {dim!r}")
    if not 1e-6 <= epsilon <= 10:
        raise InputError(f"epsilon must be from 0.000001 to 10, not {epsilon}")
    return LEARNERS[name](int(dim), epsilon)


def differ(plans: ArrayLike, plan: ArrayLike) -> np.ndarray:
    """Whether each of `plans`, (d,) or (K, d), has other features than `plan`."""
    return np.asarray(np.abs(np.subtract(plans, plan)).max(axis=-1) > SAME)
