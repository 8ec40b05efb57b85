"""The trainers learn what they should, through the real collector, replay and optimiser."""

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.replay import ReplayBuffer
from rirl.agents.robustness.attacks import AttackBatch, perturb
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.methods import NETWORKS, NetworkSpec
from rirl.agents.specs.policies import Recipe, Tuning
from rirl.agents.training import collector, hardening
from rirl.agents.training.batches import annealed, shifted
from rirl.agents.training.dqn import DQN
from rirl.agents.training.envs import EnvStep
from rirl.agents.training.exploration import Explorer
from rirl.agents.training.imitation import InverseQ
from rirl.agents.training.optimiser import Optimiser
from rirl.agents.training.priorities import Priorities
from rirl.agents.training.trainer import TrainerInputs

CPU = torch.device("cpu")
NOTHING = ReplayBuffer(0, 1, CPU)


class Corridor:
    """In room n of three, action n + 1 leads on, and out of the last for 1 point.

    Any other action loses a life. A frame's pixel n is lit in room n.
    """

    def __init__(self, config):
        self.rooms = [0] * len(config.firsts)

    def send(self, actions):
        self.actions = actions

    def receive(self):
        return [self.step(n, move and move[0]) for n, move in enumerate(self.actions)]

    def step(self, n, action):
        if action is None:
            return EnvStep([frame_of(0)] * 4)
        won = self.rooms[n] == 2 and action == 3
        self.rooms[n] = action % 3 if action == self.rooms[n] + 1 else 0
        return EnvStep([frame_of(self.rooms[n])], int(won), ended=self.rooms[n] == 0)


class Treadmill(Corridor):
    """One room, with no reward and no end."""

    def step(self, n, action):
        return EnvStep([frame_of(0)] * 4)


def frame_of(room):
    return (bytes(room) + b"\xff").ljust(84 * 84, b"\0")


class QTable(QNetwork):
    def __init__(self, actions):
        super().__init__()
        self.table = torch.nn.Parameter(torch.zeros(3, actions))

    def prepare(self, mean_frame):
        pass

    def from_centred(self, levels):
        return levels[:, -1, 0, :3] / 255 @ self.table


def trainer_of(kind, recipe, optimiser, demonstrations=NOTHING, largest=0):
    rng = np.random.default_rng(0)
    return kind(TrainerInputs(recipe, optimiser, rng, demonstrations, NOTHING, largest, 0))


@pytest.fixture
def tabular(monkeypatch):
    """A recipe for a table of Breakout's four actions, and its optimiser."""
    monkeypatch.setitem(NETWORKS, "table", NetworkSpec(f"{__name__}:QTable"))
    small = {"batch_size": 32, "environments": 8, "replay": 4096, "warm_up": 256}
    quick = {"learning_rate": 0.01, "exploration": 4000, "target_period": 20, "lookahead": 1}
    recipe = Recipe(method="dqn", game="breakout", network="table", discount=0.5, **small | quick)
    return recipe, Optimiser(recipe, CPU, bfloat16=False)


def test_dqn_learns_the_action_values_of_a_corridor(tabular, monkeypatch):
    monkeypatch.setattr(collector, "VectorEnv", Corridor)
    recipe, optimiser = tabular
    trainer = trainer_of(DQN, recipe, optimiser)
    for _ in range(500):
        trainer.advance()
    by_hand = torch.tensor([[0, 0.25, 0, 0], [0, 0, 0.5, 0], [0, 0, 0, 1]])
    assert torch.allclose(optimiser.average.table, by_hand, atol=0.08)
    assert torch.allclose(optimiser.network.table, by_hand, atol=0.01)


def test_advantage_learning_doubles_the_gaps_and_keeps_the_values(tabular, monkeypatch):
    monkeypatch.setattr(collector, "VectorEnv", Corridor)
    recipe, optimiser = tabular
    tuning = Tuning(first_lookahead=3, first_discount=0.3, annealing=1000, advantage=0.5)
    trainer = trainer_of(DQN, replace(recipe, tuning=tuning), optimiser)
    for _ in range(500):
        trainer.advance()
    # A wrong action's Q solves Q = -min(V - Q, 1) / 2.
    by_hand = [[-0.25, 0.25, -0.25, -0.25], [-0.5, -0.5, 0.5, -0.5], [-0.5, -0.5, -0.5, 1]]
    assert torch.allclose(optimiser.network.table, torch.tensor(by_hand), atol=0.03)


def test_the_lookahead_and_the_discount_are_annealed_geometrically():
    recipe = Recipe(method="dqn", game="pong", lookahead=4, discount=0.99)
    tuning = Tuning(first_lookahead=16, first_discount=0.96, annealing=100)
    found = [annealed(recipe, tuning, steps) for steps in (0, 50, 100, 900)]
    assert np.allclose(found, [(16, 0.96), (8, 0.98), (4, 0.99), (4, 0.99)])


def test_a_step_with_four_times_the_priority_is_drawn_four_times_as_often_at_half_the_weight():
    priorities = Priorities(2, exponent=0.5)
    priorities.errors[:] = 0.09, 1.59
    places, weights = priorities.choose(np.arange(2), 5, np.random.default_rng(0))
    assert places.tolist() == [0, 1, 1, 1, 1]
    assert weights[0] == pytest.approx(2 * weights[1])


def test_random_actions_come_in_long_runs_and_keep_their_share():
    recipe = Recipe(method="dqn", game="pong", environments=256, exploration=100)
    explorer = Explorer(recipe, Tuning(), np.random.default_rng(0))
    scores = np.tile([1.0, 0.0], (256, 1))
    worse = np.array([list(explorer.choose(scores, steps=60)) for _ in range(300)])[100:]
    assert worse.mean() == pytest.approx(0.4 / 2, abs=0.02)
    assert worse[:40].all(axis=0).any()


def test_a_shift_moves_all_four_frames_alike():
    levels = torch.zeros(1, 4, 84, 84)
    levels[0, :, 10, 20] = torch.arange(1.0, 5)
    assert shifted(levels, torch.tensor(2 * 84 - 1))[0, :, 12, 19].tolist() == [1, 2, 3, 4]


def test_the_online_network_picks_the_action_and_the_target_network_values_it(tabular, monkeypatch):
    monkeypatch.setattr(collector, "VectorEnv", Treadmill)
    recipe, optimiser = tabular
    optimiser.network.table.data[0] = torch.tensor([0.2, 0.4, 0.9, 0.1])
    trainer = trainer_of(DQN, recipe, optimiser)  # the target network keeps those
    optimiser.network.table.data[0] = torch.tensor([0, 1e-6, 0, 0])
    loss = next(loss for loss in (trainer.advance() for _ in range(99)) if loss is not None)
    assert float(loss) == pytest.approx((0.5 * 0.4) ** 2 / 2, rel=1e-3)


class Linear(QNetwork):
    def __init__(self, actions):
        super().__init__()
        self.weights = torch.nn.Parameter(torch.zeros(200, actions))

    def prepare(self, mean_frame):
        self.mean_frame[:] = 128

    def from_centred(self, levels):
        return levels[:, -1, :10, :20].flatten(1) / 64 @ self.weights


def two_cues(count, seed):
    """Demonstrations with a faint cue that is always right, and a bold one that mostly is."""
    rng, frames = np.random.default_rng(seed), np.full((count, 84, 84), 128)
    actions = rng.integers(2, size=count)
    bold = actions ^ (rng.random(count) < 0.1)
    frames[:, :10, :10] += 12 * actions[:, None, None] - 6
    frames[:, :10, 10:20] += 160 * bold[:, None, None] - 80
    replay = ReplayBuffer(count, 1, CPU)
    replay.add(frames)
    replay.add_transitions([(action, 0, False, True) for action in actions])
    return replay, torch.from_numpy(actions)


def test_hardening_lowers_the_share_of_actions_that_an_attack_flips(monkeypatch):
    monkeypatch.setitem(NETWORKS, "linear", NetworkSpec(f"{__name__}:Linear"))
    monkeypatch.setattr(hardening, "NOISE_BLOCKS", 8)
    recipe = Recipe(
        method="iq", game="freeway", network="linear", batch_size=32, learning_rate=0.01
    )
    (demonstrations, _), (unseen, actions) = two_cues(500, seed=0), two_cues(200, seed=1)
    states = unseen.observations(torch.arange(200)) / 255

    def accuracy_and_flip_rate(largest):
        optimiser = Optimiser(recipe, CPU, bfloat16=False)
        trainer = trainer_of(InverseQ, recipe, optimiser, demonstrations, largest)
        for _ in range(150):
            trainer.advance()
        attacked = perturb(Attack("fgsm-l2", 1), AttackBatch(optimiser.network, states, (), ()))
        before, after = (optimiser.act(x).argmax(1) for x in (states, attacked))
        return (before == actions).float().mean(), (before != after).float().mean()

    accuracy, flip_rate = accuracy_and_flip_rate(0)
    hardened_accuracy, hardened_flip_rate = accuracy_and_flip_rate(3)
    assert min(accuracy, hardened_accuracy) > 0.85
    assert hardened_flip_rate < flip_rate / 4
