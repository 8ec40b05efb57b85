"""Teaching tasks in an Atari game: a start, a horizon and an errand."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import cartridge, shared_emulator
from rirl.agents.atari.planner import Planner, most_diverse
from rirl.agents.atari.rules import Rules
from rirl.agents.irl.tasks import checked
from rirl.agents.specs.worlds import Offer, Plan, Search

NUDGE = 1.0
"""An alternative is the best plan for someone who likes one feature this much more, or less."""


class AtariTask:
    def __init__(self, rules: Rules, seed: int, number: int) -> None:
        rng = np.random.default_rng([seed, number])
        self._rules, self._number = rules, number
        self._errand = rules.errands[rng.integers(len(rules.errands))]
        mode = rules.modes[rng.integers(len(rules.modes))]
        self._deck = Deck(shared_emulator(cartridge(rules.world.key, mode)))
        rules.begin(self._deck, rng)
        self._first_frame = self._deck.length
        self.planner = Planner(rules, self._deck)
        self._plans: dict[bytes, Plan] = {}

    def offer(self, weights: ArrayLike, search: Search) -> Offer:
        dim = len(self._errand.reward)
        own = checked("weights", weights, (dim,)) + self._errand.reward
        nudged = own + NUDGE * np.vstack([np.eye(dim), -np.eye(dim)])
        widths = [search.breadth * self._rules.beam] + [search.breadth] * len(nudged)
        found = self.planner.search(np.vstack([own, nudged]), widths)
        proposal, *others = most_diverse(found, search.alternatives)
        others.sort(key=lambda route: -float(route.features @ own))
        plans = tuple(self._plan(route.actions) for route in (proposal, *others))
        errand = self._errand
        return Offer(self._number, errand.brief, errand.reward, plans, self._first_frame)

    def _plan(self, actions: bytes) -> Plan:
        """Play a route straight through: its features never rest on the search's short cuts."""
        if actions not in self._plans:
            inputs = b"".join(bytes([action]) * self._rules.move_frames for action in actions)
            self._plans[actions] = self._rules.score(self._deck, self._first_frame, inputs)
        return self._plans[actions]


class AtariWorld:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.world = rules, rules.world
        self.task = lru_cache(maxsize=4)(lambda seed, number: AtariTask(rules, seed, number))

    def offer(self, seed: int, number: int, weights: ArrayLike, search: Search) -> Offer:
        return self.task(seed, number).offer(weights, search)
