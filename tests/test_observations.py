"""What agents see and imitate, against ALE's own vector environment and Gymnasium."""

import gymnasium
import msgspec
import numpy as np
import pytest
import torch
from ale_py import AtariVectorEnv
from gymnasium.utils.env_checker import check_env

from rirl.agents.atari.deck import Deck, first_divergence
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.environment import AtariEnv
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.network import observe
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration, Recipe
from rirl.agents.specs.tapes import JOYSTICK
from rirl.agents.training.collector import Collector
from rirl.agents.training.demonstrations import replay_of, step_action

CPU = torch.device("cpu")


@pytest.mark.parametrize("game", ["pong", "seaquest"])
def test_pixels_equal_those_of_ales_vector_environment(game):
    theirs = AtariVectorEnv(game, 1, noop_max=0, use_fire_reset=False, reward_clipping=False)
    theirs.reset(seed=0)
    emulator = Emulator(cartridge(game))
    emulator._ale.reset_game()  # as theirs does
    emulator._loaded = emulator.snapshot()
    ours = PixelEnv(emulator, [])
    for step, action in enumerate(np.random.default_rng(0).integers(6, size=150)):
        stack, reward, *_ = theirs.step(np.array([action]))
        assert ours.step(action) == reward[0]
        assert step < 3 or (observe([ours.frames], CPU).numpy() == stack).all()


@pytest.mark.parametrize("view", ["rgb", "grey", "ram"])
def test_the_environment_passes_gymnasiums_checker(view):
    check_env(gymnasium.make("rirl/Atari-v0", game="Pong", view=view).unwrapped)


def test_an_episode_of_the_environment_is_a_tape():
    env, total, over = AtariEnv("breakout", view="ram"), 0, False
    env.reset(seed=1)
    env.action_space.seed(1)
    while not over:
        _, reward, over, _, _ = env.step(env.action_space.sample())
        total += reward
    assert env.tape().play.score == total
    assert first_divergence(env.tape(), Deck(Emulator(cartridge("breakout")))) is None


def test_varied_starts_reach_all_four_serves_of_breakout():
    emulator, serves = Emulator(cartridge("breakout")), set()
    for start in starts(Purpose.EVALUATION, 0, 24):
        opening = start.opening(emulator)
        if 1 in opening:
            emulator.restart()
            for action in opening[: opening.index(1) + 2]:
                emulator.act(action)
            serves.add(int(emulator.ram()[99]))  # the ball's column
    assert len(serves) == 4


def test_the_replay_gives_back_the_stacks_that_were_seen():
    recipe = Recipe(method="dqn", game="breakout", environments=2, replay=300)
    collector, rng, seen = Collector(recipe, CPU), np.random.default_rng(0), {}
    for row in range(400):
        actions = rng.integers(4, size=2).tolist()
        for column, stack in enumerate(collector.observations()):
            seen[row % 150 * 2 + column] = stack, actions[column]
        collector.step(bytes(actions))
    segments = collector.replay.segments(collector.replay.sample(500, 3, rng))
    stacks = collector.replay.observations(segments.indices[:, 0])
    assert 0.9 < segments.usable[:, 0].mean() < 1
    assert segments.ends.any()
    for n in segments.usable[:, 0].nonzero().flatten():
        stack, action = seen[int(segments.indices[n, 0])]
        assert torch.equal(stacks[n], stack)
        assert segments.actions[n, 0] == action


@pytest.mark.parametrize(
    ("frames", "game", "label"),
    [
        ("UP UP UP NOOP", "seaquest", "UP"),
        ("NOOP NOOP NOOP UP", "seaquest", "NOOP"),
        ("NOOP FIRE NOOP NOOP", "seaquest", "FIRE"),
        ("LEFT LEFT RIGHT RIGHT", "seaquest", "NOOP"),
        ("UP UPLEFT LEFT LEFTFIRE", "seaquest", "UPLEFTFIRE"),
        ("UPRIGHT UPRIGHT UP UP", "pong", "RIGHT"),
        ("LEFTFIRE LEFTFIRE LEFT LEFT", "breakout", "LEFT"),
    ],
)
def test_four_frames_of_a_person_become_one_action(frames, game, label):
    actions = Emulator(cartridge(game)).actions
    inputs = bytes(JOYSTICK.index(name) for name in frames.split())
    assert JOYSTICK[actions[step_action(inputs, actions)]] == label


def test_an_agents_tape_converts_back_to_exactly_what_it_saw_and_did():
    emulator = Emulator(cartridge("pong"))
    episode, steps = (
        PixelEnv(emulator, starts(Purpose.DEMONSTRATION, 0, 1)[0].opening(emulator)),
        [],
    )
    for action in np.random.default_rng(0).integers(6, size=60).tolist():
        steps.append((observe([episode.frames], CPU)[0], action))
        episode.step(action)
    shown = Demonstration(episode.deck.tape(), episode.opening_frames)
    replay = replay_of([shown, shown], CPU, lambda _: None)
    assert replay.usable_steps == 120
    segments = replay.segments(replay.sample(300, 1, np.random.default_rng(0)))
    for n in segments.usable[:, 0].nonzero().flatten():
        stack, action = steps[int(segments.indices[n, 0]) % 64 - 3]
        assert torch.equal(replay.observations(segments.indices[n, :1])[0], stack)
        assert segments.actions[n, 0] == action

    forged = msgspec.structs.replace(shown.tape.play, rewards=((5, 1),))
    with pytest.raises(InputError, match="does not replay"):
        replay_of([Demonstration(msgspec.structs.replace(shown.tape, play=forged))], CPU, print)
