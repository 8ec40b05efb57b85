"""DQN's steps a second beside Stable-Baselines3's, and its memory with a full replay.

    .venv/bin/python benchmarks/training.py [--threads N]

Both learn Pong from 4 samples a step, timed after their warm-up. Stable-Baselines3 runs twice:
with its Atari recipe (one game, a batch of 32 every 8 steps), and with our shape (16 games, a
batch of 64 every 16 steps).
"""

import argparse
import resource
import time

import ale_py
import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.vec_env import VecFrameStack

from rirl.agents.specs.policies import TrainConfig, recipe_for
from rirl.agents.training.run import TrainingRun

WARM_UP, TIMED = 800, 3200


def ours(threads, *, float32):
    recipe = recipe_for("dqn", "pong", 10**6, warm_up=WARM_UP // 2, exploration=1, seed=12345)
    run = TrainingRun(TrainConfig(recipe=recipe, length=10**6, float32=float32, threads=threads))
    while run.counters.done < WARM_UP:
        run.advance()
    began = time.perf_counter()
    while run.counters.done < WARM_UP + TIMED:
        run.advance()
    return TIMED / (time.perf_counter() - began), run


def theirs(games, batch):
    env = VecFrameStack(make_atari_env("PongNoFrameskip-v4", games, seed=0), 4)
    settings = {"batch_size": batch, "train_freq": batch // 4 // games, "buffer_size": 10_000}
    model = DQN(
        "CnnPolicy", env, learning_starts=WARM_UP // 2, exploration_fraction=1e-6, **settings
    )
    model.learn(WARM_UP)
    began = time.perf_counter()
    model.learn(TIMED, reset_num_timesteps=False)
    return TIMED / (time.perf_counter() - began)


def peak_gigabytes_with_full_replay(run):
    replay = run._trainer._collector.replay
    while replay.written < replay.rows:
        replay.add(np.ones((replay.width, 84, 84), np.uint8))
    run.advance()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    threads = parser.parse_args().threads
    gymnasium.register_envs(ale_py)
    default, run = ours(threads, float32=False)
    print(
        f"peak memory with 200,000 steps of replay: {peak_gigabytes_with_full_replay(run):.2f} GB"
    )
    del run
    full = ours(threads, float32=True)[0]
    print(f"{threads} threads: rirl {default:.0f} steps a second, {full:.0f} in float32")
    torch.set_num_threads(threads)  # rirl leaves half of them to its second thread
    for games, batch in ((1, 32), (16, 64)):
        peer = theirs(games, batch)
        ratios = f"{default / peer:.2f} times, {full / peer:.2f} in float32"
        print(f"Stable-Baselines3 with {games} games: {peer:.0f}; rirl is {ratios}")


if __name__ == "__main__":
    main()
