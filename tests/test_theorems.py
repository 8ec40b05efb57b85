"""Each result of the repeated-IRL paper, against its stated bound."""

from itertools import product

import numpy as np
import pytest
from test_mdps import random_mdp

from rirl.agents.irl import BanditTask, Prior, adversary, bounds, make_learner
from rirl.agents.irl.selection import most_telling_reward
from rirl.agents.worlds.bandit import random_bandit
from rirl.agents.worlds.experiments import mistakes
from rirl.agents.worlds.mdp import MdpTask
from rirl.agents.worlds.protocols import binary_search, trajectory_round


def test_a_box_given_by_its_vertices_has_the_boxs_ellipsoid():
    low, high = [-1, 0, 0.5, 0], [1, 0.5, 1, 0]
    box, hull = Prior.box(low, high), Prior.vertices(list(product(*zip(low, high, strict=True))))
    assert box.ellipsoid.shape == pytest.approx(3 * np.diag([1, 1 / 16, 1 / 16, 0]))
    assert hull.ellipsoid.shape == pytest.approx(box.ellipsoid.shape, abs=1e-5)
    assert hull.ellipsoid.centre == pytest.approx([0, 0.25, 0.75, 0], abs=1e-5)


def test_a_triangles_smallest_ellipse_is_steiners():
    ellipse = Prior.vertices([[0, 0], [1, 0], [0, 1], [0.2, 0.2], [0.5, 0.1]]).ellipsoid
    assert ellipse.centre == pytest.approx([1 / 3, 1 / 3], abs=1e-5)
    assert np.pi * np.exp(ellipse.log_volume) == pytest.approx(0.5 * 4 * np.pi / 27**0.5, rel=1e-4)


@pytest.mark.parametrize("name", ["ellipsoid", "default"])
def test_learners_keep_to_a_flat_prior(name):
    rng, truth = np.random.default_rng(0), np.array([0.7, 0.1, 0.2])
    learner = make_learner(name, dim=3, epsilon=0.01, prior=Prior.vertices(np.eye(3)))
    for _ in range(200):
        adversary.judge(learner, random_bandit(3, rng), truth)
    assert learner.estimate.sum() == pytest.approx(1)
    assert learner.estimate == pytest.approx(truth, abs=0.06)


@pytest.mark.parametrize(("dim", "epsilon"), [(1, 0.1), (30, 0.001)])
def test_theorem_1_needs_log_1_over_epsilon_tasks_whatever_the_size(dim, epsilon):
    truth, box = np.random.default_rng(dim).uniform(-1, 1, dim), Prior.box([-1] * dim, [1] * dim)
    estimates = list(binary_search(lambda task: task.best(truth), box, epsilon))
    assert len(estimates) == bounds.demonstrations_to_identify(epsilon)
    assert estimates[-1] == pytest.approx(truth, abs=epsilon)


@pytest.mark.parametrize("name", ["ellipsoid", "default", "none"])
def test_theorem_3s_adversary_forces_its_mistakes_from_every_learner(name):
    counts = [mistakes(name, 6, 0.05, seed, adversarial=True) for seed in range(40)]
    assert np.mean(counts) >= bounds.fewest_mistakes(6, 0.05) == pytest.approx(6 * 2.5 / 2)
    assert max(counts) <= bounds.most_mistakes(6, 0.05)


@pytest.mark.parametrize("seed", range(5))
def test_proposition_2_no_more_mistakes_means_identified(seed):
    truth, learner = np.random.default_rng(seed).uniform(-1, 1, 4), make_learner("ellipsoid", dim=4)
    for _ in range(int(bounds.most_mistakes(4, 0.05))):
        task, greedy = adversary.revealing_task(learner.estimate, truth)
        assert task.loss(learner.estimate, greedy) == pytest.approx(0)
        if not adversary.judge(learner, task, truth, greedy):
            break
    assert learner.estimate == pytest.approx(truth, abs=0.05)


def test_spread_worked_by_hand():
    assert bounds.spread(np.array([[1, 0], [-1, 0], [0, 0.5], [0, -0.5]])) == pytest.approx(
        0.5**0.5
    )
    assert bounds.spread(np.eye(3)) == 0


@pytest.mark.parametrize("seed", range(5))
def test_theorem_4_identifies_in_a_fixed_environment(seed):
    rng = np.random.default_rng(seed)
    truth, arms = rng.uniform(-1, 1, 4), rng.uniform(-0.25, 0.25, (9, 4))
    learner = make_learner("ellipsoid", dim=4, epsilon=0.005)
    estimates = list(adversary.probe_fixed_environment(learner, arms, truth))
    assert np.abs(estimates[-1] - truth).max() <= bounds.fixed_environment_error(arms, 0.005) < 0.1
    assert len(estimates) <= len(arms) * (1 + bounds.most_mistakes(4, 0.005))


def test_theorem_5s_constants_worked_by_hand():
    assert bounds.trajectory_horizon(0.1, 0.9) == 48  # 10 ln 120 = 47.9
    assert bounds.trajectory_batch(4, 0.1, 0.1) == 26  # ln(800 ln 120) / 0.32 = 25.8


def test_algorithm_2_cuts_once_a_batch_keeps_the_truth_and_stops_erring():
    rng, epsilon, truth = np.random.default_rng(0), 0.1, np.array([0.9, -0.8, 0.1])
    batch, horizon = (
        bounds.trajectory_batch(3, epsilon, 0.1),
        bounds.trajectory_horizon(epsilon, 0.5),
    )
    learner = make_learner("trajectories", dim=3, epsilon=epsilon, batch=batch)
    errors, beliefs = [], [learner.belief]
    for _ in range(500):
        task = MdpTask(random_mdp(rng, 3, discount=0.5)[1], rng.uniform(-1, 1, 3))
        errors.append(trajectory_round(learner, task, truth, horizon, rng))
        beliefs.append(learner.belief)
    assert len(set(map(id, beliefs))) - 1 == sum(errors) // batch > 0
    assert learner.belief.contains(truth)
    assert sum(errors[-100:]) < sum(errors[:100]) / 2


def test_the_agent_asks_about_the_weight_that_it_doubts():
    belief = Prior.box([0.2, -0.51], [0.8, -0.49]).ellipsoid
    arms = np.array([[0.0, 0], [1, 0], [0, 1]])
    reward = most_telling_reward(arms, belief, 0.02, np.random.default_rng(0))
    task = BanditTask(arms, reward)
    assert list(task.best([0.8, -0.5])) != list(task.best([0.2, -0.5]))


def test_reproduce_writes_a_figure_and_a_table(rirl, tmp_path):
    points = rirl.json("reproduce", "repeated-irl", "--seeds", 2, "--out", tmp_path / "out")[
        "points"
    ]
    assert (tmp_path / "out" / "repeated-irl.png").read_bytes().startswith(b"\x89PNG")
    assert (
        len((tmp_path / "out" / "results.csv").read_text(encoding="utf-8").splitlines())
        == len(points) + 1
    )
    means = {(p["figure"], p["x"], p["series"]): p["mean"] for p in points}
    for figure, x, series in means:
        if series.startswith("ellipsoid") and figure.startswith("mistakes"):
            assert means[figure, x, series] <= means[figure, x, "Theorem 2: upper bound"]
