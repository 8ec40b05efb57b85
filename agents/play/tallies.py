"""Tallies: the bytes of a game's RAM that count something, such as points, kills or lives."""

from collections.abc import Sequence

import numpy as np

from rirl.agents.atari.traces import Trace, concatenated
from rirl.agents.play.features import byte_steps
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.worlds import Feature, Signal

FEWEST_TICKS = 6
MOST_TICKS_A_SECOND = 3
ONE_WAY = 0.8
"""The share of a tally's changes that go the same way."""
ONE_WAY_BUT_WRAPS = 0.95
"""The same, leaving out jumps back from its last value, as when a digit rolls over.

A count of the hits in a rally falls back from anywhere, and is no tally.
"""
TWINS = 0.95
"""Features whose differences between plays have this cosine count the same thing."""


def find_tallies(traces: Sequence[Trace], frame_rate: int) -> list[Feature]:
    ram = concatenated(*traces)["ram"]
    decimal = ((ram & 15).max(axis=0) <= 9) & (ram.max(axis=0) <= 0x99)
    within = np.ones(len(ram) - 1, bool)
    within[np.cumsum([len(trace) for trace in traces])[:-1] - 1] = False
    tallies = []
    for address, values in enumerate(np.ascontiguousarray(ram.T)):
        steps = byte_steps(values, decimal[address]) * within
        rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
        ticks, falling = max(rises, falls), falls > rises
        back, last = (steps > 0, values.min()) if falling else (steps < 0, values.max())
        if (
            FEWEST_TICKS <= rises + falls <= MOST_TICKS_A_SECOND * len(ram) / frame_rate
            and ticks >= ONE_WAY * (rises + falls)
            and ticks >= ONE_WAY_BUT_WRAPS * (ticks + (values[:-1][back] != last).sum())
        ):
            signal = Signal("tally", address, falling, bool(decimal[address]))
            key = f"tally_{address}{'_down' * falling}"
            tallies.append(Feature(key, f"Tally {address}", signal=signal))
    return tallies


def without_twins(gains: Floats, named: int) -> list[int]:
    """The columns to keep of (pairs, d) `gains`: the first `named`, and each tally that is new.

    Among twins, the one that tells the most pairs apart stays. One that tells few apart goes.
    """
    telling, kept = np.count_nonzero(gains, axis=0), list(range(named))
    units = gains / np.linalg.norm(gains, axis=0).clip(1e-12)
    for column in named + np.argsort(-telling[named:], kind="stable"):
        alike = np.abs(units[:, column] @ units[:, kept]) >= TWINS
        if telling[column] >= FEWEST_TICKS and not alike.any():
            kept.append(int(column))
    return kept
