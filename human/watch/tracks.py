"""One pane's watched game: its tape, and its agent's steps."""

from array import array
from bisect import bisect_left, bisect_right
from copy import copy
from operator import attrgetter

import numpy as np

from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.attacks import AttackSpec
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.steps import StepRecord
from rirl.agents.specs.tapes import Cartridge, Stretch, Tape, erase_from, spliced
from rirl.human import events

BY_FRAME = attrgetter("frame")


class Track:
    """One pane's game."""

    def __init__(self, cartridge: Cartridge, opening: Stretch) -> None:
        self.cartridge, self.stretches = cartridge, [opening]
        self.rewards = list(opening.rewards)
        self.moments: list[StepRecord] = []
        self.attacks: list[AttackSpec] = []
        self.credits = array("d")
        """For each moment: its attack, and the sum of the credits up to it."""
        self.end, self.over = opening.end, False

    @property
    def tape(self) -> Tape:
        return Tape(self.cartridge, spliced(self.stretches))

    def index_at(self, frame: int) -> int | None:
        """Of the last moment that began before `frame`."""
        return index - 1 if (index := bisect_left(self.moments, frame, key=BY_FRAME)) else None

    def predicted(self, index: int) -> float:
        """The rewards that the policy has predicted for its steps before this one."""
        moment = self.moments[index]
        return self.credits[index] - moment.scores[moment.taken]

    def windows(self, steps: int) -> tuple[list[int], Floats]:
        """The frames between windows of so many steps, and (2, n) predicted and true rewards."""
        places = range(0, len(self.moments), steps)
        edges, rewards = [self.moments[n].frame for n in places], np.reshape(self.rewards, (-1, 2))
        scores = np.append(0, rewards[:, 1].cumsum())[np.searchsorted(rewards[:, 0], edges)]
        return edges, np.diff([[*map(self.predicted, places)], scores])

    def step_start(self, frame: int) -> int:
        """Where the step began that is under way at `frame`, unless a person played that frame."""
        index = self.index_at(frame + 1)
        began = frame if index is None else self.moments[index].frame
        return began if frame - began < FRAME_SKIP else frame

    def boundary(self, frame: int) -> int:
        """Where the step that is under way at `frame` ends."""
        later = bisect_right(self.moments, frame - 1, key=BY_FRAME)
        return self.moments[later].frame if later < len(self.moments) else self.end

    def record(self, stretch: Stretch) -> None:
        """One that starts early records over the rest."""
        if stretch.start > self.end:
            raise InputError("its play has a gap")
        if stretch.start < self.end:
            kept = bisect_left(self.moments, stretch.start, key=BY_FRAME)
            del self.moments[kept:], self.attacks[kept:], self.credits[kept:]
            erase_from(self.rewards, stretch.start)
            self.over = False
        self.stretches.append(stretch)
        self.rewards += stretch.rewards
        self.end = stretch.end

    def copy(self) -> "Track":
        twin = copy(self)
        twin.stretches, twin.rewards = self.stretches[:], self.rewards[:]
        twin.moments = self.moments[:]
        twin.attacks, twin.credits = self.attacks[:], self.credits[:]
        return twin

    def cut(self, frame: int) -> None:
        self.record(Stretch(frame, (), (), ()))

    def add(self, stepped: events.Stepped) -> None:
        self.record(stepped.stretch)
        self.over = stepped.over
        self.moments += stepped.moments
        self.attacks += [stepped.attack] * len(stepped.moments)
        total = self.credits[-1] if self.credits else 0.0
        self.credits.fromlist([total := total + (step.credit or 0) for step in stepped.moments])
