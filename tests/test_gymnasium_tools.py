"""Other libraries' Atari tools on rirl's environment, beside the same tools on ALE's own."""

import ale_py
import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium.utils.play import play
from gymnasium.wrappers import AtariPreprocessing
from stable_baselines3.common.atari_wrappers import AtariWrapper

from rirl.agents.atari.deck import Deck, first_divergence
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.environment import ENV_ID, AtariEnv
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import JOYSTICK


def steps(env):
    seen, ends = [env.reset(seed=0)[0]], []
    for action in np.random.default_rng(0).integers(env.action_space.n, size=120):
        observation, reward, over, _, _ = env.step(action)
        seen.append(env.reset()[0] if over else observation)
        ends.append((reward, over))
    return np.array(seen), ends


@pytest.mark.parametrize(
    "wrap",
    [
        lambda env: AtariPreprocessing(env, noop_max=0),
        lambda env: AtariPreprocessing(env, noop_max=0, grayscale_obs=False),
        lambda env: AtariWrapper(env, noop_max=1),
    ],
    ids=["gymnasium", "gymnasium in colour", "stable-baselines3"],
)
def test_wrappers_see_what_they_see_in_ale_and_the_tape_holds_it(wrap):
    ours = gymnasium.make(ENV_ID, game="breakout", frame_skip=1, start="gymnasium")
    theirs = ale_py.AtariEnv("breakout", frameskip=1, repeat_action_probability=0)
    (seen, ends), (expected, expected_ends) = steps(wrap(ours)), steps(wrap(theirs))
    assert np.array_equal(seen, expected)
    assert ends == expected_ends
    tape = ours.unwrapped.tape()
    deck = Deck(Emulator(tape.cartridge))
    assert first_divergence(tape, deck) is None
    assert tape.play.end == theirs.ale.getEpisodeFrameNumber()
    assert np.array_equal(deck.emulator.ram(), theirs.ale.getRAM())
    assert deck.emulator.lives < 5


def test_gymnasiums_play_takes_keys():
    env = gymnasium.make(ENV_ID, game="seaquest", start="rom", render_mode="rgb_array")
    script = [pygame.event.Event(pygame.KEYDOWN, key=ord(key)) for key in "w "]
    script += [pygame.event.Event(pygame.KEYUP, key=ord("w")), pygame.event.Event(pygame.QUIT)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pygame, "quit", lambda: None)  # other tests' fonts outlive this one
        play(env, callback=lambda *_: pygame.event.post(script.pop(0)))
    held = [(JOYSTICK[action], frames) for action, frames in env.unwrapped.tape().play.runs]
    assert held == [("NOOP", 4), ("UP", 4), ("UPFIRE", 4), ("FIRE", 4)]


def test_a_pal_game_renders_at_its_own_rate():
    rates = [AtariEnv(game, frame_skip=1).metadata["render_fps"] for game in ("pong", "adventure")]
    assert rates == [60, 50]


def test_a_bad_start_or_opening_is_named():
    env = AtariEnv("pong")
    with pytest.raises(InputError, match="gymnasium"):
        env.reset(options={"start": "gymnasim"})
    with pytest.raises(InputError, match="0 to 17"):
        env.reset(options={"opening": [0, 18]})
