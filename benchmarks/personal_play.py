"""Whether the reward is the player's and not the game's, and whether lessons work in new games.

.venv/bin/python benchmarks/personal_play.py players [WORKERS]
.venv/bin/python benchmarks/personal_play.py lessons [WORKERS]
"""

import os
import sys
import tempfile
from functools import partial

from msgspec.structs import replace
from players import cached, each, games_of, planner, played, random_games, score_planner
from twelve_games import CHOSEN_ON, compared, held_out

import rirl
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.games import frame_rate, title
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.atari.traces import traced
from rirl.agents.atari.written import WRITTEN
from rirl.agents.play import features
from rirl.agents.play.evidence import evidence_in
from rirl.agents.play.features import FeatureReader
from rirl.agents.play.inference import infer
from rirl.agents.play.policy import reader_for
from rirl.agents.play.rewards import Reward
from rirl.agents.specs.policies import Demonstration

SHOWN_SECONDS, PLANNED_SECONDS, TASKS = 180, 60, 40
PLAYERS = {
    "loser": ("space_invaders", {"score": -0.05, "lives": 1}),
    "pong_loser": ("pong", {"score": -1}),
    "rescuer": (
        "seaquest",
        {"divers": 1, "firing": -50, "lives": -3, "low_oxygen": -1, "depth": 0},
    ),
    "careful": ("freeway", {"progress": 0.1, "hit": -3, "close_call": -1}),
}
"""Each one's game, and what a unit of each feature is worth to it."""


def reader_of(name):
    game, prices = PLAYERS[name]
    known = [features.SCORE, features.LIVES, features.FIRING, *features.written_features(game)]
    return FeatureReader(game, [replace(x, scale=1.0) for x in known if x.key in prices])


@cached(list[Demonstration])
def personal_games(name):
    (game, prices), found = PLAYERS[name], reader_of(name).features
    player = partial(planner, game, found, [prices[x.key] for x in found])
    return games_of(game, Purpose.DEMONSTRATION, SHOWN_SECONDS, player)


@cached(tuple[Reward, dict[str, list[Demonstration]]])
def imitation(name):
    game, games = PLAYERS[name][0], personal_games(name)
    reward = infer(game, evidence_in(game, compared(tuple(games))[0], hide_score=False), (), {})
    (reader, weights), start = reader_for(reward), Start(Purpose.EVALUATION, 0, 0)
    taught = planner(game, reader.features, weights)
    return reward, {
        "The player": games,
        "Its reward's planner": [played(game, start, PLANNED_SECONDS, taught)],
        "The score's planner": [played(game, start, PLANNED_SECONDS, score_planner(game))],
        "Random play": random_games(game, 3, PLANNED_SECONDS),
    }


def a_minute(reader, games):
    """The amount of each feature."""
    total = 0
    for one in games:
        (emulator := Emulator(one.tape.cartridge)).restart()
        total += reader.amounts(traced(emulator, one.tape.play.inputs)).sum(axis=0)
    return total * 60 * frame_rate(reader.game) / sum(one.tape.play.end for one in games)


def print_players(workers):
    for name, (reward, plays) in each(imitation, list(PLAYERS), workers).items():
        reader = reader_of(name)
        sure = [f"{key} {x:+.2f}" for key, x in reward.weights.items() if reward.matters(key)]
        print(f"{name} in {title(reward.world)}:", reward.warning or ", ".join(sure))
        for who, games in plays.items():
            amounts = zip(reader.features, a_minute(reader, games), strict=True)
            print(f"  {who}:", ", ".join(f"{x.key} {amount:.1f}" for x, amount in amounts))


@cached(tuple[int, ...])
def mistaken_tasks(game, learner):
    with tempfile.TemporaryDirectory() as os.environ["RIRL_HOME"]:
        return rirl.simulate(game, tasks=TASKS, learner=learner, workers=1).mistaken_tasks


def mistakes(game):
    return [len(mistaken_tasks(game, learner)) for learner in ("default", "none")]


def print_lessons(workers):
    games = [game for game in (*CHOSEN_ON, *held_out()) if game not in WRITTEN][:5]
    print("| Game | `default` | `none` |")
    for game, (taught, untaught) in each(mistakes, games, workers).items():
        print(f"| {title(game)} | {taught} | {untaught} |")


if __name__ == "__main__":
    work = {"players": print_players, "lessons": print_lessons}[sys.argv[1]]
    work(int(sys.argv[2]) if sys.argv[2:] else None)
