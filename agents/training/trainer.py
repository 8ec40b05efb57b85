"""What a run gives a training method, and what it asks of it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from torch import Tensor

from rirl.agents.deep.replay import ReplayBuffer
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.policies import Recipe
from rirl.agents.training.envs import NO_ORIGINS, Origins
from rirl.agents.training.optimiser import Optimiser
from rirl.agents.training.payment import Prices


@dataclass(frozen=True)
class TrainerInputs:
    """The one argument that a trainer is built from."""

    recipe: Recipe
    optimiser: Optimiser
    rng: np.random.Generator
    """The run saves its state. A trainer that draws from nothing else resumes exactly."""
    demonstrations: ReplayBuffer
    corrections: ReplayBuffer
    hardening: float
    """The largest 2-norm of the shifts that a repair trains under."""
    helpers: int
    """Processes that a `Collector` may use."""
    prices: Prices | None = None
    """What a `Collector` is to pay, in place of the sign of the game's points."""
    origins: Origins = NO_ORIGINS
    """Where some of a `Collector`'s games are to begin."""
    attack: Attack = NO_ATTACK
    """To learn under."""
    second_thread: bool = False
    """Whether half of the cores are left for a thread of its own."""


class Trainer(Protocol):
    @property
    def steps(self) -> int:
        """Steps played so far, or those in the demonstrations if it does not play."""

    def advance(self) -> Tensor | None:
        """Make one update and return its loss, or None while warming up."""

    def state(self) -> dict[str, Tensor]:
        """What a checkpoint must hold besides the optimiser's state."""

    def restore(self, state: dict[str, Tensor]) -> None: ...
