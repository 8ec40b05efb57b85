"""What turns an Atari game into a teaching world, and how play in it is scored."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgspec
import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.specs.arrays import Bytes, Floats, Integers
from rirl.agents.specs.plans import Mark, TapePlan
from rirl.agents.specs.worlds import Errand, Feature, Role, Tone, World

CONTEXT = 2
"""Earlier frames of RAM that a signal may look at."""
NOW, BEFORE = np.s_[..., CONTEXT:], np.s_[..., CONTEXT - 1 : -1]
"""Cut a series over frames to the frames to be scored, or to the frame before each."""
Signals = Callable[[Integers], Mapping[str, np.ndarray]]


@dataclass(frozen=True)
class Locator:
    """Where a game's player is on the screen, so that a plan's path can be drawn."""

    find: Callable[[Bytes], tuple[float, float]]
    """From RAM, the player's middle, in pixels across and down."""
    one_column: bool = False
    """Whether the player only moves up and down. Its path is then spread sideways over time."""


@dataclass(frozen=True)
class Rules:
    world: World
    """Its key is the ALE game."""
    modes: tuple[int | None, ...]
    move_frames: int
    moves: int
    """A task's horizon."""
    beam: int
    """Positions that the agent's search keeps for its own estimate after each move."""
    begin: Callable[[Deck, np.random.Generator], None]
    """Plays from the ROM load to a random start."""
    choices: Callable[[Bytes], tuple[int, ...]]
    """From RAM, the actions worth trying for the next move."""
    place: Callable[[Bytes], Hashable]
    """From RAM, where a plan has got to. Of the plans at one place, the search keeps the best."""
    signals: Signals
    """From (..., CONTEXT + frames, 128) RAM, a (..., frames) signal for each feature and mark."""
    marks: Mapping[str, tuple[str, Tone]]
    """The signals to show on a timeline, each with its label and its tone."""
    position: Callable[[Bytes], Hashable] = np.ndarray.tobytes
    """From RAM, all that can differ, and matter, between two plans of one task at one frame."""
    locator: Locator | None = None
    suits: Callable[[Errand, Bytes], bool] = lambda errand, ram: True
    """From the RAM at a task's start, whether an errand makes sense there."""

    @property
    def frames(self) -> int:
        return self.moves * self.move_frames

    def with_features(
        self,
        features: Sequence[Feature],
        signals: Signals,
        roles: Sequence[Role] = (),
        errands: Sequence[Errand] = (),
    ) -> Self:
        """The same world with more `features`, which its old roles and errands do not mind."""
        world, zeros, change = self.world, (0.0,) * len(features), msgspec.structs.replace
        wider = change(
            world,
            features=(*world.features, *features),
            roles=(*(change(x, weights=x.weights + zeros) for x in world.roles), *roles),
            errands=(*(change(x, reward=x.reward + zeros) for x in world.errands), *errands),
        )
        return replace(self, world=wider, signals=lambda ram: {**self.signals(ram), **signals(ram)})

    def held(self, actions: bytes) -> bytes:
        """One input a frame, from one action a move."""
        return b"".join(bytes([action]) * self.move_frames for action in actions)

    def stacked_signals(self, ram: Bytes) -> Floats:
        """(..., frames, d)."""
        signals = self.signals(ram.astype(np.int64))
        return np.stack([signals[f.key] for f in self.world.features], axis=-1, dtype=np.float64)

    def move_values(self, ram: Bytes) -> Floats:
        """(..., moves, d): each feature's signal, summed over each move and clipped to [-1, 1]."""
        stacked = self.stacked_signals(ram)
        by_move = stacked.reshape(*stacked.shape[:-2], -1, self.move_frames, stacked.shape[-1])
        values: Floats = np.clip(by_move.sum(axis=-2), -1, 1)
        return values

    def score(self, deck: Deck, first_frame: int, inputs: bytes) -> TapePlan:
        """Record `inputs` from `first_frame` on, and return them as a plan."""
        ram = context(deck, first_frame)
        for action in inputs:
            deck.record(action)
            ram.append(deck.emulator.ram())
        signals = self.signals(np.array(ram, np.int64))
        marks = [
            Mark(first_frame + int(frame), label, tone)
            for key, (label, tone) in self.marks.items()
            for frame in np.flatnonzero(signals[key])
        ]
        features = self.move_values(np.array(ram)).mean(axis=0)
        marks.sort(key=lambda mark: mark.frame)
        return TapePlan(tuple(features.tolist()), deck.tape(), tuple(marks))


def context(deck: Deck, frame: int) -> list[Bytes]:
    """Go to `frame`, and return the RAM of the `CONTEXT` frames that end there."""
    ram = []
    for at in range(frame - CONTEXT + 1, frame + 1):
        deck.seek(at)
        ram.append(deck.emulator.ram())
    return ram


def wander(
    deck: Deck, rng: np.random.Generator, rules: Rules, moves: int, harmed: Callable[[Bytes], bool]
) -> None:
    """Play `moves` random moves. After one that does harm, go back a few and try others.

    It goes two moves further and takes them back, so that it never ends where all is lost.
    """
    first = deck.position
    for _ in range(5 * (moves + 2)):
        if deck.position >= first + (moves + 2) * rules.move_frames:
            deck.seek(first + moves * rules.move_frames)
            return
        action, hurt = int(rng.choice(rules.choices(deck.emulator.ram()))), False
        for _ in range(rules.move_frames):
            deck.record(action)
            hurt = hurt or harmed(deck.emulator.ram())
        if hurt:
            deck.seek(max(first, deck.position - int(rng.integers(1, 5)) * rules.move_frames))


def score_gains(ram: Integers, digits: Sequence[int]) -> Integers:
    """Points won in each frame, from a decimal score at the addresses `digits`, lowest first."""
    pairs = ram[..., digits]
    score = (pairs // 16 * 10 + pairs % 16) @ 100 ** np.arange(len(digits))
    return np.diff(score)[..., CONTEXT - 1 :]
