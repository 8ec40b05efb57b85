"""Plain descriptions of teaching worlds, and of a request for one of their tasks."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from rirl.agents.specs.errors import unknown
from rirl.agents.specs.tapes import Tape

Vector = tuple[float, ...]
"""One number for each feature of a world."""


Tone = Literal["good", "warning", "bad"]


class Signal(Struct, frozen=True, omit_defaults=True):
    """How a feature of any game is read from the console, with no code for that game."""

    kind: Literal["score", "lives", "firing", "joystick", "tally", "written"]
    """A tally counts the ticks of one RAM byte. `written` is a built-in world's feature."""
    address: Annotated[int, Meta(ge=0, lt=128)] = 0
    falls: bool = False
    """Whether a tally counts down."""
    decimal: bool = False
    """Whether its byte holds two decimal digits."""


class Feature(Struct, frozen=True):
    """Something that a person may care about: a value in [-1, 1] a move, averaged over a plan."""

    key: str
    name: str
    unit: str = ""
    """What its total over a plan is measured in. Empty if it counts events."""
    scale: float = 1.0
    """The total of a plan whose feature is 1."""
    signal: Signal | None = None
    """None where the world's own code reads it."""


class Role(Struct, frozen=True):
    """A character for the teacher to play. Its weights are the θ* to recover."""

    key: str
    name: str
    brief: str
    weights: Vector


class Errand(Struct, frozen=True):
    """A task reward, and the words that tell it to a person."""

    brief: str
    reward: Vector


class Board(Struct, frozen=True):
    """A grid map, with one letter a tile. docs/grids.md lists the letters."""

    rows: tuple[str, ...]
    slip: float = 0.0
    """The chance that a step goes sideways, on any tile but ice."""


class Code(Struct, frozen=True):
    """A user's own learner or world, as a log names it. It holds no folder."""

    name: str
    sha256: str
    """Of its file. Empty for a live object."""
    digest: str
    """Finds it among the plug-ins that a process may load."""


class World(Struct, frozen=True, cache_hash=True):
    key: str
    title: str
    version: int
    """Rises whenever the world's tasks or features change."""
    features: tuple[Feature, ...]
    roles: tuple[Role, ...]
    errands: tuple[Errand, ...]
    epsilon: float
    """The default for ε, the loss beyond which a plan is a mistake."""
    blurb: str = ""
    maps: tuple[Board, ...] = ()
    """A grid world's maps, taken in turn. With none, each task draws a new one."""
    family: str = "atari"
    """Its line in `catalog.FAMILIES`."""
    tasks: int = 20
    """The usual length of a lesson."""
    plugin: Code | None = None
    flagged: tuple[Tape, ...] = ()
    """In the `play` family, the first tasks propose the last seconds of these games."""
    recording: Tape | None = None
    """The others start along this game. Without one, they start after random play."""

    def role(self, name: str) -> Role:
        for role in self.roles:
            if role.key == name.lower().replace("-", "_").replace(" ", "_"):
                return role
        raise unknown("role", name, [role.key for role in self.roles] or ["random"])


class Search(Struct, frozen=True):
    """How hard to look for plans, in worlds that cannot list them all."""

    breadth: Annotated[int, Meta(ge=1, le=8)] = 1
    """The beam's width, as a multiple of the agent's."""
    alternatives: Annotated[int, Meta(ge=0, le=8)] = 4


class Query(Struct, frozen=True):
    """Asks for task `number` of a world's series `seed`, planned for `weights`."""

    world: World | str
    """A description, or the key of a built-in world."""
    seed: Annotated[int, Meta(ge=0)]
    number: Annotated[int, Meta(ge=0)]
    weights: Vector
    search: Search = Search()
    errand: Errand | None = None
    """In place of the task's own."""
    doubt: tuple[Vector, ...] | None = None
    """The belief's factor. With it, the agent chooses the errand that should teach it most."""
    epsilon: float = 0.05

    def for_teacher(self, weights: Vector, errand: Errand) -> "Query":
        """Twice the agent's beam, so that plans which the agent missed count as its mistakes."""
        thorough = Search(breadth=2, alternatives=0)
        return replace(self, weights=weights, errand=errand, search=thorough, doubt=None)


def vector(features: Sequence[Feature], **values: float) -> Vector:
    """Put `values` in the order of `features`, with 0 for those left out."""
    keys = [feature.key for feature in features]
    if strangers := values.keys() - keys:
        raise unknown("feature", min(strangers), keys)
    return tuple(float(values.get(key, 0)) for key in keys)


def role(features: Sequence[Feature], name: str, brief: str, /, **weights: float) -> Role:
    return Role(name.lower().replace(" ", "_"), name, brief, vector(features, **weights))


def errand(features: Sequence[Feature], brief: str, /, **reward: float) -> Errand:
    return Errand(brief, vector(features, **reward))


def priced(features: Sequence[Feature], reward: Sequence[float]) -> Errand:
    """An errand told by its prices."""
    prices = [f"{f.name} {price:+.2g}" for f, price in zip(features, reward, strict=True) if price]
    return Errand(", ".join(prices).capitalize() or "Nothing pays or costs.", tuple(reward))
