"""Seeded ways to begin a game. The emulator is deterministic, so all variety comes from here."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.games import known_games
from rirl.agents.specs.tapes import NOOP, Stretch

FRAME_SKIP = 4
"""Frames for which an agent holds each action."""

MAX_GAME_FRAMES = 108_000
"""Where an agent's game is cut off: the customary half hour."""

OpeningKind = Literal["varied", "noop"]


class Purpose(IntEnum):
    """Each purpose draws its own starts, so that no score comes from a start seen before."""

    TRAINING = 0
    VALIDATION = 1
    DEMONSTRATION = 2
    EVALUATION = 3
    PROBING = 4
    CORRECTION = 5


@dataclass(frozen=True)
class Start:
    purpose: Purpose
    seed: int
    number: int
    kind: OpeningKind = "varied"

    def opening(self, emulator: Emulator) -> list[int]:
        """The ALE action of each frame played before the agent takes over."""
        rng = np.random.default_rng([self.purpose, self.seed, self.number])
        if self.kind == "noop":
            return [NOOP] * int(rng.integers(1, 31))
        longest = known_games()[emulator.cartridge.game].opening
        steps = rng.integers(max(longest - 32, longest // 2), longest + 1)
        frames: list[int] = np.repeat(rng.choice(emulator.actions, steps), FRAME_SKIP).tolist()
        # Games draw their chance from the frame count. With whole steps alone, Breakout would
        # only ever give one of its four serves.
        return [NOOP] * int(rng.integers(FRAME_SKIP)) + frames


def starts(purpose: Purpose, seed: int, count: int, kind: OpeningKind = "varied") -> list[Start]:
    return [Start(purpose, seed, number, kind) for number in range(count)]


def opening_play(start: Start, emulator: Emulator) -> Stretch:
    deck = Deck(emulator)
    for action in start.opening(emulator):
        deck.record(action)
    return deck.stretch()
