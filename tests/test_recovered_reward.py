import csv

import numpy as np
import pytest
import torch
from agents_at_hand import agent
from scipy import stats

import rirl as library
from rirl.agents.atari.emulator import cartridge
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.losses import recovered_reward
from rirl.agents.robustness.recovery import step_rewards
from rirl.agents.robustness.rollout import rollout
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.steps import StepRecord
from rirl.agents.specs.tapes import Stretch
from rirl.human import events
from rirl.human.watch.tracks import Track

# V is the larger score, and γ = 0.5. The credit is Q - γV, but Q alone at a new life's first step.
STEPS = [
    StepRecord(10, (1, 4), 0, 0, 1, 0),
    StepRecord(14, (2, 6), 1, 1, 3, 0),
    StepRecord(18, (8, 0), 0, 0, 8, 0),
    StepRecord(22, (0, 2), 1, 1, 1, 0),
    StepRecord(26, (4, 0), 0, 0, 2, 0),
]
POINTS = ((3, 100), (13, 1), (14, 2), (17, 4), (29, 8))


def test_each_steps_reward_worked_by_hand():
    expected = [[1 - 3, 6, 8 - 1, 2 - 2, 4], [1, 6, 0, 0, 8]]
    assert step_rewards(STEPS, POINTS, over=True).tolist() == expected
    assert step_rewards(STEPS, POINTS, over=False).tolist() == [row[:-1] for row in expected]


def test_the_live_charts_windows_worked_by_hand():
    track = Track(cartridge("pong"), Stretch(0, ((0, 10),), POINTS[:1], ()))
    track.add(
        events.Stepped(0, NO_ATTACK, Stretch(10, ((0, 20),), POINTS[1:], ()), (*STEPS,), False)
    )
    edges, table = track.windows(2)
    assert (edges, table.tolist()) == ([10, 18, 26], [[-2 + 6, 7 + 0], [1 + 6, 0]])


def test_the_table_holds_the_losss_reward_beside_the_emulators(rirl, tmp_path):
    rows = []
    for step in rollout(
        agent("breakout-iq"), starts(Purpose.EVALUATION, 0, 1), Attack("random", 0.3)
    ):
        episode = step.games[0].episode
        rows.append(
            (step.scores[0], step.actions[0], episode.life_lost or episode.over, *step.rewards)
        )
    scores, actions, ends, points = (
        torch.tensor(np.array(x))[None] for x in zip(*rows, strict=True)
    )
    expected = recovered_reward(torch.cat([scores, scores[:, :1]], 1), actions, ends.float(), 0.99)

    options = "--attack", "random=0.3", "--episodes", 1, "--out", tmp_path / "steps.csv"
    found = rirl.json("recover", "breakout-iq", *options)
    with (tmp_path / "steps.csv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    assert [int(row["reward"]) for row in table] == points[0].tolist()
    assert [float(row["recovered"]) for row in table] == pytest.approx(expected[0], abs=1e-3)
    assert {row["action"] for row in table} == {"NOOP", "FIRE", "LEFT", "RIGHT"}
    assert found["pearson"] == pytest.approx(stats.pearsonr(expected[0], points[0])[0], abs=1e-3)


def test_a_policy_without_values_recovers_nothing():
    module = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(4 * 84 * 84, 6))
    with pytest.raises(library.InputError, match="no action values"):
        library.recover_reward(module, game="pong", episodes=1, frames=1)
