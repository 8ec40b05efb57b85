"""Simulated players for the benchmarks of learning from play, and a cache of what they measure."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import wraps
from pathlib import Path

import msgspec
import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.games import frame_rate
from rirl.agents.atari.starts import FRAME_SKIP, Purpose, Start
from rirl.agents.play import features
from rirl.agents.play.features import FeatureReader
from rirl.agents.play.planner import EFFORT, RollingPlanner
from rirl.agents.play.search import random_inputs
from rirl.agents.specs.policies import Demonstration

CACHE = Path(
    os.environ.get("RIRL_BENCHMARK_CACHE", Path(__file__).parent.parent / "build" / "play")
)
LIFE = 20
"""To a planner that plays for the score, a life is worth so many usual gains."""


def cached(kind):
    """Keeps a function's results by its arguments, so that a stopped benchmark goes on."""

    def decorate(function):
        @wraps(function)
        def kept(*arguments):
            path = CACHE / f"{'-'.join(map(str, (function.__name__, *arguments)))}.json"
            if not path.exists():
                result = msgspec.json.encode(function(*arguments))
                CACHE.mkdir(parents=True, exist_ok=True)
                path.write_bytes(result)
            return msgspec.json.decode(path.read_bytes(), type=kind)

        return kept

    return decorate


def each(function, games, workers):
    with ProcessPoolExecutor(workers) as pool:
        return dict(zip(games, pool.map(function, games), strict=True))


def played(game, start, seconds, player=None, noise=0.0):
    """One game from `start`, by a planner or at random. `noise` is the share of random steps."""
    deck, rng = Deck(Emulator(cartridge(game))), np.random.default_rng([start.seed, start.number])
    actions, frames = deck.emulator.actions, round(seconds * frame_rate(game))
    for action in (opening := start.opening(deck.emulator)):
        deck.record(action)
    chance = random_inputs(actions, frames, rng)
    while deck.length < frames and not deck.emulator.game_over:
        action = player.action(deck) if player else chance[deck.length]
        action = actions[rng.integers(len(actions))] if rng.random() < noise else action
        for _ in range(FRAME_SKIP):
            deck.record(action)
    return Demonstration(deck.tape(), len(opening))


def games_of(game, purpose, seconds, make_player, noise=0.0, longest=None):
    """As many games as it takes to play for so long."""
    games, rate = [], frame_rate(game)
    while (left := seconds - sum(x.tape.play.end for x in games) / rate) > 10:
        start = Start(purpose, 0, len(games))
        games.append(played(game, start, min(left, longest or left), make_player(), noise))
    return games


def random_games(game, count, seconds):
    return [played(game, Start(Purpose.EVALUATION, 0, n), seconds) for n in range(count)]


def planner(game, found, weights, effort=EFFORT):
    reader = FeatureReader(game, found)
    return RollingPlanner(reader, np.array(weights, float), np.random.default_rng(0), effort)


@cached(float)
def usual_gain(game):
    rewards = [abs(x) for one in random_games(game, 3, 30) for _, x in one.tape.play.rewards]
    return float(np.median(rewards or [10]))


def score_planner(game, effort=EFFORT, sign=1):
    """It knows the game's own score, and that losing a life is bad."""
    score = msgspec.structs.replace(features.SCORE, scale=LIFE * usual_gain(game))
    return planner(game, [score, features.LIVES], [sign, -sign], effort)
