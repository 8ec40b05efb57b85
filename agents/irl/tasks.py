"""A task as a learner sees it: plans are feature vectors, and nothing more."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from rirl.agents.irl.ellipsoid import Ellipsoid
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError

SAME = 1e-10
"""Feature vectors closer than this are one plan."""
LARGEST = 1e9


def checked(name: str, values: ArrayLike, shape: tuple[int | None, ...]) -> Floats:
    """A read-only copy of `values`, if finite and of `shape`. None stands for any size above 0."""
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers") from error
    fits = array.ndim == len(shape) and all(
        size in (None, actual) for size, actual in zip(shape, array.shape, strict=True)
    )
    if not fits or array.size == 0:
        wanted = str(shape).replace("None", "1 or more")
        raise InputError(f"{name} must have shape {wanted}, not {array.shape}")
    if not (np.abs(array) <= LARGEST).all():
        raise InputError(f"{name} must be finite and within ±{LARGEST:g}, with no NaN")
    array.flags.writeable = False
    return array


def differ(plans: ArrayLike, plan: ArrayLike) -> np.ndarray:
    """Whether each of `plans`, (d,) or (K, d), has other features than `plan`."""
    return np.asarray(np.abs(np.subtract(plans, plan)).max(axis=-1) > SAME)


class Task(Protocol):
    @property
    def reward(self) -> Floats:
        """The task reward R, which the agent knows."""

    def best(self, weights: ArrayLike) -> Floats:
        """The features of the best plan for `weights` plus the task reward."""

    def rivals(self, belief: Ellipsoid) -> Floats:
        """(K, d): plans that a teacher within `belief` might prefer."""


class BanditTask:
    """The paper's (X, R): `arms` is (K, d), one row a plan, and the task `reward` is (d,)."""

    def __init__(self, arms: ArrayLike, reward: ArrayLike) -> None:
        self.arms = checked("arms", arms, (None, None))
        self.reward = checked("the task reward", reward, (self.dim,))

    @property
    def dim(self) -> int:
        return int(self.arms.shape[1])

    def values(self, weights: ArrayLike) -> Floats:
        """What each arm is worth to someone with these `weights`: (θ + R)·x."""
        return self.arms @ (checked("weights", weights, (self.dim,)) + self.reward)

    def best(self, weights: ArrayLike) -> Floats:
        arm: Floats = self.arms[np.argmax(self.values(weights))]
        return arm

    def rivals(self, belief: Ellipsoid) -> Floats:
        return self.arms

    def loss(self, weights: ArrayLike, plan: ArrayLike) -> float:
        """How far `plan` falls short of the best arm: the paper's l_t."""
        worth = checked("the plan", plan, (self.dim,)) @ (np.asarray(weights) + self.reward)
        return float(self.values(weights).max() - worth)
