"""Short real runs, on every device that this machine has."""

import os
import weakref
from contextlib import closing
from functools import cache

import msgspec
import numpy as np
import pytest
import torch
from agents_at_hand import DEVICES, agent
from driving import KILL, wait_for
from gymnasium.spaces import Box
from stable_baselines3.common.torch_layers import NatureCNN

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep import graphs
from rirl.agents.deep.agent import Agent
from rirl.agents.deep.architectures import CentredNetwork, MotionNetwork, PlainNetwork
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.deep.replay import ReplayBuffer
from rirl.agents.play.revision import BY_SCORE
from rirl.agents.policies.practice import practice_config
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.client import Worker
from rirl.agents.remote.messages import ForgetJob, TrainJob
from rirl.agents.robustness.rollout import play_games, rollout
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import CancelledError, RirlError
from rirl.agents.specs.policies import Recipe, TrainConfig, recipe_for
from rirl.agents.training.checkpoint import checkpoint_path
from rirl.agents.training.collector import Collector
from rirl.agents.training.run import TrainingRun
from rirl.agents.worker.jobs import run_job

SMALL = {"batch_size": 16, "environments": 4, "warm_up": 64, "replay": 4096, "target_period": 7}


@cache
def pong_games():
    begins = starts(Purpose.DEMONSTRATION, 0, 2)
    return tuple(game.shown for game in play_games(agent("pong-dqn"), begins, max_frames=2100))


def config_for(method, length, device="cpu", **changes):
    game = changes.pop("game", "breakout" if method == "dqn" else "pong")
    recipe = Recipe(method=method, game=game, validation_games=1, **SMALL | changes)
    shown = () if method == "dqn" else pong_games()
    return TrainConfig(
        recipe=recipe, length=length, demonstrations=shown, device=device, evaluation_games=1
    )


def advanced(run, updates):
    for _ in range(updates):
        run.advance()
    return run


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("method", ["dqn", "iq-online"])
def test_a_resumed_run_equals_an_unbroken_one(method, device):
    # The replay wraps, and games end, before the break.
    wanted = config_for(method, 10_000, device, replay=120)
    before = 170 if method == "dqn" else 40
    unbroken = advanced(TrainingRun(wanted), before)
    unbroken.save()
    resumed = advanced(TrainingRun(wanted), 15)
    expected, found = advanced(unbroken, 15).optimiser.state(), resumed.optimiser.state()
    assert expected.keys() == found.keys()
    assert all(torch.equal(expected[name], found[name]) for name in expected)


@pytest.mark.parametrize("attack", [NO_ATTACK, Attack("fgsm", 1 / 255)])
def test_playing_in_a_second_thread_changes_no_weight(attack):
    config = practice_config(player_named("pong-dqn"), BY_SCORE, attack=attack, minutes=60)
    recipe = msgspec.structs.replace(config.recipe, **SMALL)
    states = []
    for threads in (1, 2):
        changes = {"recipe": recipe, "threads": threads, "device": "cpu"}
        run = TrainingRun(msgspec.structs.replace(config, **changes))
        run.counters.curve.append((0, 0))  # as if the old weights had been validated
        states.append(advanced(run, 40).optimiser.state())
        assert bool(run._trainer._player) == (threads == 2)
    assert states[0]["updates"] > 20
    assert all(torch.equal(states[0][name], states[1][name]) for name in states[0])


def test_helper_processes_collect_what_one_process_does():
    recipe, device = config_for("dqn", 1, replay=400).recipe, torch.device("cpu")
    alone, helped = Collector(recipe, device), Collector(recipe, device, helpers=3)
    for actions in np.random.default_rng(0).integers(4, size=(260, 4)).tolist():
        alone.step(bytes(actions))
        helped.step(bytes(actions))
        assert torch.equal(alone.observations(), helped.observations())
    assert len(alone.state()["began.0"]) > 1
    indices = alone.replay.sample(200, 3, np.random.default_rng(0))
    assert torch.equal(alone.replay.segments(indices).ends, helped.replay.segments(indices).ends)
    assert torch.equal(
        alone.replay.segments(indices).rewards, helped.replay.segments(indices).rewards
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")
@pytest.mark.parametrize("method", ["dqn", "iq"])
def test_cuda_graphs_change_no_weight(method, monkeypatch):
    replayed = advanced(TrainingRun(config_for(method, 10_000, "cuda")), 60).optimiser.state()
    monkeypatch.setattr(graphs, "WARM_UP_CALLS", 10**6)
    launched = advanced(TrainingRun(config_for(method, 10_000, "cuda")), 60).optimiser.state()
    assert all(torch.equal(replayed[name], launched[name]) for name in launched)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("method", ["iq", "bc"])
def test_imitation_comes_to_agree_with_its_teacher(method, device):
    run, teacher = TrainingRun(config_for(method, 10_000, device)), agent("pong-dqn")
    steps = list(rollout(teacher, starts(Purpose.DEMONSTRATION, 0, 1), max_frames=1200))
    states = torch.cat([step.observations for step in steps]).to(device)
    actions = torch.tensor([step.actions[0] for step in steps], device=device)

    def surprise():
        with torch.no_grad():
            return torch.nn.functional.cross_entropy(run.optimiser.network(states), actions)

    before = surprise()
    advanced(run, 300)
    assert surprise() < before - 0.05


@pytest.mark.parametrize("device", DEVICES)
def test_a_finished_run_scores_the_weights_that_it_stores(device):
    wanted = config_for("dqn", 200, device, validate_every=100)
    policy = TrainedPolicy.from_bytes(TrainingRun(wanted).finish().to_bytes(), "it")
    (game,) = play_games(
        Agent.of(policy.network.to(device), wanted.recipe), starts(Purpose.EVALUATION, 0, 1)
    )
    assert policy.card.score.scores == (game.tally.score,)
    assert (policy.card.budget.steps, policy.card.budget.updates) == (200, 35)
    assert [done for done, _ in policy.card.curve] == [100, 200]
    assert TrainingRun(wanted).counters.done == 200  # kept, in case the policy cannot be stored


def test_divergence_stops_the_run_and_keeps_the_best_policy():
    run = advanced(TrainingRun(config_for("dqn", 10_000, validate_every=80)), 22)
    best = run.optimiser.average.hidden.weight.clone()
    run.optimiser.network.hidden.weight.data.fill_(torch.nan)
    policy = run.finish()
    assert run.diverged
    assert policy.card.budget.updates < 10
    assert torch.equal(policy.network.hidden.weight, best.half().float())

    with pytest.raises(RirlError, match="diverged after"):
        TrainingRun(config_for("dqn", 10_000, learning_rate=1e5)).finish()


def test_a_longer_dqn_run_goes_on_from_a_short_one():
    def configured(length, **choices):
        small = {"replay": 4096, "environments": 2}
        recipe = recipe_for("dqn", "pong", length, vanilla=True, **small | choices)
        return TrainConfig(recipe=recipe, length=length, device="cpu")

    advanced(TrainingRun(configured(2_500)), 3).save()
    # The name that 0.3.0 gave this checkpoint.
    assert checkpoint_path(configured(2_500)).name == "pong-dqn-cd6f0fb39fda.checkpoint"
    longer = 300_000
    resumed = TrainingRun(configured(longer))
    assert (resumed.counters.done, resumed.config.recipe.warm_up) == (6, 625)
    assert TrainingRun(configured(longer, seed=1)).counters.done == 0
    assert TrainingRun(configured(longer, warm_up=700)).counters.done == 0
    run_job(ForgetJob(configured(longer)), print)
    assert not checkpoint_path(configured(2_500)).exists()


def test_a_timed_run_neither_writes_an_untrained_policy_nor_ends_a_longer_one():
    config = msgspec.structs.replace(config_for("dqn", 10_000, game="pong"), seconds=1e-3)
    run = TrainingRun(config)
    with pytest.raises(RirlError, match="before the first update"):
        run.finish()
    run.counters.elapsed = 720
    run.save()
    with pytest.raises(RirlError, match=r"already at 12\.0 minutes"):
        TrainingRun(msgspec.structs.replace(config, seconds=600))


def test_a_replay_that_does_not_fit_is_named():
    with pytest.raises(RirlError, match=r"7,056,000\.0 GB.*lower --replay"):
        ReplayBuffer(10**12, 1, torch.device("cpu"))


def test_cancelling_saves_the_run():
    def report(progress):
        if run.counters.done >= 100:
            raise CancelledError

    run = TrainingRun(config_for("dqn", 10_000), report)
    with pytest.raises(CancelledError):
        run.finish()
    assert TrainingRun(run.config).counters.done == 100


def test_a_worker_killed_in_mid_run_ends_with_the_same_policy():
    # In Pong an untrained agent's validation games soon end, where in Breakout they can stall.
    config = config_for("dqn", 400, validate_every=200, game="pong")
    wanted = msgspec.structs.replace(config, threads=1)
    with closing(Worker()) as worker:
        unbroken = worker.finish(worker.submit(TrainJob(wanted)))
        worker.finish(worker.submit(ForgetJob(wanted)))
        ticket = worker.submit(TrainJob(wanted))
        wait_for(lambda: worker.poll() or checkpoint_path(wanted).exists())
        os.kill(worker.process.pid, KILL)
        broken = worker.finish(ticket)
    first, second = (TrainedPolicy.from_bytes(run.file, "it") for run in (unbroken, broken))
    assert first.card.curve == second.card.curve
    assert torch.equal(first.network.hidden.weight, second.network.hidden.weight)


@pytest.mark.parametrize("method", ["dqn", "iq"])
def test_a_run_lets_go_of_its_replay_without_waiting_for_the_collector(method):
    run = TrainingRun(config_for(method, 1000))
    for _ in range(20):
        run.advance()
    learner = weakref.ref(run._trainer)
    del run
    assert learner() is None


def test_the_motion_network_is_the_centred_one_on_magnified_differences():
    motion, centred = MotionNetwork(6), CentredNetwork(6)
    centred.load_state_dict(motion.state_dict())
    levels = 40 * torch.rand(2, 4, 84, 84, generator=torch.Generator().manual_seed(0))
    still = levels.mean(1, keepdim=True)
    expected = centred.from_centred(8 * (levels - still) + 0.8 * still)
    assert torch.allclose(motion.from_centred(levels), expected, atol=1e-4)


def test_the_plain_network_is_stable_baselines_nature_network():
    ours, theirs = PlainNetwork(6), NatureCNN(Box(0, 255, (4, 84, 84), "uint8"))
    for name, index in (("conv1", 0), ("conv2", 2), ("conv3", 4)):
        getattr(ours, name).load_state_dict(theirs.cnn[index].state_dict())
    hidden = theirs.linear[0]
    channels_last = hidden.weight.unflatten(1, (64, 7, 7)).permute(0, 2, 3, 1).flatten(1)
    ours.hidden.load_state_dict({"weight": channels_last, "bias": hidden.bias})
    pixels = torch.randint(256, (3, 4, 84, 84), dtype=torch.uint8)
    assert torch.allclose(ours(pixels), ours.head(theirs(pixels / 255)), atol=1e-5)
    assert torch.allclose(ours(pixels), ours(pixels / 255), atol=1e-5)
