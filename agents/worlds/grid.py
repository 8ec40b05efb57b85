"""Teaching in a garden: a walker crosses named terrain to a goal."""

import numpy as np
from msgspec.structs import replace

from rirl.agents.irl.variety import most_diverse, nudged, probes
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.plans import PlayedOffer, WalkOffer, WalkPlan
from rirl.agents.specs.tapes import Stretch
from rirl.agents.specs.worlds import Board, Errand, Feature, Search, World, errand, role
from rirl.agents.worlds.boards import GOAL, START, TERRAINS, random_board, with_one_of
from rirl.agents.worlds.protocols import first_error
from rirl.agents.worlds.terrain import ACTIONS, terrain_of

FEATURES = (
    Feature("goal", "Time at the goal", "steps"),
    *(Feature(name, name.title(), "steps") for name in TERRAINS.values()),
)

ROLES = (
    role(FEATURES, "Gardener", "spare flowers and lawn.", flowers=-1, lawn=-0.4),
    role(FEATURES, "Cat", "never wet, never muddy.", water=-1, mud=-0.9, lawn=0.1),
    role(FEATURES, "Toddler", "puddles beat getting there.", water=0.9, mud=0.6, goal=-0.2),
    role(FEATURES, "Grandparent", "no ice, and home soon.", ice=-1, mud=-0.4, goal=0.3),
)

ERRANDS = (
    errand(FEATURES, "A delivery: the goal pays a little.", goal=0.3),
    errand(FEATURES, "In a hurry: the goal pays well.", goal=1),
    errand(FEATURES, "Get home in new shoes: no mud or water.", goal=0.5, mud=-0.6, water=-0.6),
    errand(FEATURES, "Get home with a full tray: ice costs.", goal=0.5, ice=-0.8),
    errand(FEATURES, "Get home, or picnic: the lawn pays too.", goal=0.4, lawn=0.3),
    errand(FEATURES, "Get home with hay fever: plants cost.", goal=0.5, lawn=-0.5, flowers=-0.5),
)

GRID = World(
    "grid",
    "Grid",
    1,
    FEATURES,
    ROLES,
    ERRANDS,
    epsilon=0.02,
    blurb="Turn-based, on a new map every task",
    family="grid",
)

USUAL_SPAN = 21
"""The width plus the height of a random map, which `GRID.epsilon` suits."""
DETOURS = 2
"""Alternatives near the proposal. The farthest ones only sit on some terrain for ever."""


class GridTask:
    def __init__(self, number: int, board: Board, luck: int, own: Errand) -> None:
        self._number, self._board, self._luck, self._errand = number, board, luck, own
        self._terrain = terrain_of(board, luck)

    def errand(self, weights: Floats) -> Errand:
        return self._errand

    def pool(self) -> Floats:
        return np.array([self._terrain.unpaid.best(way) for way in probes(len(FEATURES))])

    def offer(self, weights: Floats, errand: Errand, search: Search) -> WalkOffer:
        """Each plan has its policy's exact features, and one walk of that policy to look at."""
        terrain, tastes = self._terrain, nudged(weights + errand.reward)
        tried = tastes if search.alternatives else tastes[:1]
        policies = [terrain.unpaid.solve(way).policy for way in tried]
        features = np.array([terrain.unpaid.plan(policy) for policy in policies])
        plans = tuple(
            terrain.walked(terrain.follow(policies[n]), features=features[n])
            for n in most_diverse(features, tastes[0], search.alternatives, DETOURS)
        )
        return WalkOffer(
            self._number, errand, plans, self._board, self._luck, tuple(weights.tolist())
        )


def on_maps(maps: tuple[Board, ...], title: str) -> World:
    """A step's share of a plan falls as maps grow, so ε falls with it."""
    span = max(USUAL_SPAN, *(len(board.rows) + len(board.rows[0]) for board in maps))
    epsilon = float(f"{GRID.epsilon * USUAL_SPAN / span:.2g}")
    return replace(GRID, maps=maps, title=title, epsilon=epsilon)


class GridWorld:
    def __init__(self, world: World = GRID) -> None:
        self.world = world

    def task(self, seed: int, number: int) -> GridTask:
        rng = np.random.default_rng([seed, number])
        maps, errands = self.world.maps, self.world.errands
        board = maps[number % len(maps)] if maps else random_board(rng)
        board = with_one_of(with_one_of(board, START, rng), GOAL, rng)
        luck = int(rng.integers(2**31))
        return GridTask(number, board, luck, errands[rng.integers(len(errands))])

    def score(
        self, offer: PlayedOffer, flag: int, play: Stretch, *, expected: bool
    ) -> tuple[WalkPlan, WalkPlan]:
        """Both walks from the flagged step, or for Algorithm 2 the policy's `expected` features."""
        assert isinstance(offer, WalkOffer)
        terrain, own = terrain_of(offer.board, offer.luck), offer.proposal.walk.inputs
        if not set(play.inputs) <= set(ACTIONS) or play.end > len(terrain.luck):
            raise InputError("this walk has a move that a grid lacks, or goes on too long")
        features = None
        if expected:
            policy = terrain.unpaid.solve(np.add(offer.weights, offer.errand.reward)).policy
            features = terrain.unpaid.plan(policy, terrain.visited(own)[flag])
        return terrain.walked(own, flag, features), terrain.walked(play.inputs, flag)


def trajectory_from_error(offer: WalkOffer, truth: Floats, epsilon: float) -> Stretch | None:
    """Algorithm 2's teacher: the best policy's moves from the walk's first bad step, if any."""
    terrain, own = terrain_of(offer.board, offer.luck), offer.proposal.walk.inputs
    policy, ideal = (
        terrain.unpaid.solve(np.add(w, offer.errand.reward)) for w in (offer.weights, truth)
    )
    step = first_error(ideal.q, policy.policy, terrain.visited(own)[:-1], epsilon)
    if step is None:
        return None
    return terrain.walked(terrain.follow(ideal.policy, own[:step])).walk.since(step)


class StayOrLeave(GridTask):
    """Theorem 1's question about one terrain: at a price that cancels the estimate, stay on it?"""

    def __init__(self, number: int) -> None:
        self._feature = number % len(FEATURES)
        letter = (GOAL, *TERRAINS)[self._feature]
        super().__init__(number, Board(("#####", f"#.s{letter}#", "#####")), 0, ERRANDS[0])

    def errand(self, weights: Floats) -> Errand:
        price = -float(weights[self._feature])
        words = f"{FEATURES[self._feature].name}: {price + 0.0:+.3g} a step. Stay there?"
        reward = np.where(np.arange(len(weights)) == self._feature, price, 0.0)
        return Errand(words, tuple(reward.tolist()))

    def offer(self, weights: Floats, errand: Errand, search: Search) -> WalkOffer:
        """Both choices, since only the one weight decides between them."""
        terrain, worth = self._terrain, weights[self._feature] + errand.reward[self._feature]
        plans = tuple(
            terrain.walked(bytes([ACTIONS[move]])) for move in ((2, 4) if worth > 0 else (4, 2))
        )
        return WalkOffer(self._number, errand, plans, self._board, 0, tuple(weights.tolist()))


class SearchWorld(GridWorld):
    def __init__(self) -> None:
        blurb = "Theorem 1: each answer halves an interval"
        about = replace(GRID, key="search", title="Binary search", blurb=blurb)
        super().__init__(replace(about, family="search", tasks=24))

    def task(self, seed: int, number: int) -> GridTask:
        return StayOrLeave(number)
