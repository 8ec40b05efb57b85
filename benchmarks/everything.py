"""Times each command small and ten times larger, and then runs the benchmarks that have peers.

    xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python benchmarks/everything.py [--commands]

Each command is timed from the shell, and again inside Python, where rirl is already imported.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.planner import Planner
from rirl.agents.catalog import GAMES, plan
from rirl.agents.specs.worlds import Query
from rirl.app.cli import cli

COMMANDS = (
    ("--help", 0),
    ("simulate bandit --tasks {n}", 100),
    ("simulate grid --tasks {n}", 10),
    ("simulate freeway --tasks {n}", 1),
    ("import {n}.csv --game freeway", 800),
    ("evaluate breakout-iq --episodes {n}", 2),
    ("directions breakout-iq --count {n} --out {out}", 1),
)
ON_A_RECORDING = (
    "verify {session}",
    "export {session} --format jsonl --out {out}",
    "export {session} --format csv --out {out}",
    "export {session} --format npz --out {out}",
    "export {session} --format minari --out {out}",
    "export {session} --format video --out {out}.mp4",
)
ON_A_LESSON = (
    "reanalyse {session} --learner ellipsoid",
    "export {session} --format html --out {out}",
)
WITH_PEERS = (
    "training.py", "evaluation.py", "flips.py pong-dqn", "learners.py", "window.py", "watching.py",
    "watching.py --delay 0.05", "long_sessions.py", "sizes.py",
)  # fmt: skip
OUTS = count()


def from_shell(words):
    subprocess.run([sys.executable, "-m", "rirl.app.cli", *words], check=True, capture_output=True)


def in_python(words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        assert not cli(words, standalone_mode=False)


def timed(command, *cases):
    seconds = []
    for run in (from_shell, in_python):
        for case in cases:
            began = time.perf_counter()
            run(command.format(out=next(OUTS), **case).split())
            seconds.append(f"{time.perf_counter() - began:.2f}")
    print(f"{command.format(out='F', n=cases[0].get('n'), session='S'):52}", *seconds, flush=True)


def newest(pattern):
    return max(Path("sessions").glob(f"*{pattern}*"), key=os.path.getmtime)


def commands():
    print(f"{'Seconds':52} shell, 10 times; Python, 10 times")
    for frames in (800, 8000):
        Path(f"{frames}.csv").write_text("action\n" + "UP\n" * frames)
    for command, n in COMMANDS:
        timed(command, {"n": n}, {"n": 10 * n})
    for making, n, uses in (
        ("import {n}.csv --game freeway", 800, ON_A_RECORDING),
        ("simulate grid --tasks {n}", 10, ON_A_LESSON),
    ):
        cases = []
        for size in (n, 10 * n):
            in_python(making.format(n=size).split())
            cases.append({"session": newest(".sqlite")})
        for command in uses:
            timed(command, *cases)


def planning():
    """The planner's frames a second, as a share of the bare emulator's in the same game."""
    for key, source in GAMES.items():
        tape = plan(Query(key, 0, 0, (0.0,) * 6)).proposal.tape
        deck, began = Deck.holding(tape, emulator := Emulator(tape.cartridge)), time.perf_counter()
        for action in tape.play.inputs:
            emulator.act(action)
        bare = tape.play.end / (time.perf_counter() - began)
        deck.seek(tape.play.end - source.rules.frames)
        planner, began = Planner(source.rules, deck), time.perf_counter()
        planner.search(np.random.default_rng(0).uniform(-1, 1, (13, 6)), [3] * 13)
        share = planner.frames_emulated / (time.perf_counter() - began) / bare
        print(f"planning {key}: {share:.0%} of the bare emulator's {bare:.0f} frames a second")


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["RIRL_HOME"] = folder
        commands()
        planning()
        for line in () if "--commands" in sys.argv else WITH_PEERS:
            script, *options = line.split()
            print(f"\n{line}", flush=True)
            subprocess.run([sys.executable, here / script, *options], check=True)
