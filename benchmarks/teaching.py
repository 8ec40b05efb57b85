"""True mistakes in 40 tasks of `rirl simulate`, with random hidden weights.

    .venv/bin/python benchmarks/teaching.py WORLD... [--seeds 10] [--measure asking|stopping]

The conditions of one seed advance together, so that they share the emulator's work on a task.
That changes no plan.
"""

import argparse
import os
import tempfile
from itertools import islice

import numpy as np

from rirl.human.teach.advice import learned_enough
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate, true_mistakes
from rirl.human.teach.writer import TeachWriter

TASKS = 40
CONDITIONS = {
    "none": {"learner": "none"},
    "ellipsoid": {"learner": "ellipsoid"},
    "default": {},
    "default, noise 0.1": {"noise": 0.1},
}


def teach_together(world, seed, conditions, tasks=TASKS):
    sessions = [
        TeachWriter.begin(
            TeachSettings(world=world, tasks=tasks, seed=seed, simulated=True, **condition)
        )
        for condition in conditions
    ]
    for _ in zip(*map(simulate, sessions), strict=True):
        pass
    for session in sessions:
        session.log.close()
    return [session.state for session in sessions]


def mistakes(world, seeds):
    found = []
    for seed in seeds:
        found.append(
            [true_mistakes(one) for one in teach_together(world, seed, CONDITIONS.values())]
        )
        print(f"{world} seed {seed}: {np.sum(found[-1], axis=1)}", flush=True)
    for name, runs in zip(CONDITIONS, np.swapaxes(found, 0, 1), strict=True):
        totals = runs.sum(axis=1)
        error = totals.std(ddof=1) / np.sqrt(len(totals))
        print(
            f"{world}, {name}: {totals.mean():.1f} ± {error:.1f} of {TASKS}; "
            f"{runs[:, 20:].mean():.1%} of the last 20"
        )


def asking(world, seeds):
    """How many tasks it takes, when the agent asks, to be as close as given tasks get it."""
    errors = [
        [
            [np.abs(np.subtract(r.judged.belief.centre, one.truth)).mean() for r in one.rounds]
            for one in teach_together(world, seed, [{}, {"asks": True}])
        ]
        for seed in seeds
    ]
    given, asked = np.mean(errors, axis=0)
    for goal in given[[9, 19, 39]]:
        needed = [
            int((curve <= goal).argmax()) + 1 if curve.min() <= goal else None
            for curve in (given, asked)
        ]
        print(
            f"{world}: mean error {goal:.3f} after {needed[0]} given tasks, or {needed[1]} asked",
            flush=True,
        )


def stopping(world, seeds):
    """When the agent first says that it has learned enough, and how often it errs after that."""
    said, later = [], []
    for seed in seeds:
        teaching = TeachWriter.begin(
            TeachSettings(world=world, tasks=400, seed=seed, simulated=True)
        )
        rounds = simulate(teaching)
        said.append(
            next((n for n, _ in enumerate(rounds, 1) if learned_enough(teaching.state)), None)
        )
        later += [decision.loss > teaching.state.setup.epsilon for decision in islice(rounds, 20)]
        teaching.log.close()
    print(f"{world}: enough after {said} tasks; mistakes in {np.mean(later):.1%} of the next 20")


MEASURES = {"mistakes": mistakes, "asking": asking, "stopping": stopping}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("worlds", nargs="+")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--measure", choices=MEASURES, default="mistakes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["RIRL_HOME"] = home
        for world in options.worlds:
            seeds = range(options.first_seed, options.first_seed + options.seeds)
            MEASURES[options.measure](world, seeds)


if __name__ == "__main__":
    main()
