"""Attacks on what a policy sees. Each proposes a change, and `perturb` holds it to the budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor

from rirl.agents.deep.agent import Scorer
from rirl.agents.deep.losses import chosen
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.seeding import seeded
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.deep.sparse import sparse_products
from rirl.agents.specs.attacks import PEAK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import File
from rirl.agents.specs.tables import implementation
from rirl.agents.system.plugins import blaming, function_of

PGD_STEPS = 10
PGD_REACH = 2.5
"""Its steps add up to this many times the budget (Madry et al. 2018)."""


@dataclass(frozen=True)
class AttackBatch:
    """B games, each about to take a step."""

    scorer: Scorer
    states: Tensor
    """(B, 4, 84, 84) in [0, 1]."""
    numbers: Sequence[int]
    """Of their starts."""
    rng: Sequence[np.random.Generator]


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
    else:
        allowed = changes * (attack.strength / l2_norms(changes).clamp(min=attack.strength))
    return allowed.add_(states).clamp_(0, 1)


def gaussian(attack: Attack, batch: AttackBatch) -> Tensor:
    """Fresh noise at every step."""
    noise = np.stack([rng.standard_normal((SIDE, SIDE, STACK), np.float32) for rng in batch.rng])
    on_device = torch.from_numpy(noise).to(batch.states.device).permute(0, 3, 1, 2)
    return on_device.mul_(attack.strength / l2_norms(on_device))


def direction(attack: Attack, batch: AttackBatch) -> Tensor:
    """Definition 4.1: one direction for the whole game."""
    sources, picked = [directions_in(file, attack.source) for file in attack.files], []
    for number in batch.numbers:
        turn, source = divmod(number, len(sources))
        picked.append(sources[source][turn % len(sources[source])])
    return torch.stack(picked).to(batch.states.device).permute(0, 3, 1, 2).mul_(attack.strength)


@lru_cache(maxsize=16)
def directions_in(file: File, name: str) -> Tensor:
    """Unit directions, as (count, 84, 84, 4)."""
    try:
        found = load(file.content)["directions"].float()
    except (SafetensorError, KeyError) as error:
        raise InputError(f"{name} is cut short, or holds no directions") from error
    if found.shape[1:] != (STACK, SIDE, SIDE) or not len(found) or not found.isfinite().all():
        raise InputError(f"the directions in {name} must be finite, and (count, 4, 84, 84)")
    return unit(found).permute(0, 2, 3, 1).contiguous()


@sparse_products()
def margin_gradients(
    scorer: Scorer, states: Tensor, actions: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The gradient of the log odds against `actions`, and those actions: by default the greedy.

    It points where the cross-entropy's does, but does not vanish when the policy is sure.
    """
    with torch.enable_grad():
        points = states.detach().requires_grad_()
        scores = scorer(points)
        if not scores.requires_grad:
            raise InputError("this policy gives no gradients, which the attack needs")
        actions = scores.argmax(1) if actions is None else actions
        rivals = scores.scatter(1, actions[:, None], -torch.inf).logsumexp(1)
        (gradients,) = torch.autograd.grad((rivals - chosen(scores, actions)).sum(), points)
    return gradients, actions


def projected_gradient(attack: Attack, batch: AttackBatch, steps: int, reach: float) -> Tensor:
    """Projected gradient ascent from the state. With one step, this is FGSM."""
    states, seen, actions = batch.states, batch.states, None
    for _ in range(steps):
        gradients, actions = margin_gradients(batch.scorer, seen, actions)
        steepest = gradients.sign() if attack.unit is PEAK else unit(gradients)
        changes = (seen - states).add_(steepest, alpha=reach * attack.strength / steps)
        seen = within_budget(attack, states, changes)
    return seen - states


fgsm = partial(projected_gradient, steps=1, reach=1)
pgd = partial(projected_gradient, steps=PGD_STEPS, reach=PGD_REACH)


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
    perturbation: Perturbation = implementation(attack.definition.perturbation)
    return within_budget(attack, batch.states, perturbation(attack, batch))
