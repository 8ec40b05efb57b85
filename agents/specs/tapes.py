"""Tapes: every joystick input since a ROM was loaded, from which frames are regenerated."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import eq, itemgetter
from typing import Annotated, Literal

from msgspec import Meta, Struct

FRAME_RATE = 60
MAX_FRAMES = 12 * 3600 * FRAME_RATE
"""The longest tape: twelve hours of play."""

JOYSTICK = (
    "NOOP", "FIRE", "UP", "RIGHT", "LEFT", "DOWN", "UPRIGHT", "UPLEFT", "DOWNRIGHT", "DOWNLEFT",
    "UPFIRE", "RIGHTFIRE", "LEFTFIRE", "DOWNFIRE",
    "UPRIGHTFIRE", "UPLEFTFIRE", "DOWNRIGHTFIRE", "DOWNLEFTFIRE",
)  # fmt: skip
"""ALE's action names, indexed by its action numbers."""

NOOP, FIRE, UP, RIGHT, LEFT, DOWN = range(6)

Action = Annotated[int, Meta(ge=0, lt=len(JOYSTICK))]
FrameCount = Annotated[int, Meta(ge=0, le=MAX_FRAMES)]

Boot = Literal["rom", "gymnasium"]
"""Where frame 0 is: at the ROM load, or after the further reset that Gymnasium's `reset` makes."""


class Cartridge(Struct, frozen=True, omit_defaults=True):
    """A game and all that decides how it responds. Sticky actions are always off."""

    game: str
    mode: int | None
    """None leaves the console as the ROM loads."""
    ale: str
    rom_md5: str
    boot: Boot = "rom"


class Stretch(Struct, frozen=True, gc=False):
    """Consecutive frames of play. Frames count from 0 at the cartridge's boot."""

    start: FrameCount
    runs: tuple[tuple[Action, FrameCount], ...]
    """(action, frames it was held)."""
    rewards: tuple[tuple[int, int], ...]
    """(frame, reward) wherever the reward is not zero."""
    checksums: tuple[tuple[int, int], ...]
    """(frame, CRC-32 of the RAM after it)."""

    @property
    def end(self) -> int:
        return self.start + sum(map(itemgetter(1), self.runs))

    @property
    def inputs(self) -> bytes:
        """One action a frame."""
        return b"".join(bytes([action]) * held for action, held in self.runs)

    @property
    def score(self) -> int:
        return sum(reward for _, reward in self.rewards)

    def since(self, frame: int) -> "Stretch":
        runs = run_lengths(self.inputs[frame - self.start :])
        return Stretch(
            frame, runs, notes_from(self.rewards, frame), notes_from(self.checksums, frame)
        )

    def until(self, frame: int) -> "Stretch":
        """Of a stretch from frame 0."""
        return spliced([self, Stretch(frame, (), (), ())])

    def shared_frames(self, other: "Stretch") -> int:
        """For how many frames two stretches with the same start have the same inputs."""
        return shared_length(self.inputs, other.inputs)


class Tape(Struct, frozen=True):
    """A whole recording: a cartridge and the play from its frame 0."""

    cartridge: Cartridge
    play: Stretch


def spliced(stretches: Iterable[Stretch]) -> Stretch:
    """Join stretches from frame 0. One that starts early records over what came after its start."""
    inputs = bytearray()
    rewards: list[tuple[int, int]] = []
    checksums: list[tuple[int, int]] = []
    for stretch in stretches:
        inputs[stretch.start :] = stretch.inputs
        for kept, new in ((rewards, stretch.rewards), (checksums, stretch.checksums)):
            erase_from(kept, stretch.start)
            kept.extend(new)
    return Stretch(0, run_lengths(inputs), tuple(rewards), tuple(checksums))


def joined(stretches: Sequence[Stretch]) -> Stretch:
    """Join stretches of which each begins where the last one ends."""
    return Stretch(
        stretches[0].start,
        run_lengths(b"".join(stretch.inputs for stretch in stretches)),
        tuple(note for stretch in stretches for note in stretch.rewards),
        tuple(note for stretch in stretches for note in stretch.checksums),
    )


def shared_length(one: bytes | bytearray, other: bytes | bytearray) -> int:
    shorter = min(len(one), len(other))
    if one[:shorter] == other[:shorter]:
        return shorter
    return list(map(eq, one, other)).index(False)


def run_lengths(inputs: bytes | bytearray) -> tuple[tuple[int, int], ...]:
    return tuple((action, len(list(run))) for action, run in groupby(inputs))


def notes_from(notes: Sequence[tuple[int, int]], frame: int) -> tuple[tuple[int, int], ...]:
    """The (frame, value) notes at or after `frame`."""
    return tuple(notes[bisect_left(notes, (frame,)) :])


def erase_from(notes: list[tuple[int, int]], frame: int) -> None:
    """Drop the (frame, value) notes at or after `frame`."""
    while notes and notes[-1][0] >= frame:
        notes.pop()
