"""Kills rirl at random moments, and checks what is left.

    .venv/bin/python benchmarks/kills.py [KILLS]

A quarter each fall on teaching, recording, training and exporting. Every session must open and
verify, with every verdict that was confirmed and all but a second of play. An export or a policy
must be whole, or absent.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.catalog import plan
from rirl.human.exports import export
from rirl.human.record.writer import RecordWriter
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.verify import verify
from rirl.human.store.folder import session_paths
from rirl.human.store.recorder import Recorder
from rirl.human.teach import simulated
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.writer import TeachWriter


def teach():
    """As a person does: each verdict waits for the disk. Says how many are confirmed."""
    teaching = TeachWriter.begin(TeachSettings(world="grid", role="gardener", tasks=10_000))
    lesson = teaching.state
    while True:
        print(len(lesson.rounds), flush=True)
        offer = plan(lesson.query(lesson.upcoming[0]))
        simulated.answer(teaching, offer, plan(simulated.own_query(lesson, offer)))


def record():
    """At 60 frames a second. Says how many were played."""
    recording = RecordWriter.begin("pong")
    recorder = Recorder(Deck(Emulator(recording.state.setup.cartridge)), recording.play)
    while True:
        print(recorder.deck.length, flush=True)
        recorder.press(recorder.deck.length // 7 % 5)
        time.sleep(1 / 60)


def train():
    """Short runs that do little but write checkpoints, and then their policies."""
    from rirl.agents.system.files import whole
    from rirl.agents.training import run

    run.CHECKPOINT_SECONDS = 0.02
    for seed in range(1000):
        training = run.TrainingRun(order(seed))
        print(seed, flush=True)
        with whole(Path(f"{seed}.policy")) as draft:
            draft.write_bytes(training.finish().to_bytes())


def order(seed):
    from rirl.agents.specs.policies import Recipe, TrainConfig

    small = {"environments": 1, "warm_up": 8, "batch_size": 8, "validation_games": 1}
    recipe = Recipe(method="dqn", game="breakout", seed=seed, replay=4096, **small)
    return TrainConfig(recipe=recipe, length=30, threads=1, evaluation_games=1)


def exporting():
    teaching = TeachWriter.begin(TeachSettings(world="bandit", tasks=20, simulated=True))
    list(simulated.simulate(teaching))
    teaching.log.close()
    for n in range(10**6):
        export([teaching.log.path], ("jsonl", "csv", "npz")[n % 3], Path(f"{n}.export"))
        if n >= 2:
            print(n, flush=True)


def contents(path):
    if path.is_dir():
        return {file.name: file.read_bytes() for file in path.iterdir()}
    if path.read_bytes()[:2] == b"PK":
        return {name: array.tobytes() for name, array in np.load(path).items()}
    return path.read_bytes()


def check(activity, said, folder):
    for path in session_paths():
        assert verify(path).ok
    if activity == "teach":
        assert len(read_session(session_paths()[0]).rounds) >= said
    elif activity == "record":
        assert sum(read_session(session_paths()[0]).lengths) >= said - 60
    elif activity == "train":
        from rirl.agents.deep.policy import TrainedPolicy
        from rirl.agents.training.run import TrainingRun

        assert all(TrainedPolicy.load(str(path)).card for path in folder.glob("*.policy"))
        assert TrainingRun(order(said)).counters.done <= 30  # its checkpoint opens
    else:
        for path in folder.glob("*.export"):
            assert contents(path) == contents(path.with_stem(str(int(path.stem) % 3)))


ACTIVITIES = {
    "teach": (teach, 0.6),
    "record": (record, 2.5),
    "train": (train, 2),
    "export": (exporting, 0.3),
}
"""Each with the longest that it runs, in seconds."""


def kill_once(activity, rng, folder):
    """`folder` is empty, and the data folder lies in it."""
    command = [sys.executable, __file__, activity]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder) as child:
        first = child.stdout.readline()
        time.sleep(rng.uniform(0, ACTIVITIES[activity][1]))
        child.kill()
        said = int((first + child.stdout.read()).split()[-1])
    assert child.returncode == (1 if sys.platform == "win32" else -signal.SIGKILL)
    check(activity, said, folder)


def main(kills):
    rng = np.random.default_rng(0)
    for n in range(kills):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["RIRL_HOME"] = str(Path(folder) / "home")
            kill_once(list(ACTIVITIES)[n % 4], rng, Path(folder))
    print(f"{kills} kills, and nothing was lost or half-written")


if __name__ == "__main__":
    argument = sys.argv[1] if sys.argv[1:] else "200"
    ACTIVITIES[argument][0]() if argument in ACTIVITIES else main(int(argument))
