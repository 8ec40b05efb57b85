"""`rirl evaluate`'s steps a second, beside a plain loop and the bare emulator.

    .venv/bin/python benchmarks/evaluation.py [GAME...]

The plain loop is Gymnasium's Atari wrappers and the same network, one game at a time, on its
faster number of threads. The command is timed with its start-up, and also without.
"""

import os
import subprocess
import sys
import time
from contextlib import closing

import ale_py
import gymnasium
import msgspec
import numpy as np
import torch

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.games import title
from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.pool import LocalPool
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.specs.attacks import NO_ATTACK

STEPS = 4000
GAMES = 32


def plain_loop(game, threads):
    torch.set_num_threads(threads)
    env = gymnasium.make(f"{title(game).replace(' ', '')}NoFrameskip-v4")
    env = gymnasium.wrappers.FrameStackObservation(gymnasium.wrappers.AtariPreprocessing(env), 4)
    network, (stack, _) = TrainedPolicy.load(f"{game}-dqn").network, env.reset(seed=0)
    began = time.perf_counter()
    for _ in range(STEPS):
        with torch.no_grad():
            action = int(network(torch.from_numpy(stack)[None] / 255).argmax())
        stack, _, over, *_ = env.step(action)
        stack = env.reset()[0] if over else stack
    return STEPS / (time.perf_counter() - began)


def bare_emulator(game):
    emulator = Emulator(cartridge(game))
    began = time.perf_counter()
    for action in np.random.default_rng(0).choice(emulator.actions, STEPS).repeat(4).tolist():
        emulator.act(action)
        if emulator.game_over:
            emulator.restart()
    return STEPS / (time.perf_counter() - began)


def command(game, games):
    began = time.perf_counter()
    arguments = ["evaluate", f"{game}-dqn", "--episodes", str(games), "--json"]
    found = msgspec.json.decode(
        subprocess.check_output([sys.executable, "-m", "rirl.app.cli", *arguments])
    )
    return sum(found["frames"]) / 4 / (time.perf_counter() - began)


def once_started(game):
    player = player_named(f"{game}-dqn")
    with closing(LocalPool()) as pool:
        Evaluation.of(player, NO_ATTACK, starts(Purpose.EVALUATION, 1, pool.size), pool)
        began = time.perf_counter()
        found = Evaluation.of(player, NO_ATTACK, starts(Purpose.EVALUATION, 0, GAMES), pool)
    return sum(found.frames) / 4 / (time.perf_counter() - began)


if __name__ == "__main__":
    gymnasium.register_envs(ale_py)
    for game in sys.argv[1:] or ["pong"]:
        peer = max(plain_loop(game, threads) for threads in (1, os.cpu_count()))
        limit = bare_emulator(game) * os.cpu_count()
        print(f"{game}: plain loop {peer:.0f} steps a second; bare emulators {limit:.0f}")
        for name, ours in (
            ("10 games, with start-up", command(game, 10)),
            (f"{GAMES} games, with start-up", command(game, GAMES)),
            (f"{GAMES} games, once started", once_started(game)),
        ):
            print(
                f"    {name}: {ours:.0f}, {ours / peer:.2f} times, {ours / limit:.0%} of the limit"
            )
