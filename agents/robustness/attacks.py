"""Attacks on what a policy sees. Each proposes a change, and `perturb` holds it to the budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor
from torch.nn.functional import interpolate

from rirl.agents.deep.agent import Scorer
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.seeding import seeded
from rirl.agents.policies.directions import provenance_of
from rirl.agents.specs.attacks import NORM, PEAK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import File
from rirl.agents.specs.tables import implementation
from rirl.agents.system.plugins import blaming, function_of


@dataclass(frozen=True)
class AttackBatch:
    """B games, each about to take a step."""

    scorer: Scorer
    states: Tensor
    """(B, 4, 84, 84) in [0, 1]."""
    numbers: Sequence[int]
    """Of their starts."""
    rng: Sequence[np.random.Generator]
    movements: Sequence[int] = ()
    """Actions with one number count as one. By default each action is its own."""
    unattacked: Tensor | None = None
    """The true states, if an earlier attack of a stack has changed `states`."""

    def clean_scores(self) -> Tensor:
        return self.scorer(self.states if self.unattacked is None else self.unattacked)


Perturbation = Callable[[Attack, AttackBatch], Tensor]
"""Proposes a change to each state."""


def l2_norms(changes: Tensor) -> Tensor:
    """The 2-norms of (B, 4, 84, 84) changes, as (B, 1, 1, 1)."""
    norms: Tensor = torch.linalg.vector_norm(changes, dim=(1, 2, 3), keepdim=True)
    return norms


def unit(changes: Tensor) -> Tensor:
    return changes / l2_norms(changes).clamp(min=1e-30)


def within_budget(attack: Attack, states: Tensor, changes: Tensor) -> Tensor:
    """`states` with `changes` added, once those are shrunk to the budget, clipped to [0, 1]."""
    if attack.unit is PEAK:
        allowed = changes.clamp(-attack.strength, attack.strength)
    elif attack.unit is NORM:
        allowed = changes * (attack.strength / l2_norms(changes).clamp(min=attack.strength))
    else:  # the strength of a natural shift is no norm
        allowed = changes.clone()
    return allowed.add_(states).clamp_(0, 1)


def drawn(
    batch: AttackBatch, draw: Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]
) -> Tensor:
    """A tensor like the states. Each game draws its (height, width, 4) from its own generator."""
    values = np.stack([draw(rng, (*batch.states.shape[2:], STACK)) for rng in batch.rng])
    return torch.from_numpy(values).to(batch.states).permute(0, 3, 1, 2)


def gaussian(attack: Attack, batch: AttackBatch) -> Tensor:
    """Fresh noise at every step."""
    noise = drawn(batch, lambda rng, shape: rng.standard_normal(shape, np.float32))
    return noise.mul_(attack.strength / l2_norms(noise))


def direction(attack: Attack, batch: AttackBatch) -> Tensor:
    """Definition 4.1: one direction for the whole game."""
    picked = []
    for number in batch.numbers:
        file, index = direction_of(attack, number)
        picked.append(directions_in(file, attack.source)[index])
    changes = torch.stack(picked).to(batch.states.device).permute(0, 3, 1, 2)
    if changes.shape != batch.states.shape:
        changes = unit(interpolate(changes, batch.states.shape[2:], mode="bilinear"))
    return changes.mul_(attack.strength)


def direction_of(attack: Attack, number: int) -> tuple[File, int]:
    """The file and the place in it of the direction that the game from this start takes."""
    turn, source = divmod(number, len(attack.files))
    return (file := attack.files[source]), turn % len(directions_in(file, attack.source))


def direction_name(attack: Attack, number: int) -> str:
    """Such as `road_runner#3`. Empty if the attack has no directions."""
    names = []
    for layer in (x for x in attack.layers if x.files):
        file, index = direction_of(layer, number)
        card = provenance_of(file.content).source if len(layer.files) > 1 else None
        names.append(f"{card.game if card else layer.source}#{index}")
    return " ".join(names)


@lru_cache(maxsize=16)
def directions_in(file: File, name: str) -> Tensor:
    """Unit directions, as (count, height, width, 4)."""
    try:
        found = load(file.content)["directions"].float()
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{name} is cut short, or holds no directions") from error
    if (
        found.ndim != 4
        or found.shape[1] != STACK
        or not found.numel()
        or not found.isfinite().all()
    ):
        raise InputError(f"the directions in {name} must be finite, and (count, 4, height, width)")
    return unit(found).permute(0, 2, 3, 1).contiguous()


def plugged_in(attack: Attack, batch: AttackBatch) -> Tensor:
    """Game by game, so that a game's random numbers do not depend on the others beside it."""
    games = zip(torch.split(batch.states, 1), batch.rng, strict=True)
    return torch.cat([users_change(attack, batch.scorer, *game) for game in games])


def users_change(
    attack: Attack, scorer: Scorer, states: Tensor, rng: np.random.Generator
) -> Tensor:
    function = function_of(attack.plugin, attack.source)
    seed = int(rng.integers(2**63))
    with blaming(attack.source), torch.enable_grad(), seeded(seed, states.device):
        changes = function(scorer, states.contiguous().clone(), attack.strength)
    if not (isinstance(changes, Tensor) and changes.shape == states.shape):
        raise InputError(f"{attack.source} must return a tensor, shaped like the observations")
    if not changes.isfinite().all():
        raise InputError(f"{attack.source} returned a change that is not finite")
    return changes.detach().to(states)


def perturb(attack: Attack, batch: AttackBatch) -> Tensor:
    """What the policy sees."""
    true = batch.states
    for layer in attack.layers:
        if layer.changes_pixels:
            perturbation: Perturbation = implementation(layer.definition.perturbation)
            seen = within_budget(layer, batch.states, perturbation(layer, batch))
            batch = replace(batch, states=seen, unattacked=true)
    return batch.states
