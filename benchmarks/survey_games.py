"""Measure how each ALE game behaves, and print the table kept in assets/games.toml.

.venv/bin/python benchmarks/survey_games.py [GAME...] > games.toml
"""

import os
import re
import sys
import tempfile
import zlib

import numpy as np
from ale_py import ALEInterface, LoggerMode, roms

STREAMS = 8
HEADER = """\
# Written by benchmarks/survey_games.py, which explains the method.
# restores: play after a snapshot is restored equals straight play, in RAM, pixels and rewards.
# opening: the most agent steps of random play that a varied start takes.
# frame_rate: frames a second, 50 where the emulator finds a PAL cartridge and 60 for NTSC.
"""
FRAME_RATES = {"NTSC": 60, "PAL": 50}


def load(game):
    ale = ALEInterface()
    ale.setFloat("repeat_action_probability", 0.0)
    ale.setInt("random_seed", 0)
    ale.loadROM(str(roms.get_rom_path(game)))
    return ale


def frame_rate(game):
    """From the display format, which ALE tells only in the banner that it prints on loading."""
    terminal = os.dup(2)
    with tempfile.TemporaryFile() as banner:
        os.dup2(banner.fileno(), 2)
        ALEInterface.setLoggerMode(LoggerMode.Info)
        try:
            load(game)
        finally:
            ALEInterface.setLoggerMode(LoggerMode.Error)
            os.dup2(terminal, 2)
            os.close(terminal)
        banner.seek(0)
        return FRAME_RATES[re.search(r"Display Format:.* (\w+)", banner.read().decode())[1]]


def random_inputs(ale, rng, steps):
    return np.repeat(rng.choice([a.value for a in ale.getMinimalActionSet()], steps), 4).tolist()


def outcome(ale, action):
    return ale.act(action), ale.getRAM().tobytes(), zlib.crc32(ale.getScreen()), ale.lives()


def restores(ale, rng):
    """Branch from 200 frames of one random game, the first included, and compare 8 frames each."""
    inputs, snapshots, straight = random_inputs(ale, rng, 400), [], []
    for action in inputs:
        if ale.game_over():
            break
        snapshots.append(ale.cloneState())
        straight.append(outcome(ale, action))
    for start in [*rng.integers(len(straight) - 8, size=199).tolist(), 0]:
        ale.restoreState(snapshots[start])
        if any(outcome(ale, inputs[f]) != straight[f] for f in range(start, start + 8)):
            return False
    return True


def opening(ale, loaded, rng):
    """32 steps past the one where random players' screens part, but 8 before any can lose."""
    screens, first_loss = [], 400
    for _ in range(STREAMS):
        ale.restoreState(loaded)
        screens.append([])
        for frame, action in enumerate(random_inputs(ale, rng, 200)):
            lives = ale.lives()
            if ale.act(action) < 0 or ale.lives() < lives or ale.game_over():
                first_loss = min(first_loss, frame // 4)
            screens[-1].append(zlib.crc32(ale.getScreen()))
    parted = [len(set(step)) >= STREAMS - 1 for step in list(zip(*screens, strict=True))[3::4]]
    varied = parted.index(True) if True in parted else len(parted)
    return max(8, min(max(varied, 24) + 32, first_loss - 8))


def main():
    ALEInterface.setLoggerMode(LoggerMode.Error)
    print(HEADER)
    for game in sys.argv[1:] or sorted(roms.get_all_rom_ids()):
        if ALEInterface.isSupportedROM(str(roms.get_rom_path(game))) is None:
            continue  # for two players only
        ale, rng = load(game), np.random.default_rng(0)
        loaded = ale.cloneState()
        exact = str(restores(ale, rng)).lower()
        traits = f"restores = {exact}, opening = {opening(ale, loaded, rng)}"
        print(f"{game} = {{ {traits}, frame_rate = {frame_rate(game)} }}")


if __name__ == "__main__":
    main()
