from contextlib import nullcontext

import foolbox
import numpy as np
import pytest
import torch
from agents_at_hand import DEVICES, agent, states_of

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.losses import recovered_reward
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.deep.sparse import sparse_products
from rirl.agents.remote.casting import attack_named
from rirl.agents.robustness.action_attacks import sticky
from rirl.agents.robustness.attacks import AttackBatch, perturb
from rirl.agents.robustness.flips import shortest_flip
from rirl.agents.robustness.rollout import play_games, rollout
from rirl.agents.specs.attacks import PEAK, Attack
from rirl.agents.system import plugins

BEGINS = starts(Purpose.EVALUATION, 0, 2)
GREEDY = "def attack(policy, observations, strength):\n    return 100 - 200 * observations\n"
CURVED = """
import torch
def attack(policy, x, strength):
    doubt = policy(x.requires_grad_()).logsumexp(1).sum()
    (slope,) = torch.autograd.grad(doubt, x, create_graph=True)
    return torch.autograd.grad(slope.square().sum(), x)[0]
"""


def attacked(attack, policy="pong-iq", device="cpu"):
    states = states_of(policy).to(device)
    luck = [np.random.default_rng(n) for n in range(len(states))]
    return states, perturb(
        attack, AttackBatch(agent(policy, device).scorer, states, range(8), luck)
    )


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "name",
    [
        "gaussian",
        "direction",
        "fgsm",
        "fgsm-l2",
        "pgd",
        "pgd-l2",
        "py",
        "py-max",
        "square",
        "pgd,steps=3,restarts=2",
        "pgd-l2,steps=3,restarts=2",
        "transfer:breakout-dqn",
    ],
)
def test_every_attack_uses_its_budget_and_no_more(name, device, tmp_path):
    if name.startswith("py"):
        (tmp_path / "greedy.py").write_text(GREEDY)
        plugins.allow([name := f"{name}:{tmp_path / 'greedy.py'}:attack"])
    attack = attack_named(name, None)
    states, seen = attacked(attack, "breakout-iq", device)  # black, so clipping bites
    sizes = (seen - states).flatten(1).norm(dim=1, p=torch.inf if attack.unit is PEAK else 2)
    assert 0 <= seen.min() <= seen.max() <= 1
    assert 0.5 * attack.strength < sizes.min() <= sizes.max() <= attack.strength * 1.001


def test_a_direction_is_one_a_game_and_noise_is_new_at_each_step():
    def changes(name):
        steps = rollout(agent("pong-iq"), BEGINS, attack_named(name, 0.5), max_frames=400)
        return torch.stack([step.seen - step.observations / 255 for step in list(steps)[:2]])

    along, noise = changes("direction:RoadRunner"), changes("gaussian")
    assert (along[0] - along[1]).norm() < 1e-3
    assert (along[0, 0] - along[0, 1]).norm() > 0.1
    assert (noise[0, 0] - noise[1, 0]).norm() == pytest.approx(0.5 * 2**0.5, rel=0.03)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("fgsm", foolbox.attacks.FGSM()),
        ("fgsm-l2", foolbox.attacks.FGM()),
        ("pgd-l2", foolbox.attacks.L2PGD(rel_stepsize=0.25, steps=10, random_start=False)),
    ],
)
def test_gradient_attacks_equal_foolboxs(name, theirs):
    network, attack = agent("pong-dqn").scorer.eval(), attack_named(name, 0.002)
    states, seen = attacked(attack, "pong-dqn")
    model = foolbox.PyTorchModel(network, (0, 1), "cpu")
    expected = theirs(model, states, network(states).argmax(1), epsilons=attack.strength)[1]
    assert (seen - expected).norm() < 0.03 * (seen - states).norm()


@pytest.mark.parametrize("device", DEVICES)
def test_the_shortest_flip_of_a_linear_policy_is_the_distance_to_its_nearest_border(device):
    weights = torch.randn(5, 4 * 84 * 84, generator=torch.Generator().manual_seed(0)).to(device)
    scores = torch.tensor([0.0, 3, 1, -2, 0.5], device=device)
    state = torch.full((4, 84, 84), 0.5, device=device)
    flip = shortest_flip(lambda x: (x - 0.5).flatten(1) @ weights.T + scores, state)
    distances = [(3 - scores[a]) / (weights[1] - weights[a]).norm() for a in (0, 2, 3, 4)]
    assert float(min(distances)) <= flip.norm() < 1.002 * min(distances)
    assert (weights @ flip.flatten() + scores).argmax() != 1


def test_deviations_come_at_their_rate_and_the_worst_action_is_the_lowest():
    steps = list(rollout(agent("pong-dqn"), BEGINS, Attack("worst", 0.2), max_frames=2400))
    scores = np.concatenate([step.scores for step in steps])
    actions = np.concatenate([step.actions for step in steps])
    worst = actions == scores.argmin(1)
    assert (worst | (actions == scores.argmax(1))).all()
    assert worst.mean() == pytest.approx(0.2, abs=3 * (0.16 / len(worst)) ** 0.5)


def test_sticky_actions_delay_a_move_as_ales_do():
    luck = np.random.default_rng(0)
    delays = np.bincount([sticky((0, 0), np.zeros(2), 0.5, luck)[1] for _ in range(8000)]) / 8000
    assert delays == pytest.approx([1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 16], abs=0.02)
    episode = PixelEnv(Emulator(cartridge("pong")), [3])
    episode.step(3, delay=1)
    assert list(episode.deck.inputs) == [3, 3, 4, 4, 4]


@pytest.mark.parametrize("device", DEVICES)
def test_the_predicted_return_is_the_sum_of_the_recovered_rewards(device):
    rows = []
    for step in rollout(agent("breakout-iq", device), BEGINS[:1], Attack("random", 0.5)):
        episode = step.games[0].episode
        rows.append((step.scores[0], step.actions[0], episode.life_lost or episode.over))
    scores, actions, ends = (
        torch.tensor(np.array(column))[None] for column in zip(*rows, strict=True)
    )
    rewards = recovered_reward(torch.cat([scores, scores[:, :1]], 1), actions, ends.float(), 0.99)
    assert ends.sum() >= 4
    assert step.games[0].tally.predicted == pytest.approx(float(rewards.sum()), abs=0.02)


def test_a_game_is_the_same_alone_and_beside_others():
    attack = Attack("random", 0.1)
    together = play_games(agent("pong-dqn"), BEGINS, attack, max_frames=1200)
    alone = play_games(agent("pong-dqn"), BEGINS[1:], attack, max_frames=1200)
    assert together[1].shown == alone[0].shown != together[0].shown


def test_evaluate_reports_the_attack_that_was_really_applied(rirl):
    options = ["--episodes", 2, "--attack", "gaussian", "--strength", 8]
    found = rirl.json("evaluate", "breakout-iq", *options)
    assert found["mean"] < 10
    assert 5 < found["applied_norm"] < 7.5  # most of the screen is black, and cannot get darker


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--attack wrost", "unknown attack 'wrost'"),
        ("--attack worst --strength 3", "between 0 and 1"),
        ("--attack gaussian --strength nan", "2-norm"),
        ("--attack direction:mars", "unknown source"),
        ("--attack py:nowhere.py:f", "cannot read nowhere.py"),
        ("--strength 1", "needs an --attack"),
    ],
)
def test_a_bad_attack_is_named(rirl, options, cause):
    assert cause in rirl.refusal("evaluate", "pong-iq", *options.split())


def test_the_sparse_product_gives_the_plain_ones_scores_and_gradients():
    scorer, found = agent("pong-iq").scorer, []
    for manner in (nullcontext, sparse_products):
        states = states_of("pong-iq").clone().requires_grad_()
        with manner(), torch.profiler.profile() as profile:
            scores = scorer(states)
        used = any("embedding_bag" in event.name for event in profile.events())
        assert used == (manner is sparse_products)
        found.append((scores, *torch.autograd.grad(scores[:, 0].sum(), states)))
    torch.testing.assert_close(*found, atol=1e-3, rtol=1e-3)


def test_a_users_attack_may_take_second_derivatives(tmp_path):
    (tmp_path / "curved.py").write_text(CURVED)
    plugins.allow([name := f"py:{tmp_path / 'curved.py'}:attack"])
    states, seen = attacked(attack_named(name, 1))
    assert not torch.equal(states, seen)
