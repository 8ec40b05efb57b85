"""How well and how soon DQN learns, from the game's score and from a person's play.

    .venv/bin/python benchmarks/learning.py FOLDER pong|breakout|freeway|mediocre [--seeds N]
    .venv/bin/python benchmarks/learning.py FOLDER person|hidden --log human_pong.csv

Each run leaves a policy in FOLDER. The same command skips those, and resumes the one that stopped.
"""

import argparse
import os
import time
from pathlib import Path

import rirl
from rirl.agents.atari.starts import Purpose
from rirl.human.record.importing import import_actions
from rirl.human.record.writer import RecordWriter

MEDIOCRE_GAMES = ("breakout", "seaquest", "beam_rider")
MEDIOCRE_NOISE = 0.25
"""The simulated demonstrator is the bundled DQN, with this share of random actions."""
IMITATION = {"updates": 3_000, "validate_every": 1_000}
"""Over 40 passes through five minutes of play."""


def trained(out, method, game, **options):
    if not out.exists():
        began = time.monotonic()
        rirl.train(method, game, out=out, **options)
        print(f"{out.stem}: {time.monotonic() - began:.0f} s in all")
    card = rirl.load_policy(out).card
    cost = f"{card.budget.steps:,} steps, {card.budget.seconds:.0f} s of learning"
    print(f"{out.stem}: {card.score}; {cost}; curve {list(card.curve)}", flush=True)
    return card


def pong(given, seed):
    """It stops at the first validation of 18 or more. Its score is from other starts."""
    options = {"steps": 200_000, "validate_every": given.validate_every, "stop_at": 18}
    out = given.folder / f"pong-{seed}.safetensors"
    trained(out, "dqn", "pong", seed=seed, episodes=10, **options)


def breakout(given, seed):
    out = given.folder / f"breakout-{seed}.safetensors"
    trained(out, "dqn", "breakout", seed=seed, steps=1_000_000, stop_at=given.stop_at)


def session_of(given, name, record):
    """`record` makes it, unless an earlier call did."""
    note = given.folder / f"{name}.session"
    if not note.exists():
        record()
        note.write_text(rirl.open_sessions("last")[0].path.stem)
    return note.read_text()


def person(given, seed, hide_score=False):
    session = session_of(given, "person", lambda: import_actions(given.log, "pong"))
    reward = rirl.infer_reward(session, hide_score=True) if hide_score else session
    minutes = given.minutes or 15
    out = given.folder / f"{given.measure}-{minutes:g}-{seed}.safetensors"
    trained(out, "dqn", "pong", reward=reward, demos=session, minutes=minutes, seed=seed)


def hidden(given, seed):
    person(given, seed, hide_score=True)


def mediocre(given, seed):
    from twelve_games import agents_games

    for game in given.games:
        games = agents_games(game, Purpose.DEMONSTRATION, 300, MEDIOCRE_NOISE, 300)
        session = session_of(given, game, lambda games=games: recorded(games))
        shown = rirl.evaluate(f"{game}-dqn", "random", MEDIOCRE_NOISE, episodes=30)
        print(f"{game}, simulated demonstrator: {shown.score}")
        minutes = given.minutes or 30
        practised = {"reward": session, "minutes": minutes, "episodes": 30}
        for method, options in (("dqn", practised), ("iq", IMITATION), ("bc", IMITATION)):
            out = given.folder / f"{game}-{method}-{minutes:g}-{seed}.safetensors"
            trained(out, method, game, demos=session, seed=seed, **options)


def recorded(games):
    writer = RecordWriter.begin(games[0].tape.cartridge.game, source="simulated")
    for game in games:
        writer.play(game.tape.play)
        writer.end(kept=True)
    writer.close()


def freeway(given, seed):
    for name in ("freeway-dqn", "freeway-careful"):
        for attack in (None, "fgsm"):
            print(rirl.evaluate(name, attack, reward="freeway-careful", seed=seed), flush=True)


MEASURES = {pong: 5, breakout: 1, person: 5, hidden: 5, mediocre: 1, freeway: 1}
"""Each with its usual number of seeds."""


def main():
    named = {measure.__name__: measure for measure in MEASURES}
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("measure", choices=named)
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--games", nargs="+", default=MEDIOCRE_GAMES)
    parser.add_argument("--stop-at", type=float, help="A validation score that ends Breakout.")
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--validate-every", type=int, default=40_000)
    parser.add_argument("--log", type=Path, help="A person's game of Pong, for `rirl import`.")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    os.environ["RIRL_HOME"] = str(given.folder / "home")
    measure = named[given.measure]
    for seed in range(given.first_seed, given.seeds or MEASURES[measure]):
        measure(given, seed)


if __name__ == "__main__":
    main()
