"""Between MDPs and linear bandits: Proposition 1, Examples 1 and 2, and Lemma 2."""

import numpy as np
from numpy.typing import ArrayLike

from rirl.agents.irl.tasks import BanditTask, checked
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError
from rirl.agents.worlds.mdp import Environment, MdpTask


def canonical(reward: ArrayLike, reference: int) -> Floats:
    """The equivalent state reward that is 0 at the reference state, with that state left out."""
    values = checked("the reward", reward, (None,))
    return np.delete(values - values[reference], reference)


def equivalent(first: ArrayLike, second: ArrayLike) -> bool:
    """Proposition 1: two state rewards act alike in every task if they differ by a constant."""
    return bool(np.allclose(canonical(first, 0), canonical(second, 0)))


def telling_apart(first: ArrayLike, second: ArrayLike, discount: float = 0.9) -> MdpTask:
    """For rewards that are not equivalent, a task in which they share no optimal policy."""
    if equivalent(first, second):
        raise InputError("the rewards are equivalent: no task tells them apart")
    gap, states = np.subtract(first, second), len(np.asarray(first))
    jumps = np.zeros((2, states, states))
    jumps[0, :, gap.argmax()] = jumps[1, :, gap.argmin()] = 1
    environment = Environment(jumps, np.full(states, 1 / states), discount)
    return MdpTask(environment, -np.add(first, second) / 2)


def occupancy_task(environment: Environment, reward: ArrayLike, reference: int) -> MdpTask:
    """Example 1: a policy's features are its occupancy of every state but the reference."""
    features = np.delete(np.eye(environment.states), reference, axis=1)
    return MdpTask(environment, canonical(reward, reference), features)


def feature_task(environment: Environment, reward: ArrayLike, features: ArrayLike) -> MdpTask:
    """Example 2: (S, d) `features` in [-1, 1], divided by d to keep 1-norms at most 1."""
    table = checked("features", features, (environment.states, None))
    if np.abs(table).max() > 1:
        raise InputError("features must lie in [-1, 1]")
    return MdpTask(environment, reward, table / table.shape[1])


def emulating(task: BanditTask, discount: float) -> MdpTask:
    """Lemma 2: an MDP of d + 1 states, the last the reference, whose occupancies are the arms.

    The one choice is at the reference state. It either stays there or goes to a state for good.
    """
    spare = 1 - task.arms.sum(axis=1)
    if task.arms.min() < 0 or spare.min() < -1e-9:
        raise InputError("Lemma 2 needs arms that are non-negative and sum to at most 1")
    stay = spare.clip(0) / (1 - discount + discount * spare)
    transitions = np.tile(np.eye(task.dim + 1), (len(task.arms), 1, 1))
    transitions[:, -1] = np.column_stack([task.arms * (1 - discount * stay)[:, None], stay])
    environment = Environment(transitions, np.eye(task.dim + 1)[-1], discount)
    return occupancy_task(environment, np.append(task.reward, 0), reference=task.dim)
