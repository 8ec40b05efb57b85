"""A learner of your own, beside rirl's default, on random bandit tasks with a simulated teacher.

python examples/own_learner.py
rirl teach freeway --learner py:examples/own_learner.py:Perceptron
"""

from statistics import fmean

import numpy as np

import rirl


class Perceptron(rirl.Learner):
    """At each correction, steps towards the plan that was shown, by a little less each time."""

    def __init__(self, dim, epsilon):
        self.estimate = np.zeros(dim)
        self.corrections = 0

    def accept(self, task, proposed):
        pass

    def correct(self, task, proposed, shown, **more):
        self.corrections += 1
        gain = shown - proposed
        step = gain / np.linalg.norm(gain) / np.sqrt(self.corrections)
        self.estimate = np.clip(self.estimate + step, -1, 1)


if __name__ == "__main__":
    for name, learner in (("none", "none"), ("perceptron", Perceptron), ("default", "default")):
        runs = [rirl.simulate("bandit", tasks=200, learner=learner, seed=n) for n in range(5)]
        print(f"{name}: {fmean(run.mistakes for run in runs):.1f} mistakes in 200 tasks")
