import math

import numpy as np
import pytest
from scipy.stats import norm

from rirl.agents.irl import BanditTask, make_learner
from rirl.agents.irl.soft_cuts import SoftCuts
from rirl.agents.worlds.bandit import random_bandit

EPSILON = 0.02


def teach(learner, truth, rng, tasks):
    mistakes = 0
    for _ in range(tasks):
        task = random_bandit(len(truth), rng)
        proposed = task.best(learner.estimate)
        if task.loss(truth, proposed) > EPSILON:
            learner.correct(task, proposed, task.best(truth))
            mistakes += 1
        else:
            learner.accept(task, proposed)
    return mistakes


def test_a_task_picks_by_weights_plus_task_reward():
    task = BanditTask([[1, 0], [0, 1]], [0.0, 0.5])
    assert list(task.best([0.4, 0])) == [0, 1]
    assert task.loss([0.4, 0], [1, 0]) == pytest.approx(0.1)


@pytest.mark.parametrize("dim", [1, 2, 5])
def test_algorithm_1_keeps_the_truth_and_theorem_2s_bound(dim):
    rng = np.random.default_rng(dim)
    truth, learner = rng.uniform(-1, 1, dim), make_learner("ellipsoid", dim=dim, epsilon=EPSILON)
    mistakes = 0
    for _ in range(1500):
        task = BanditTask(rng.uniform(-1, 1, (6, dim)) / dim, rng.uniform(-1, 1, dim))
        proposed = task.best(learner.estimate)
        if task.loss(truth, proposed) > EPSILON:
            learner.correct(task, proposed, task.best(truth))
            mistakes += 1
    assert 0 < mistakes <= 2 * dim * (dim + 1) * math.log(4 * math.sqrt(dim) / EPSILON)
    assert learner.belief.contains(truth)


def test_algorithm_1_does_not_cut_centrally_when_the_planner_overlooked_a_plan():
    learner = make_learner("ellipsoid", dim=1)
    learner.correct(BanditTask([[0.0]], [0.5]), [0.0], [1.0])  # says only that θ ≥ -0.5
    assert learner.estimate == pytest.approx([0.25])


def test_soft_cuts_agree_with_the_posterior_summed_over_a_grid():
    normals, thresholds = np.array([[1, 0.3], [-0.4, 1], [-1, -1]]), np.array([0.1, -0.2, -0.9])
    grid = np.stack(np.meshgrid(*[np.linspace(-1, 1, 301)] * 2), -1).reshape(-1, 2)
    cuts, density = SoftCuts(2), norm.pdf(grid).prod(1)
    for normal, threshold in zip(normals, thresholds, strict=True):
        cuts.add(normal[None], np.array([threshold]), 0.05, 0.001)
        density *= norm.cdf((grid @ normal - threshold) / 0.05) + 0.001
    assert cuts.mean == pytest.approx(np.average(grid, 0, density), abs=0.02)
    assert cuts.covariance == pytest.approx(np.cov(grid.T, aweights=density), abs=0.02)


def test_default_makes_far_fewer_mistakes_than_algorithm_1():
    totals = dict.fromkeys(["default", "ellipsoid"], 0)
    for name in totals:
        for seed in range(4):
            rng, learner = np.random.default_rng(seed), make_learner(name, dim=8, epsilon=EPSILON)
            totals[name] += teach(learner, rng.uniform(-1, 1, 8), rng, 400)
    assert 3 * totals["default"] < totals["ellipsoid"]


def test_one_slip_does_not_exclude_the_truth_for_good():
    truth, learner = np.array([-0.9, 0.5]), make_learner("default", dim=2, epsilon=EPSILON)
    learner.correct(BanditTask([[0, 0], [1, 0]], [0, 0]), [0, 0], [1, 0])
    assert not learner.belief.contains(truth)
    rng = np.random.default_rng(0)
    for _ in range(150):
        task = BanditTask(rng.uniform(-0.5, 0.5, (8, 2)), rng.uniform(-1, 1, 2))
        proposed = task.best(learner.estimate)
        if task.loss(truth, proposed) > EPSILON:
            learner.correct(task, proposed, task.best(truth))
        else:
            learner.accept(task, proposed)
    assert learner.estimate == pytest.approx(truth, abs=0.05)


@pytest.mark.parametrize("name", ["default", "ellipsoid", "none"])
@pytest.mark.parametrize(
    ("shown", "cause"),
    [([np.nan, 0], "finite"), ([1, 0, 0], "shape"), ([1, 0], "equals"), ("up", "numbers")],
)
def test_bad_evidence_is_named_and_changes_nothing(name, shown, cause):
    learner = make_learner(name, dim=2)
    before = learner.belief
    with pytest.raises(ValueError, match=cause):
        learner.correct(BanditTask(np.eye(2), [0, 0]), [1, 0], shown)
    assert learner.belief is before
