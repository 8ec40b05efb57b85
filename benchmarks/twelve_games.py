"""The twelve games on which rewards from play are measured, and five minutes of play in each."""

import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from players import cached, games_of, score_planner
from survey_teaching import GAMES, planners_game

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.games import frame_rate
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.deep.agent import load_agent
from rirl.agents.play.comparisons import compare
from rirl.agents.remote.casting import player_named
from rirl.agents.robustness.rollout import play_games
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.policies import Demonstration
from rirl.human.record.action_log import read_action_log
from rirl.human.record.importing import ALE_NUMBERS, matching_tape

BUNDLED = ("pong", "breakout", "seaquest", "beam_rider")
CHOSEN_ON = (*BUNDLED, "space_invaders", "ms_pacman")
SECONDS, NOISE, EFFORT = 300, 0.1, 20
CPU = torch.device("cpu")
torch.set_num_threads(1)


def held_out():
    """Six drawn among the other games in which the planner scores three times in 30 s."""
    scoring = [x for x in GAMES if len(planners_game(x)[0].tape.play.rewards) >= 3]
    others = [game for game in scoring if game not in CHOSEN_ON]
    return tuple(np.random.default_rng(0).choice(others, 6, replace=False).tolist())


def agents_games(game, purpose, seconds, noise, longest):
    agent, games = load_agent(player_named(f"{game}-dqn"), CPU), []
    while (left := seconds * 60 - sum(x.tape.play.end for x in games)) > 600:
        start, frames = Start(purpose, 0, len(games)), min(left, longest * 60)
        games.append(play_games(agent, [start], Attack("random", noise), frames)[0].shown)
    return games


@cached(list[Demonstration])
def shown(game):
    """By the bundled DQN, or by a planner that knows the score."""
    if game in BUNDLED:
        return agents_games(game, Purpose.DEMONSTRATION, SECONDS, 0.0, SECONDS)
    return games_of(game, Purpose.DEMONSTRATION, SECONDS, partial(score_planner, game, EFFORT))


@cached(list[Demonstration])
def other_play(game):
    """The same player with random steps, in games of up to 70 s. An agent plays twice as much."""
    if game in BUNDLED:
        return agents_games(game, Purpose.EVALUATION, 2 * SECONDS, NOISE, 70)
    player = partial(score_planner, game, EFFORT)
    return games_of(game, Purpose.EVALUATION, SECONDS, player, NOISE, 70)


def persons_pong(file):
    log = read_action_log(Path(file), 1, ALE_NUMBERS)
    consoles = [Emulator(cartridge("pong", None, start)) for start in ("rom", "gymnasium")]
    tape = matching_tape(log, consoles, Path(file))
    play = tape.play.until(SECONDS * frame_rate("pong"))
    return (Demonstration(type(tape)(tape.cartridge, play), 0),)


@cache
def compared(games):
    """The comparisons, and the processor's seconds for them."""
    began = time.process_time()
    return compare(games, lambda _: None, firing=True), time.process_time() - began
