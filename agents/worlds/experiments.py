"""The repeated-IRL paper's claims as measurements, each beside its bound."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rirl.agents.irl import BanditTask, BeliefLearner, Prior, adversary, bounds, make_learner
from rirl.agents.irl.selection import most_telling_reward
from rirl.agents.specs.arrays import Floats
from rirl.agents.worlds.bandit import random_bandit
from rirl.agents.worlds.protocols import binary_search

LEARNERS = ("ellipsoid", "default")
DIMS, USUAL_DIM = (2, 4, 8, 16, 32), 8
EPSILONS, USUAL_EPSILON = (0.2, 0.1, 0.05, 0.02, 0.01, 0.005), 0.02
RANDOM_TASKS = 500
CURVE_TASKS = 1000


@dataclass(frozen=True)
class Measurement:
    figure: str
    series: str
    x: float
    mean: float
    sem: float = 0.0


def summarised(figure: str, series: str, x: float, values: list[float] | Floats) -> Measurement:
    sem = np.std(values, ddof=1) / len(values) ** 0.5
    return Measurement(figure, series, x, float(np.mean(values)), float(sem))


def mistakes(name: str, dim: int, epsilon: float, seed: int, *, adversarial: bool) -> int:
    rng = np.random.default_rng([seed, dim])
    truth, learner = rng.uniform(-1, 1, dim), make_learner(name, dim=dim, epsilon=epsilon)
    random = (random_bandit(dim, rng) for _ in range(RANDOM_TASKS))
    tasks = adversary.halving_tasks(truth, epsilon) if adversarial else random
    return sum(adversary.judge(learner, task, truth) for task in tasks)


def mistake_points(seeds: int) -> Iterator[Measurement]:
    settings = [("mistakes by d", float(dim), dim, USUAL_EPSILON) for dim in DIMS]
    settings += [("mistakes by epsilon", epsilon, USUAL_DIM, epsilon) for epsilon in EPSILONS]
    for figure, x, dim, epsilon in settings:
        yield Measurement(figure, "Theorem 2: upper bound", x, bounds.most_mistakes(dim, epsilon))
        yield Measurement(figure, "Theorem 3: lower bound", x, bounds.fewest_mistakes(dim, epsilon))
        for name in LEARNERS:
            for tasks, adversarial in (("adversary", True), ("random tasks", False)):
                counts = [
                    float(mistakes(name, dim, epsilon, s, adversarial=adversarial))
                    for s in range(seeds)
                ]
                yield summarised(figure, f"{name}, {tasks}", x, counts)


def taught(
    learner: BeliefLearner, truth: Floats, rng: np.random.Generator, *, asks: bool
) -> Iterator[Floats]:
    while True:
        # With a reference state left out. Arms that sum to 1 could never reveal a common shift.
        drawn = random_bandit(learner.dim + 1, rng)
        task = BanditTask(drawn.arms[:, 1:], drawn.reward[1:])
        if asks:
            reward = most_telling_reward(task.arms, learner.belief, learner.epsilon, rng)
            task = BanditTask(task.arms, reward)
        adversary.judge(learner, task, truth)
        yield learner.estimate


def error_curves(seed: int) -> dict[str, list[float]]:
    """The max-norm error after each task. A method that has finished keeps its last estimate."""
    rng, dim, epsilon = np.random.default_rng(seed), USUAL_DIM, USUAL_EPSILON
    truth, arms = rng.uniform(-1, 1, dim), np.vstack([np.zeros(dim), np.eye(dim)])
    ellipsoid, fixed, soft, asking = (
        make_learner(name, dim=dim, epsilon=epsilon)
        for name in ("ellipsoid", "ellipsoid", "default", "default")
    )
    box = Prior.box(-np.ones(dim), np.ones(dim))
    runs = {
        "Theorem 1: any task": binary_search(lambda task: task.best(truth), box, epsilon),
        "Theorem 4: fixed arms": adversary.probe_fixed_environment(fixed, arms, truth),
        "ellipsoid, random tasks": taught(ellipsoid, truth, rng, asks=False),
        "default, random tasks": taught(soft, truth, rng, asks=False),
        "default, asking": taught(asking, truth, rng, asks=True),
    }
    curves = {
        name: [float(np.abs(e - truth).max()) for e in islice(run, CURVE_TASKS)]
        for name, run in runs.items()
    }
    return {name: curve + curve[-1:] * (CURVE_TASKS - len(curve)) for name, curve in curves.items()}


def identification_points(seeds: int) -> Iterator[Measurement]:
    curves = [error_curves(seed) for seed in range(seeds)]
    for name in curves[0]:
        errors = np.transpose([curve[name] for curve in curves])
        for task in np.unique(np.geomspace(1, CURVE_TASKS, 40).round().astype(int)).tolist():
            yield summarised("error by task", name, task, errors[task - 1])
