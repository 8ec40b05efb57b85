"""Attacks on what a policy does: Definition 4.2, and sticky actions."""

from collections.abc import Callable

import numpy as np

from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.attacks import AttackSpec
from rirl.agents.specs.steps import Press
from rirl.agents.specs.tables import implementation

ActionOverride = Callable[[Press, Floats, float, np.random.Generator], Press]
"""From what would be played, the policy's scores and δ, to what is played."""


def worst(press: Press, scores: Floats, share: float, rng: np.random.Generator) -> Press:
    return (int(scores.argmin()), press[1]) if rng.random() < share else press


def random(press: Press, scores: Floats, share: float, rng: np.random.Generator) -> Press:
    return (int(rng.integers(len(scores))), press[1]) if rng.random() < share else press


def sticky(press: Press, scores: Floats, share: float, rng: np.random.Generator) -> Press:
    """As in ALE: on each frame, the joystick stays where it was with probability δ."""
    stuck = rng.random(FRAME_SKIP) < share
    return press[0], max(press[1], int(stuck.cumprod().sum()))


def overridden(attack: AttackSpec, action: int, scores: Floats, rng: np.random.Generator) -> Press:
    """What is played when the policy chooses `action`."""
    press = action, 0
    for layer in attack.layers:
        if layer.changes_actions:
            override: ActionOverride = implementation(layer.definition.override)
            press = override(press, scores, layer.strength, rng)
    return press
