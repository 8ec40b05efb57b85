"""Short films of the moments when a feature ticks, so that a person can tell what it counts."""

import zlib
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.atari.games import frame_rate
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.traces import Trace
from rirl.agents.play.comparisons import OVERLAP, Comparison
from rirl.agents.play.features import FeatureReader
from rirl.agents.specs.arrays import Bytes

CLIPS = 4
BEFORE, AFTER = 56, 24
"""Frames around the tick."""
FRAMES_A_PICTURE = 2


class Clip(Struct, frozen=True):
    pictures: tuple[bytes, ...]
    """Compressed RGB."""
    shape: tuple[int, int, int]
    frame_rate: int
    own: bool
    """Whether it is from the person's own game, and not from a rival's."""

    def picture(self, frame: int) -> Bytes:
        packed = self.pictures[min(frame // FRAMES_A_PICTURE, len(self.pictures) - 1)]
        return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(self.shape)


def clips_of(reader: FeatureReader, comparisons: Sequence[Comparison]) -> tuple[Clip, ...]:
    """Of the reader's one feature: from the person's play, and from rivals' if it has too few."""
    own = [(each, each.own) for each in comparisons[::OVERLAP]]
    rivals = [(each, x) for each in comparisons for x in (*each.rivals, each.other_fire)]
    clips: list[Clip] = []
    for plays in (own, rivals):
        moments = [
            (each, trace, BEFORE + int(ticks[0]))
            for each, trace in plays
            if trace is not None
            if (ticks := np.flatnonzero(reader.amounts(trace)[BEFORE:-AFTER, 0])).size
        ]
        count = min(len(moments), CLIPS - len(clips))
        clips += [filmed(*moments[n * len(moments) // count]) for n in range(count)]
    return tuple(clips)


def filmed(comparison: Comparison, trace: Trace, tick: int) -> Clip:
    emulator, screens = shared_emulator(comparison.cartridge), []
    emulator.restore(comparison.snapshot)
    for frame, action in enumerate(trace["action"][CONTEXT:][: tick + AFTER].tolist()):
        emulator.act(action)
        if frame >= tick - BEFORE:
            screens.append(emulator.picture())
    # Sprites flicker, so each picture is the brighter of two frames.
    pictures = np.maximum(screens[::FRAMES_A_PICTURE], screens[1::FRAMES_A_PICTURE])
    packed = tuple(zlib.compress(picture.data, 1) for picture in pictures)
    rate = frame_rate(comparison.cartridge.game)
    return Clip(packed, pictures.shape[1:], rate, trace is comparison.own)
