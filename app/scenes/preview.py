"""A game that plays itself at random, or a walk on a grid, to look at while choosing."""

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import cartridge, shared_emulator
from rirl.agents.atari.games import frame_rate, known_games
from rirl.agents.catalog import WORLDS, is_visible, plan
from rirl.agents.specs.plans import WalkOffer
from rirl.agents.specs.worlds import Query, Search
from rirl.agents.worlds.terrain import terrain_of
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.display import FrameClock
from rirl.app.ui.films import Film, TapeFilm, WalkFilm
from rirl.app.ui.layout import Box

SETTLE_FRAMES = 6
"""A ROM takes 70 ms to load, so none is loaded while the selection is still moving."""
PREVIEW_TASK = 2
LOOP_FRAMES = 1200


class Preview:
    def __init__(self) -> None:
        self._subject, self._frames = "", 0
        self._film: Film | None = None
        self._clock = FrameClock(frame_rate(self._subject))
        self._rng, self._action = np.random.default_rng(0), 0

    def update(self, subject: str) -> None:
        """`subject` is a game or a grid world. Anything else leaves the picture blank."""
        if subject != self._subject or self._frames > LOOP_FRAMES:
            self._subject, self._frames, self._film = subject, 0, None
            self._clock = FrameClock(frame_rate(subject))
        self._frames += 1
        if self._frames == SETTLE_FRAMES:
            self._film = film_of(subject)
        if isinstance(self._film, TapeFilm):
            if self._clock.due(1):
                self._play(self._film.deck)
            self._film.show(self._film.length, 1)
        elif self._film:
            self._film.show(self._frames % (self._film.length + 60), 1)

    def draw(self, canvas: Canvas, box: Box) -> None:
        if self._film:
            self._film.draw(canvas, box, theme.AGENT)
        else:
            widgets.screen(canvas, box, None)

    def _play(self, deck: Deck) -> None:
        if deck.length % 16 == 0:
            # Favouring the first move sends Freeway's chicken forwards more often than back.
            actions = deck.emulator.actions
            self._action = int(self._rng.choice([*actions, *actions[1:2] * 2]))
        deck.record(self._action)


def can_be_shown(world: str) -> bool:
    """Whether the window can teach in it: it is installed, and is not made of numbers alone."""
    return world in WORLDS and is_visible(WORLDS[world].world)


def film_of(subject: str) -> Film | None:
    if subject in known_games():
        return TapeFilm(Deck(shared_emulator(cartridge(subject))))
    if not can_be_shown(subject):
        return None
    untaught = (0.0,) * len(WORLDS[subject].world.features)
    offer = plan(Query(subject, 0, PREVIEW_TASK, untaught, Search(alternatives=0)))
    if not isinstance(offer, WalkOffer):
        return None
    return WalkFilm(terrain_of(offer.board, offer.luck), offer.proposal.walk.inputs)
