"""Counts the time that a participant spends on one step of a study."""

import time
from collections.abc import Callable
from math import inf

from rirl.human.studies.writer import StudyWriter

LONGEST_TICK = 0.25
"""A longer gap is a stall or a sleep, and costs the participant no time."""
SAVE_EVERY = 1.0


class StudyClock:
    """It goes on from the time that the log holds for the writer's current step."""

    def __init__(self, writer: StudyWriter, now: Callable[[], float] = time.monotonic) -> None:
        self._writer, self._now = writer, now
        self._limit = 60 * (getattr(writer.step.block, "minutes", None) or inf)
        self.spent, self._ticked = writer.spent, now()

    @property
    def left(self) -> float:
        """In seconds. It is infinite for a step with no time limit."""
        return self._limit - self.spent

    @property
    def timed_out(self) -> bool:
        return self.left <= 0

    def tick(self, *, paused: bool) -> None:
        """Call it on every frame of an activity."""
        gap = self._lap()
        if not paused:
            self.spent += min(gap, LONGEST_TICK)
        if self.spent > self._writer.spent + SAVE_EVERY:
            self.save()

    def finish_page(self) -> None:
        """Instructions and questions are not ticked: all the time that they were open counts."""
        self.spent += self._lap()
        self.save()

    def save(self) -> None:
        self._writer.spend(self.spent)

    def _lap(self) -> float:
        before, self._ticked = self._ticked, self._now()
        return self._ticked - before
