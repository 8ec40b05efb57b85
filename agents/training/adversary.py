"""An attack as a learner meets it: on its moves, on what it acts on, and on its batches."""

import numpy as np
from torch import Tensor

from rirl.agents.atari.emulator import minimal_actions
from rirl.agents.deep.network import QNetwork
from rirl.agents.robustness.action_attacks import overridden
from rirl.agents.robustness.attacks import AttackBatch, perturb
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.attacks import Attack, practised
from rirl.agents.specs.joystick import movements_of
from rirl.agents.specs.steps import Press


class TrainingAttack:
    def __init__(
        self, attack: Attack, game: str, network: QNetwork, rng: np.random.Generator
    ) -> None:
        self._attack, self._network, self._rng = practised(attack), network, rng
        self._movements = movements_of(minimal_actions(game), minimal_actions(game))
        self.changes_pixels = attack.changes_pixels

    def seen(self, pixels: Tensor) -> Tensor:
        """What the network gets to see of uint8 observations."""
        if not self.changes_pixels:
            return pixels
        numbers, rng = self._rng.integers(2**31, size=len(pixels)).tolist(), [self._rng]
        batch = AttackBatch(
            self._network, pixels / 255, numbers, rng * len(pixels), self._movements
        )
        return perturb(self._attack, batch).detach()

    def moves(self, scores: Floats, actions: bytes) -> list[Press]:
        """What is played in place of `actions`. Empty if the attack leaves actions alone."""
        if not self._attack.changes_actions:
            return []
        return [overridden(self._attack, *x, self._rng) for x in zip(actions, scores, strict=True)]
