"""The worlds that can be taught in. A new one is a file, and a line in `WORLDS`."""

from typing import Protocol

from numpy.typing import ArrayLike

from rirl.agents.atari.freeway import FREEWAY
from rirl.agents.atari.games import game_id
from rirl.agents.atari.world import AtariWorld
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.worlds import Offer, Search, World
from rirl.agents.worlds.bandit import BanditWorld


class TaskSource(Protocol):
    """A world's endless series of tasks for each seed, and its planner."""

    @property
    def world(self) -> World: ...

    def offer(self, seed: int, number: int, weights: ArrayLike, search: Search) -> Offer:
        """Task `number`, with its best plan for `weights` plus the task reward first."""


GAMES = {"freeway": AtariWorld(FREEWAY)}
WORLDS: dict[str, TaskSource] = {**GAMES, "bandit": BanditWorld()}


def find_world(name: str) -> TaskSource:
    if name.lower() in WORLDS:
        return WORLDS[name.lower()]
    try:
        return WORLDS[game_id(name)]
    except (InputError, KeyError):
        raise unknown("world", name, WORLDS) from None
