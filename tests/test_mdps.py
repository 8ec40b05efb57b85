"""MDPs and their reductions, against trying every policy."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rirl.agents.irl import BanditTask, make_learner
from rirl.agents.irl.adversary import judge
from rirl.agents.worlds import reductions
from rirl.agents.worlds.mdp import Environment, MdpTask

seeds = st.integers(0, 10**6)


def random_mdp(rng, states=4, actions=3, discount=0.8):
    transitions = rng.dirichlet(np.full(states, 0.3), (actions, states))
    return transitions, Environment(transitions, rng.dirichlet(np.ones(states)), discount)


def policies(environment):
    return map(np.array, product(range(environment.actions), repeat=environment.states))


def summed_occupancy(transitions, environment, policy):
    moves = transitions[policy, np.arange(environment.states)]
    now, total = environment.start, 0
    for step in range(150):
        now = now @ moves
        total += (1 - environment.discount) * environment.discount**step * now
    return total


@given(seeds)
def test_planning_and_occupancies_are_exact(seed):
    rng = np.random.default_rng(seed)
    (transitions, environment), reward = random_mdp(rng, states=3), rng.uniform(-1, 1, 3)
    solution = environment.solve(reward)
    best = max(
        summed_occupancy(transitions, environment, p) @ reward for p in policies(environment)
    )
    occupancy = environment.occupancy(solution.policy)
    assert occupancy == pytest.approx(summed_occupancy(transitions, environment, solution.policy))
    assert occupancy @ reward == pytest.approx(best)
    assert solution.q.max(axis=0) @ environment.start == pytest.approx(best)


def test_steps_follow_the_transition_probabilities():
    transitions, environment = random_mdp(np.random.default_rng(0))
    reached = [environment.step(2, 1, luck) for luck in np.arange(1000) / 1000]
    assert np.bincount(reached, minlength=4) / 1000 == pytest.approx(transitions[1, 2], abs=0.002)


@given(seeds)
def test_proposition_1(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.uniform(-1, 1, (2, 4))
    task = MdpTask(random_mdp(rng)[1], rng.uniform(-1, 1, 4))
    assert reductions.equivalent(first, first + 0.3)
    assert task.best(first) == pytest.approx(task.best(first + 0.3))
    assert not reductions.equivalent(first, second)
    witness = reductions.telling_apart(first, second)
    assert witness.loss(first, witness.best(second)) > 1e-6


def test_examples_1_and_2_keep_every_policys_loss():
    rng = np.random.default_rng(1)
    environment, (truth, reward) = random_mdp(rng)[1], rng.uniform(-1, 1, (2, 4))
    features, (weights, paid) = rng.uniform(-1, 1, (4, 2)), rng.uniform(-1, 1, (2, 2))
    first = reductions.occupancy_task(environment, reward, reference=2)
    second = reductions.feature_task(environment, paid, features)
    occupancies = np.array([environment.occupancy(policy) for policy in policies(environment)])
    values, feature_values = (
        occupancies @ (truth + reward),
        occupancies @ features @ (weights + paid),
    )
    for n, policy in enumerate(policies(environment)):
        loss = first.loss(reductions.canonical(truth, 2), first.plan(policy))
        assert loss == pytest.approx(values.max() - values[n], abs=1e-9)
        loss = second.loss(weights, second.plan(policy))
        assert loss == pytest.approx((feature_values.max() - feature_values[n]) / 2, abs=1e-9)
        assert max(np.abs(task.plan(policy)).sum() for task in (first, second)) <= 1 + 1e-9


@pytest.mark.parametrize("discount", [0.0, 0.9])
def test_lemma_2_gives_back_the_bandit(discount):
    rng = np.random.default_rng(2)
    bandit = BanditTask(rng.dirichlet(np.ones(4), 3)[:, :3], rng.uniform(-1, 1, 3))
    task = reductions.emulating(bandit, discount)
    assert task.reward == pytest.approx(bandit.reward)
    for policy in policies(task.environment):
        assert task.plan(policy) == pytest.approx(bandit.arms[policy[-1]])


def test_the_default_learner_learns_from_mdp_tasks():
    rng, learner = np.random.default_rng(3), make_learner(dim=3, epsilon=0.01)
    truth = np.array([0.8, -0.6, 0.3])
    for _ in range(40):
        task = reductions.occupancy_task(random_mdp(rng)[1], rng.uniform(-1, 1, 4), reference=3)
        judge(learner, task, truth)
    assert learner.estimate == pytest.approx(truth, abs=0.2)


@pytest.mark.parametrize(
    ("transitions", "discount", "cause"),
    [
        ([np.ones((2, 2))], 0.9, "sum to 1"),
        ([np.eye(3)], 0.9, r"\(2, 2\)"),
        ([np.eye(2)], 1, "discount"),
        ([np.full((2, 2), np.nan)], 0.9, "sum to 1"),
    ],
)
def test_a_malformed_mdp_is_named(transitions, discount, cause):
    with pytest.raises(ValueError, match=cause):
        Environment(transitions, [0.5, 0.5], discount)
