"""Sessions of one hour and of ten: the time to open them, and the memory to export them.

    .venv/bin/python benchmarks/long_sessions.py

Each is a few real minutes, repeated. Teaching is 240 Freeway tasks an hour.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, Start, opening_play
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.client import Worker
from rirl.agents.remote.messages import Pane, WatchJob
from rirl.agents.specs.attacks import NO_ATTACK
from rirl.human import events
from rirl.human.sessions.kinds import read_session
from rirl.human.store.log import read_log, write_database
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.simulated import simulate
from rirl.human.teach.writer import TeachWriter
from rirl.human.watch.writer import seat, stepped

MINUTE = 3600
MEASURED = """
import sys
from pathlib import Path
from rirl.human.exports import export
export([Path(sys.argv[1])], sys.argv[2], Path(sys.argv[3]))
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def recording(hours):
    deck, played = Deck(Emulator(cartridge("pong"))), []
    for action in np.random.default_rng(0).integers(6, size=MINUTE // 10).repeat(10).tolist():
        deck.record(action)
        if deck.length % 45 == 0:
            played.append(events.Played(deck.stretch(deck.length - 45)))
    return [
        events.Record(cartridge("pong"), "simulated", {}),
        *[*played, events.Ended(True)] * 60 * hours,
    ]


def teaching(hours):
    taught = TeachWriter.begin(TeachSettings(tasks=4, seed=0, simulated=True))
    with closing(taught.log):
        list(simulate(taught))
    setup, *rounds = (entry.event for entry in read_log(taught.log.path))
    return [replace(setup, tasks=240 * hours)] + [
        events.Proposed(replace(x.offer, number=x.offer.number + 4 * turn))
        if isinstance(x, events.Proposed)
        else x
        for turn in range(60 * hours)
        for x in rounds
    ]


def watching(hours):
    """With a flag in every game."""
    player, start = player_named("pong-iq"), Start(Purpose.CORRECTION, 0, 0)
    opening = opening_play(start, Emulator(cartridge("pong")))
    panes = tuple(Pane(n, player, NO_ATTACK, opening.inputs) for n in (0, 1))
    with closing(Worker()) as worker:
        worker.finish(ticket := worker.submit(WatchJob(panes, start, opening.end + MINUTE)))
    own = [[sight for sight in ticket.sights if sight.pane == n] for n in (0, 1)]
    steps = [stepped(x[n : n + 12], NO_ATTACK.setting) for n in range(0, 900, 12) for x in own]
    setup = events.Watch(cartridge("pong"), (seat(player, attacked=True),) * 2, 0, {})
    flag = events.Noted(1, MINUTE // 2, "", NO_ATTACK.setting)
    return [setup, *[events.Begun(0, opening), *steps, flag] * 60 * hours]


def main(folder):
    for make in (recording, teaching, watching):
        for hours in (1, 10):
            path = folder / f"{make.__name__}-{hours}.sqlite"
            write_database(path, ((0, event) for event in make(hours)))
            began = time.perf_counter()
            read_session(path)
            words = [
                f"{path.stem} h, {path.stat().st_size / 1e6:.0f} MB",
                f"opens in {time.perf_counter() - began:.2f} s",
            ]
            for kind in ("jsonl", "csv"):
                began = time.perf_counter()
                peak = subprocess.check_output(
                    [sys.executable, "-c", MEASURED, path, kind, f"{path}.{kind}"]
                )
                words.append(
                    f"{kind} in {time.perf_counter() - began:.1f} s and {int(peak) // 1000} MB"
                )
            print(*words, sep="; ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["RIRL_HOME"] = home
        main(Path(home))
