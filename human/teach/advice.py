"""Whether the agent has learned enough."""

import numpy as np

from rirl.agents.irl.selection import mistake_risk
from rirl.human.teach.state import TeachState

ENOUGH = 0.05
FEWEST_TASKS = 6
RECENT = 12


def expected_mistakes(lesson: TeachState) -> float | None:
    """The share of new tasks on which the agent expects to err, or None if it is too soon to say.

    It tries the plans of recent tasks under every errand, most of which it was never taught on.
    """
    if len(lesson.rounds) < FEWEST_TASKS:
        return None
    rewards = np.array([errand.reward for errand in lesson.setup.world.errands])
    if not len(rewards):
        rewards = np.random.default_rng(0).uniform(-1, 1, (8, len(lesson.belief.centre)))
    arms = [done.attempt.task.arms for done in lesson.rounds[-RECENT:]]
    return mistake_risk(arms, rewards, lesson.belief.ellipsoid, lesson.setup.epsilon)


def learned_enough(lesson: TeachState) -> bool:
    risk = expected_mistakes(lesson)
    return risk is not None and risk < ENOUGH
