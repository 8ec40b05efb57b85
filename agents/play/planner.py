"""Plays any reward in any game, by rolling-horizon search over the emulator."""

from collections.abc import Sequence

import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.atari.moves import play_here
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.atari.traces import standing
from rirl.agents.play.features import FIRES, HABITS, FeatureReader, kind_of
from rirl.agents.play.search import InputTree, mutated, random_inputs
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.tapes import FIRE, NOOP

MOVE_FRAMES, MOVES = 16, 10
EFFORT = 60
"""Frames emulated for each frame played."""
RESERVE = 4
"""Moves' worth of effort that is put by, and spent only while the plan holds a setback."""
SETBACK = 0.03
"""A frame that costs this much, with the largest weight at 1."""
FOCUS, LEAD_STEPS = 0.6, 20
"""That share of the changes to such a plan falls in so many steps before the setback."""
DISCOUNTS = 0.997 ** np.arange(MOVE_FRAMES * MOVES)
LEANING, MOST_ODDS = 40, 100
"""The log-odds of trying an action that fires, for each unit that a second of firing is worth."""
PATIENCE = 15
"""Moves with no event, played or planned, after which it taps fire: many games wait for that."""


def leaning(actions: Sequence[int], firing_price: float) -> list[int]:
    """The actions to draw from. Search alone is too slow to clear a plan of all its firing."""
    odds = round(np.exp(min(LEANING * abs(firing_price), np.log(MOST_ODDS))))
    return [x for x in actions for _ in range(odds if FIRES[x] == (firing_price > 0) else 1)]


class RollingPlanner:
    """Keeps one plan, tries random changes to it, plays its first move, and lengthens it again."""

    def __init__(
        self, reader: FeatureReader, weights: Floats, rng: np.random.Generator, effort: int = EFFORT
    ) -> None:
        self._reader, self._rng, self._budget = reader, rng, effort * MOVE_FRAMES
        self._prices = weights / max(np.abs(weights).max(), 1e-12) / reader.scales
        kinds = np.array([kind_of(feature) for feature in reader.features])
        self._firing_price = float(self._prices[kinds == "firing"].sum())
        self._events, self._quiet_moves = ~np.isin(kinds, HABITS), 0
        self._plan = self._due = b""
        self._expected: bytearray | None = None
        """The tape that its plan goes on from."""
        self._saved = 0
        self._tree: InputTree

    def action(self, deck: Deck) -> int:
        """For the next `FRAME_SKIP` frames. If the deck went elsewhere, it plans from there."""
        if deck.inputs != self._expected:
            self._begin(deck)
        if not self._due:
            self._improve()
            self._due = self._plan[:MOVE_FRAMES]
            self._tree = self._tree.after_first_move(self._plan, CONTEXT)
            self._plan = self._padded(self._plan[MOVE_FRAMES:])
        action, self._due = self._due[0], self._due[FRAME_SKIP:]
        self._expected = deck.inputs + bytes([action]) * FRAME_SKIP
        return action

    def play(self, deck: Deck, frames: int) -> None:
        """Record up to so many more frames, or to the end of the game."""
        deck.seek(deck.length)
        for _ in range(frames // FRAME_SKIP):
            if deck.emulator.game_over:
                return
            for action in [self.action(deck)] * FRAME_SKIP:
                deck.record(action)

    def _begin(self, deck: Deck) -> None:
        deck.seek(deck.length)
        context = standing(deck.emulator, deck.inputs[-1] if deck.inputs else NOOP, CONTEXT)
        scratch = shared_emulator(deck.emulator.cartridge)
        self._actions = leaning(scratch.actions, self._firing_price)
        self._tree = InputTree(scratch, (context, deck.emulator.snapshot()), MOVE_FRAMES, play_here)
        self._plan, self._due = self._padded(self._due + self._plan), b""

    def _padded(self, plan: bytes) -> bytes:
        missing = len(DISCOUNTS) - len(plan)
        return (plan + random_inputs(self._actions, missing, self._rng))[: len(DISCOUNTS)]

    def _amounts(self, plan: bytes) -> Floats:
        before = self._tree.frames_emulated
        (trace,) = self._tree.traces([plan])
        self._saved -= max(FRAME_SKIP, self._tree.frames_emulated - before)
        return self._reader.amounts(trace)

    def _values(self, plan: bytes) -> Floats:
        return np.asarray(self._amounts(plan) @ self._prices * DISCOUNTS)

    def _stalled(self) -> bool:
        """A reward that dislikes firing would otherwise never serve a ball."""
        if self._firing_price >= 0 or FIRE not in self._actions:
            return False
        eventful = self._amounts(self._plan)[:, self._events].any()
        self._quiet_moves = 0 if eventful else self._quiet_moves % PATIENCE + 1
        return self._quiet_moves == PATIENCE

    def _improve(self) -> None:
        rng, steps = self._rng, len(DISCOUNTS) // FRAME_SKIP
        self._saved = min(self._saved + self._budget, 2 * RESERVE * self._budget)
        if fixed := self._stalled():
            self._plan = bytes([FIRE]) * FRAME_SKIP + self._plan[FRAME_SKIP:]
        values = self._values(self._plan)
        while self._saved > (0 if (setback := values.min() < -SETBACK) else RESERVE * self._budget):
            worst, at = int(values.argmin()) // FRAME_SKIP, rng.integers(steps)
            if setback and rng.random() < FOCUS:
                at = rng.integers(max(0, worst - LEAD_STEPS), worst + 1)
            plan = mutated(self._plan, max(int(at), fixed), self._actions, rng)
            # Drifting among plans of equal worth finds what no single change does.
            if (found := self._values(plan)).sum() >= values.sum():
                self._plan, values = plan, found
