"""Hands a person's play to the log as it happens."""

import time
from collections.abc import Callable

from rirl.agents.atari.deck import Deck
from rirl.agents.specs.tapes import Stretch

SAVE_SECONDS = 0.75
"""Leaves the disk a quarter of a second, so that a crash loses at most one."""


class Recorder:
    def __init__(self, deck: Deck, save: Callable[[Stretch], None]) -> None:
        self.deck, self._save = deck, save
        self._unsaved: int | None = None
        """The first frame that the log does not have."""
        self._due = 0.0

    def press(self, action: int) -> None:
        """Play one frame at the deck's position. After a rewind, that records over the rest."""
        if self._unsaved is None:
            self._unsaved, self._due = self.deck.position, time.monotonic() + SAVE_SECONDS
        self._unsaved = min(self._unsaved, self.deck.position)
        self.deck.record(action)
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        if self._unsaved is not None:
            self._save(self.deck.stretch(self._unsaved))
            self._unsaved = None
