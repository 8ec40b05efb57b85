"""Times each command small and ten times larger, and then runs the benchmarks that have peers.

    xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python benchmarks/everything.py [--commands]

Each command is timed from the shell, and again inside Python, where rirl is already imported.
The long ones do all their work in workers, and are timed from the shell alone.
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

from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.moves import MOST_CORES, SPARE_CORES
from rirl.agents.atari.world import AtariTask
from rirl.agents.catalog import GAMES, plan
from rirl.agents.irl.variety import nudged
from rirl.agents.specs.worlds import Query
from rirl.agents.system.processes import cores
from rirl.app.cli import cli

COMMANDS = (
    ("--help", 0),
    ("simulate bandit --tasks {n}", 100),
    ("simulate grid --tasks {n}", 10),
    ("simulate freeway --tasks {n}", 2),
    ("import {n}.csv --game freeway --start rom", 800),
    ("evaluate breakout-iq --episodes {n}", 2),
    ("evaluate breakout-iq --episodes {n} --attack fgsm", 2),
    ("directions breakout-iq --count {n} --out {out}", 1),
)
LONG = (
    ("train dqn breakout --steps {n} --episodes 2 --out {out}", 2000),
    ("train iq breakout --demos breakout-dqn --updates {n} --episodes 2 --out {out}", 200),
    ("repair pong-iq --updates {n} --episodes 2 --keep-worse --out {out}", 100),
    ("audit breakout-iq --parts paper --episodes {n} --budget {n} --out {out}", 2),
    ("study example --simulate {n}", 1),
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
    "reward {session}",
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


def timed(command, *cases, runs=(from_shell, in_python)):
    seconds = []
    for run in runs:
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
        ("import {n}.csv --game freeway --start rom", 800, ON_A_RECORDING),
        ("simulate grid --tasks {n}", 10, ON_A_LESSON),
    ):
        cases = []
        for size in (n, 10 * n):
            in_python(making.format(n=size).split())
            cases.append({"session": newest(".sqlite")})
        for command in uses:
            timed(command, *cases)
    for command, n in LONG:
        timed(command, {"n": n}, {"n": 10 * n}, runs=[from_shell])
    print(len(list(Path("sessions").glob("*.sqlite"))), "sessions:")
    timed("sessions", {})


def planning(processes):
    """A whole search's frames a second on each core, as a share of the bare emulator's."""
    for key, source in GAMES.items():
        frames = seconds = bare_frames = bare_seconds = 0
        for number in range(5):
            offer = plan(Query(key, 0, number, (0.0,) * 6))
            tape, emulator = offer.proposal.tape, Emulator(offer.proposal.tape.cartridge)
            began = time.perf_counter()
            for action in tape.play.inputs:
                emulator.act(action)
            bare_frames += tape.play.end
            bare_seconds += time.perf_counter() - began
            task, weights = AtariTask(source.rules, 1, number), np.zeros(6)
            tastes = nudged(weights + task.errand(weights).reward)
            began = time.perf_counter()
            task.planner.search(tastes, [source.rules.beam] + [1] * (len(tastes) - 1))
            seconds += time.perf_counter() - began
            frames += task.planner.frames_emulated
        bare = bare_frames / bare_seconds
        share = frames / seconds / processes / bare
        print(f"planning {key} on {processes}: {share:.0%} of the bare {bare:.0f} frames a second")


if __name__ == "__main__":
    here = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["RIRL_HOME"] = folder
        planning(1)
        SPARE_CORES.hire("freeway")
        planning(min(cores(), MOST_CORES))
        commands()
        for line in () if "--commands" in sys.argv else WITH_PEERS:
            script, *options = line.split()
            print(f"\n{line}", flush=True)
            subprocess.run([sys.executable, here / script, *options], check=True)
