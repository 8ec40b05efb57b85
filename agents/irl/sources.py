"""What a world must offer, for an agent to be taught in it."""

from typing import Protocol, runtime_checkable

from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.plans import Offer, PlayedOffer, PlayedPlan
from rirl.agents.specs.tapes import Stretch
from rirl.agents.specs.worlds import Errand, Search, World


class WorldTask(Protocol):
    def errand(self, weights: Floats) -> Errand:
        """The task's own reward."""

    def pool(self) -> Floats:
        """(K, d): plans that outline what the task allows."""

    def offer(self, weights: Floats, errand: Errand, search: Search) -> Offer:
        """The best plan for `weights` plus the errand's reward, then alternatives."""


@runtime_checkable
class TaskSource(Protocol):
    @property
    def world(self) -> World: ...

    def task(self, seed: int, number: int) -> WorldTask:
        """Each seed has an endless series of tasks."""


@runtime_checkable
class PlayableSource(TaskSource, Protocol):
    """A world in which the teacher can take over from a plan."""

    def score(
        self, offer: PlayedOffer, flag: int, play: Stretch, *, expected: bool
    ) -> tuple[PlayedPlan, PlayedPlan]:
        """The proposal, and a demonstration that leaves it at `flag`, scored alike."""
