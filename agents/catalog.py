"""The worlds that can be taught in. A new one is a file, and a line in `WORLDS`."""

from pathlib import Path
from typing import Protocol

import msgspec
import numpy as np

from rirl import assets
from rirl.agents.atari.freeway import FREEWAY
from rirl.agents.atari.games import game_id
from rirl.agents.atari.ms_pacman import MS_PACMAN
from rirl.agents.atari.seaquest import SEAQUEST
from rirl.agents.atari.world import AtariWorld
from rirl.agents.irl.ellipsoid import Ellipsoid
from rirl.agents.irl.selection import most_telling_reward
from rirl.agents.irl.tasks import checked
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.tapes import Stretch
from rirl.agents.specs.worlds import (
    Board,
    Errand,
    Offer,
    Plan,
    Query,
    Search,
    World,
    errand,
    priced,
)
from rirl.agents.worlds.bandit import BanditWorld
from rirl.agents.worlds.grid import GRID, GridWorld, SearchWorld
from rirl.agents.worlds.map_files import read_boards

READABLE_PRICES = 3
"""The most features that a made-up errand prices, in worlds that people look at."""


class WorldTask(Protocol):
    def errand(self, weights: Floats) -> Errand:
        """The task's own reward."""

    def pool(self) -> Floats:
        """(K, d): plans that outline what the task allows."""

    def offer(self, weights: Floats, errand: Errand, search: Search) -> Offer:
        """The best plan for `weights` plus the errand's reward, then alternatives."""


class TaskSource(Protocol):
    @property
    def world(self) -> World: ...

    def task(self, seed: int, number: int) -> WorldTask:
        """Each seed has an endless series of tasks."""

    def score(self, offer: Offer, flag: int, play: Stretch, *, expected: bool) -> tuple[Plan, Plan]:
        """The proposal, and a demonstration that leaves it at `flag`, scored alike."""


GAMES = {rules.world.key: AtariWorld(rules) for rules in (FREEWAY, SEAQUEST, MS_PACMAN)}
GARDEN = msgspec.structs.replace(
    GRID,
    key="garden",
    title="Garden",
    blurb="Four tasks for a lecture: save the flowers",
    errands=(errand(GRID.features, "A delivery: the goal pays.", goal=0.5),),
    maps=read_boards(assets.FOLDER / "maps" / "garden.txt", checked=False),
)
WORLDS: dict[str, TaskSource] = {
    **GAMES,
    "grid": GridWorld(),
    "garden": GridWorld(GARDEN),
    "search": SearchWorld(),
    "bandit": BanditWorld(),
}


def find_world(name: str) -> TaskSource:
    """`name` is a world, any name of its game, or a file of grid maps."""
    if name.lower() in WORLDS:
        return WORLDS[name.lower()]
    if Path(name).is_file():
        return GridWorld().on_maps(read_boards(Path(name)), Path(name).stem)
    try:
        return WORLDS[game_id(name)]
    except (InputError, KeyError):
        raise unknown("world or map file", name, WORLDS) from None


def source_of(key: str, maps: tuple[Board, ...] = ()) -> TaskSource:
    """The world that a session or a query names. Neither can name a file."""
    if key not in WORLDS:
        raise unknown("world", key, WORLDS)
    return GridWorld().on_maps(maps, "") if key == "grid" and maps else WORLDS[key]


def plan(query: Query) -> Offer:
    source = source_of(query.world, query.maps)
    features, task = source.world.features, source.task(query.seed, query.number)
    weights = checked("weights", query.weights, (len(features),))
    pay = query.errand or task.errand(weights)
    if query.doubt is not None:
        belief = Ellipsoid(weights, checked("the belief", query.doubt, (len(features), None)))
        rng = np.random.default_rng([query.seed, query.number, 1])
        terms = READABLE_PRICES if source.world.roles else None
        reward = most_telling_reward(task.pool(), belief, query.epsilon, rng, terms)
        pay = priced(features, reward.tolist())
    return task.offer(weights, pay, query.search)
