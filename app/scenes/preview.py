"""A game that plays itself at random, to look at while choosing."""

import numpy as np
import pygame

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import cartridge, shared_emulator
from rirl.app.ui.playback import surface_of

SETTLE_FRAMES = 6
"""A ROM takes 70 ms to load, so none is loaded while the selection is still moving."""
LOOP_FRAMES = 1200


class Preview:
    def __init__(self) -> None:
        self.picture: pygame.Surface | None = None
        self._game, self._waited = "", 0
        self._deck: Deck | None = None
        self._rng, self._action = np.random.default_rng(0), 0

    def update(self, game: str) -> None:
        if game != self._game:
            self._game, self._waited, self._deck, self.picture = game, 0, None, None
        self._waited += 1
        if not game or self._waited < SETTLE_FRAMES:
            return
        if self._deck is None or self._deck.length > LOOP_FRAMES:
            self._deck = Deck(shared_emulator(cartridge(game)))
        if self._deck.length % 16 == 0:
            # Doubling the first move sends Freeway's chicken forwards more often than back.
            actions = self._deck.emulator.actions
            self._action = int(self._rng.choice([*actions, *actions[1:2] * 2]))
        self._deck.record(self._action)
        self.picture = surface_of(self._deck)
