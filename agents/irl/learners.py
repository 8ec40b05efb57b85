"""Learners: each turns a teacher's verdicts into an ellipsoid of rewards still possible."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rirl.agents.irl.ellipsoid import Ellipsoid
from rirl.agents.irl.priors import Prior
from rirl.agents.irl.soft_cuts import SoftCuts
from rirl.agents.irl.tasks import Task, checked, differ
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError, unknown

MAX_DIM = 1000
INTERVAL = 1.645
"""Standard deviations to either end of a 90% interval."""


class Learner:
    """All that a learner must have. A user's own is made as `Mine(dim, epsilon)`.

    It may also have a `belief`, an `Ellipsoid` whose shadows the window draws as intervals.
    """

    estimate: Floats
    """The (dim,) weights that the agent plans with, read again after every verdict."""

    def accept(self, task: Task, proposed: Floats) -> None:
        """The teacher let the plan with features `proposed` pass."""
        raise NotImplementedError

    def correct(self, task: Task, proposed: Floats, shown: Floats, **more: Any) -> None:
        """The teacher showed a better plan than `proposed`. `more` may gain keys in any release.

        With `strict=True` the teacher is the paper's, who corrects only losses above ε.
        """
        raise NotImplementedError


class BeliefLearner(Learner):
    """Checks what it is told, and learns nothing from it: the `none` baseline."""

    version = 1
    """Rises whenever the same evidence would give another belief."""
    soft = False
    """Whether its ellipsoid holds the likeliest weights, and not all that are still possible."""
    from_trajectories = False
    """Whether it compares a demonstration with the expected features of the agent's policy."""

    def __init__(self, prior: Prior, epsilon: float) -> None:
        self.dim, self.epsilon = len(prior.low), epsilon
        self.belief = prior.ellipsoid

    @property
    def estimate(self) -> Floats:  # type: ignore[override]
        return self.belief.centre.copy()

    @property
    def intervals(self) -> Floats:
        """(d, 2): the belief's shadow on each weight's axis."""
        return self.belief.centre[:, None] + np.outer(self.belief.half_widths, [-1, 1])

    @property
    def region(self) -> Ellipsoid:
        """The prior set from which a new learner would start where this one stands."""
        return self.belief

    @property
    def doubted(self) -> list[int]:
        """The answers, counted from 0, that contradict the rest."""
        return []

    def accept(self, task: Task, proposed: ArrayLike) -> None:
        self._accepted(task, self._plan(task, "the proposal", proposed))

    def correct(
        self, task: Task, proposed: ArrayLike, shown: ArrayLike, *, strict: bool = True, **more: Any
    ) -> None:
        worse = self._plan(task, "the proposal", proposed)
        better = self._plan(task, "the demonstration", shown)
        if not differ(better, worse):
            raise InputError("the demonstration equals the proposal, so it teaches nothing")
        self._corrected(task, worse, better, strict)

    def _plan(self, task: Task, name: str, features: ArrayLike) -> Floats:
        if len(task.reward) != self.dim:
            raise InputError(
                f"the task has {len(task.reward)} features, and the learner {self.dim}"
            )
        return checked(name, features, (self.dim,))

    def _accepted(self, task: Task, proposed: Floats) -> None:
        pass

    def _corrected(self, task: Task, proposed: Floats, shown: Floats, strict: bool) -> None:
        pass


class EllipsoidLearner(BeliefLearner):
    """The paper's Algorithm 1: a central cut at each mistake."""

    def _corrected(self, task: Task, proposed: Floats, shown: Floats, strict: bool) -> None:
        gain = shown - proposed
        # An exact planner never overlooks anything, and then the cut is central. If the estimate
        # already preferred `shown`, a central cut could lose θ*: cut only what the answer denies.
        overlooked = max(0.0, float((self.belief.centre + task.reward) @ gain))
        self.belief = self.belief.cut(gain, -overlooked)


class TrajectoryLearner(BeliefLearner):
    """The paper's Algorithm 2: one central cut for each `batch` of corrections, the paper's n.

    `proposed` is the policy's occupancy from the state where it erred, and `shown` that of the
    teacher's one trajectory from there.
    """

    from_trajectories = True

    def __init__(self, prior: Prior, epsilon: float, batch: int = 3) -> None:
        super().__init__(prior, epsilon)
        self.batch = batch
        self._gains: list[Floats] = []

    def _corrected(self, task: Task, proposed: Floats, shown: Floats, strict: bool) -> None:
        self._gains.append(shown - proposed)
        if len(self._gains) == self.batch:
            self.belief, self._gains = self.belief.cut(np.sum(self._gains, axis=0)), []


class BisectionLearner(BeliefLearner):
    """Theorem 1's search: keeps a box, and hears only comparisons that turn on one weight."""

    def __init__(self, prior: Prior, epsilon: float) -> None:
        super().__init__(prior, epsilon)
        self._low, self._high = prior.low.copy(), prior.high.copy()
        self.narrow(np.zeros(self.dim), np.zeros(self.dim))

    @property
    def region(self) -> Ellipsoid:
        return Ellipsoid(self.belief.centre, self.belief.factor * np.sqrt(self.dim))

    def narrow(self, sides: Floats, thresholds: Floats) -> None:
        """Each weight is above its threshold where `sides` is positive, below it where negative."""
        inside = np.clip(thresholds, self._low, self._high)
        self._low = np.where(sides > 0, inside, self._low)
        self._high = np.where(sides < 0, inside, self._high)
        self.belief = Ellipsoid((self._low + self._high) / 2, np.diag(self._high - self._low) / 2)

    def _accepted(self, task: Task, proposed: Floats) -> None:
        for rival in task.rivals(self.belief):
            self._corrected(task, rival, proposed, strict=False)

    def _corrected(self, task: Task, proposed: Floats, shown: Floats, strict: bool) -> None:
        sides = np.sign((shown - proposed).round(9))
        if np.count_nonzero(sides) == 1:
            self.narrow(sides, -task.reward)


class SoftLearner(BeliefLearner):
    """Soft, deep cuts from every verdict. Its shadow on each axis is a 90% interval."""

    soft = True
    SOFTNESS = 0.15
    """How blurred a teacher's comparisons are, as a share of ε."""
    LUCKY_PICK = 0.1
    """The chance that a teacher who slips picks the very plan that was picked."""

    def __init__(self, prior: Prior, epsilon: float) -> None:
        super().__init__(prior, epsilon)
        # θ = origin + axes @ u, and a standard normal u has the moments of the prior's ellipsoid.
        self._origin, rank = prior.ellipsoid.centre, prior.ellipsoid.factor.shape[1]
        self._fill = np.sqrt(rank + 2)
        self._axes = prior.ellipsoid.factor / self._fill
        self._cuts = SoftCuts(rank, prior.relevance)
        self._verdicts: list[int] = []
        """Which of the cuts' answers each verdict is."""
        span = prior.high - prior.low
        walls = np.diag(1 / np.where(span > 0, span, 1))[span > 0]
        limits = np.append(walls @ prior.low, -walls @ prior.high)
        self._add(np.vstack([walls, -walls]), limits, softness=0.01, guess=0.0)

    @property
    def region(self) -> Ellipsoid:
        return Ellipsoid(self.belief.centre, self.belief.factor * self._fill / INTERVAL)

    @property
    def doubted(self) -> list[int]:
        return [int(n) for n in np.flatnonzero(self._cuts.trust[self._verdicts] < 0.5)]

    def compare(self, gains: ArrayLike, softness: float, power: float) -> None:
        """Each row of `gains` is the features of some play, less those of play that it beats.

        A comparison is blurred by `softness`, and counts as `power` of an independent one.
        """
        normals = checked("the gains", gains, (None, self.dim))
        self._cuts.add_each(normals @ self._axes, -normals @ self._origin, softness, power)
        self._read_cuts()

    def _accepted(self, task: Task, proposed: Floats) -> None:
        self._verdicts.append(len(self._cuts.trust))
        self._prefer(task, proposed, task.rivals(self.belief), -self.epsilon, guess=1.0)

    def _corrected(self, task: Task, proposed: Floats, shown: Floats, strict: bool) -> None:
        # A choice among the known plans beats them all. Any other plan beats only the proposal.
        rivals = task.rivals(self.belief)
        picked = not differ(rivals, shown).all()
        margin = self.epsilon if picked and strict else 0.0
        self._verdicts.append(len(self._cuts.trust))
        self._prefer(task, shown, proposed[None], margin, guess=1.0)
        if picked:  # an answer of its own: a careless pick can still be a true correction
            self._prefer(task, shown, rivals[differ(rivals, proposed)], 0.0, self.LUCKY_PICK)

    def _prefer(
        self, task: Task, plan: Floats, rivals: Floats, margin: float, guess: float
    ) -> None:
        distinct = {rival.tobytes(): rival for rival in rivals[differ(rivals, plan)]}
        gains = plan - np.reshape(list(distinct.values()), (-1, self.dim))
        self._add(gains, margin - gains @ task.reward, self.SOFTNESS * self.epsilon, guess)

    def _add(self, normals: Floats, thresholds: Floats, softness: float, guess: float) -> None:
        self._cuts.add(normals @ self._axes, thresholds - normals @ self._origin, softness, guess)
        self._read_cuts()

    def _read_cuts(self) -> None:
        cuts = self._cuts
        # The fit never lets a doubtful cut widen the belief, so slips leave it too sure.
        widening = 1 + cuts.slip_rate
        factor = widening * INTERVAL * self._axes @ np.linalg.cholesky(cuts.covariance)
        self.belief = Ellipsoid(self._origin + self._axes @ cuts.mean, factor)


LEARNERS: dict[str, type[BeliefLearner]] = {
    "default": SoftLearner,
    "ellipsoid": EllipsoidLearner,
    "trajectories": TrajectoryLearner,
    "bisection": BisectionLearner,
    "none": BeliefLearner,
}


def make_learner(
    name: str = "default",
    *,
    dim: int,
    epsilon: float = 0.05,
    prior: Prior | None = None,
    batch: int | None = None,
) -> BeliefLearner:
    """A learner of `dim` weights, for a teacher who minds losses above `epsilon`.

    Without a `prior` the weights lie in [-1, 1]. `batch` is for `trajectories` alone.
    """
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    if not isinstance(dim, int | np.integer) or not 1 <= dim <= MAX_DIM:
        raise InputError(f"dim must be a whole number from 1 to {MAX_DIM}, not {dim!r}")
    if not 1e-6 <= epsilon <= 10:
        raise InputError(f"epsilon must be from 0.000001 to 10, not {epsilon}")
    prior = prior or Prior.box(-np.ones(dim), np.ones(dim))
    if len(prior.low) != dim:
        raise InputError(f"the prior has {len(prior.low)} weights, not {dim}")
    if batch is None:
        return LEARNERS[name](prior, epsilon)
    if LEARNERS[name] is not TrajectoryLearner or batch < 1:
        raise InputError("batch is for the trajectories learner, and must be 1 or more")
    return TrajectoryLearner(prior, epsilon, batch)
