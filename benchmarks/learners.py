"""`default` beside Algorithm 1 on bandits: true mistakes, calibration and the time of an update.

.venv/bin/python benchmarks/learners.py [--seeds 20] [--first-seed 0] [KIND...]
"""

import argparse
import time

import numpy as np

from rirl.agents.irl import BanditTask, make_learner
from rirl.agents.worlds.bandit import random_bandit

EPSILON, TASKS = 0.02, 1000


def unit_sum(arms):
    return arms / np.abs(arms).sum(axis=1, keepdims=True)


def signed(dim, rng):
    return BanditTask(unit_sum(rng.normal(size=(20, dim))), rng.uniform(-1, 1, dim))


def sparse(dim, rng):
    arms = rng.normal(size=(10, dim)) * (rng.random((10, dim)).argsort(axis=1) < 3)
    return BanditTask(unit_sum(arms), rng.normal(0, 0.5, dim))


def few_arms(dim, rng):
    return BanditTask(rng.dirichlet(np.ones(dim), 5), rng.uniform(-1, 1, dim))


def no_task_reward(dim, rng):
    return BanditTask(rng.dirichlet(np.full(dim, 0.3), 20), np.zeros(dim))


KINDS = {
    "dirichlet": (random_bandit, (5, 10, 20, 50)),
    "signed": (signed, (5, 20)),
    "sparse": (sparse, (5, 20)),
    "few_arms": (few_arms, (5, 20)),
    "no_task_reward": (no_task_reward, (5, 20)),
}


def run(draw, name, dim, seed, noise):
    """The erring teacher flips a verdict, and shows a runner-up, each at the rate `noise`."""
    rng = np.random.default_rng([seed, dim])
    truth, learner = rng.uniform(-1, 1, dim), make_learner(name, dim=dim, epsilon=EPSILON)
    mistakes, covered, seconds = 0, [], []
    for number in range(1, TASKS + 1):
        task, (flipped, careless) = draw(dim, rng), rng.random(2) < noise
        values, chosen = task.values(truth), task.values(learner.estimate).argmax()
        wrong = values.max() - values[chosen] > EPSILON
        mistakes += wrong
        others = [arm for arm in np.argsort(-values) if arm != chosen]
        began = time.process_time()
        if wrong != flipped:
            learner.correct(task, task.arms[chosen], task.arms[others[int(careless)]])
        else:
            learner.accept(task, task.arms[chosen])
        seconds.append(time.process_time() - began)
        if number in (10, 30, 100, 300, 1000):
            low, high = learner.intervals.T
            covered.append(np.mean((low <= truth) & (truth <= high)))
    return (
        mistakes,
        np.mean(covered),
        covered[-1],
        1000 * np.mean(seconds[-50:]),
        1000 * max(seconds[-50:]),
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for kind in options.kinds:
        draw, dims = KINDS[kind]
        for noise in (0.0, 0.1):
            ratios = []
            for dim in dims:
                ours, theirs = (
                    np.mean([run(draw, name, dim, seed, noise) for seed in seeds], axis=0)
                    for name in ("default", "ellipsoid")
                )
                ratios.append(theirs[0] / ours[0])
                print(
                    f"{kind} noise {noise} d {dim}: default {ours[0]:.1f}, Algorithm 1 "
                    f"{theirs[0]:.1f}; covered {ours[1]:.0%}, at the end {ours[2]:.0%}; "
                    f"last 50 updates {ours[3]:.1f} ms, slowest {ours[4]:.1f} ms",
                    flush=True,
                )
            print(f"{kind} noise {noise}: {np.exp(np.mean(np.log(ratios))):.2f} times fewer\n")


if __name__ == "__main__":
    main()
