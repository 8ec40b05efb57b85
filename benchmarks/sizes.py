"""An hour's recording, and planning on large grids.

.venv/bin/python benchmarks/sizes.py
"""

import os
import resource
import tempfile
import time

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.catalog import plan
from rirl.agents.specs.worlds import Board, Query, Search
from rirl.human.record.writer import RecordWriter
from rirl.human.store import recorder


def hour_of_play():
    """Random Seaquest with six changes of the joystick a second, saved as at 60 Hz."""
    rng, recording, emulator = (
        np.random.default_rng(0),
        RecordWriter.begin("seaquest"),
        Emulator(cartridge("seaquest")),
    )
    player, peaks = recorder.Recorder(Deck(emulator), recording.play), []
    for frame, action in enumerate(np.repeat(rng.integers(18, size=21_600), 10).tolist(), 1):
        player.press(action)
        if frame % round(60 * recorder.SAVE_SECONDS) == 0 or emulator.game_over:
            player.flush()
        if emulator.game_over:
            recording.end(kept=True)
            player = recorder.Recorder(Deck(emulator), recording.play)
        if frame % 36_000 == 0:
            peaks.append(round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000))
    recording.close()
    print(f"recording: {recording.log.path.stat().st_size / 60_000:.1f} KB a minute")
    print(f"peak memory after each ten minutes, in MB: {peaks}")


def large_grid(side):
    rng = np.random.default_rng(side)
    tiles = rng.choice(list("....#lfwmi"), (side, side))
    tiles[:3, :3] = tiles[-3:, -3:] = "."
    tiles[0, 0], tiles[-1, -1] = "s", "g"
    maps = (Board(tuple(map("".join, tiles)), slip=0.1),)
    for name, search in (("the plan", Search(alternatives=0)), ("with alternatives", Search())):
        began = time.perf_counter()
        plan(
            Query(
                "grid", 0, search.alternatives, (0.5, -0.2, -1, -0.5, -0.7, -0.1), search, maps=maps
            )
        )
        print(f"{side} by {side} grid, {name}: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RIRL_HOME"] = folder
        hour_of_play()
    large_grid(100)
    large_grid(200)
