"""Plain descriptions of teaching worlds, and of the plans that an agent offers in them."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from rirl.agents.specs.errors import unknown
from rirl.agents.specs.tapes import Tape

Vector = tuple[float, ...]
"""One number for each feature of a world."""


Tone = Literal["good", "warning", "bad"]


class Feature(Struct, frozen=True):
    """Something that a person may care about: a value in [-1, 1] a move, averaged over a plan."""

    key: str
    name: str
    unit: str = ""
    """What its total over a plan is measured in. Empty if it counts events."""
    scale: float = 1.0
    """The total of a plan whose feature is 1."""


class Role(Struct, frozen=True):
    """A character for the teacher to play. Its weights are the θ* to recover."""

    key: str
    name: str
    brief: str
    weights: Vector


class World(Struct, frozen=True):
    key: str
    title: str
    version: int
    """Rises whenever the world's tasks or features change."""
    features: tuple[Feature, ...]
    roles: tuple[Role, ...]
    epsilon: float
    """The default for ε, the loss beyond which a plan is a mistake."""

    def role(self, name: str) -> Role:
        for role in self.roles:
            if role.key == name.lower().replace("-", "_").replace(" ", "_"):
                return role
        raise unknown("role", name, [role.key for role in self.roles] or ["random"])


class Mark(Struct, frozen=True):
    """An event to show on a timeline."""

    frame: int
    label: str
    tone: Tone = "warning"


class Plan(Struct, frozen=True):
    features: Vector
    tape: Tape | None = None
    """From the ROM load to the end of the task. None in worlds without an emulator."""
    marks: tuple[Mark, ...] = ()


class Offer(Struct, frozen=True):
    """A task, the agent's plan for it, and other plans that it found."""

    number: int
    brief: str
    task_reward: Vector
    plans: tuple[Plan, ...]
    first_frame: int = 0
    """Where on the plans' tapes the task starts."""

    @property
    def proposal(self) -> Plan:
        return self.plans[0]


class Search(Struct, frozen=True):
    """How hard to look for plans, in worlds that cannot list them all."""

    breadth: Annotated[int, Meta(ge=1, le=8)] = 1
    """The beam's width, as a multiple of the agent's."""
    alternatives: Annotated[int, Meta(ge=0, le=8)] = 4


def vector(features: Sequence[Feature], **values: float) -> Vector:
    """Put `values` in the order of `features`, with 0 for those left out."""
    keys = [feature.key for feature in features]
    if strangers := values.keys() - keys:
        raise unknown("feature", min(strangers), keys)
    return tuple(float(values.get(key, 0)) for key in keys)
