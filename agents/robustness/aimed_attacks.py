"""Attacks that search, at each step, for a change that makes the policy move another way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep.agent import load_agent
from rirl.agents.deep.losses import chosen
from rirl.agents.deep.pipeline import STACK
from rirl.agents.robustness.attacks import AttackBatch, drawn, unit, within_budget
from rirl.agents.robustness.margins import OddsAgainst, gradients_of, lead, same_movement
from rirl.agents.specs.attacks import PEAK, Attack
from rirl.agents.specs.errors import InputError

PGD_STEPS = 10
PGD_REACH = 2.5
"""Its steps add up to this many times the budget (Madry et al. 2018)."""
SQUARE_STEPS, SQUARES_A_STEP = 12, 8
FIRST_SQUARE, LAST_SQUARE = 0.5, 0.05
"""Sides, as shares of the frame's."""


def ascend(
    attack: Attack,
    batch: AttackBatch,
    loss: Callable[[Tensor], Tensor],
    seen: Tensor,
    steps: int,
) -> Tensor:
    """Projected gradient ascent from `seen`, to what the policy then sees."""
    size = attack.strength * min(1, PGD_REACH / steps)
    for _ in range(steps):
        gradients = gradients_of(loss, batch.scorer, seen)
        steepest = gradients.sign() if attack.unit is PEAK else unit(gradients)
        seen = within_budget(attack, batch.states, (seen - batch.states).add_(steepest, alpha=size))
    return seen


def odds_against_own(batch: AttackBatch) -> OddsAgainst:
    """Against the unattacked movement, so that an earlier attack's flip is never undone."""
    odds = OddsAgainst(batch.movements)
    if batch.unattacked is not None:
        odds(batch.clean_scores())
    return odds


def fgsm(attack: Attack, batch: AttackBatch) -> Tensor:
    return ascend(attack, batch, odds_against_own(batch), batch.states, 1) - batch.states


def pgd(attack: Attack, batch: AttackBatch) -> Tensor:
    """From the state, against its movement. Each restart begins at a random point in the budget.

    A restart aims at one other movement, the worst first. The try that does most harm counts.
    """
    states, steps = batch.states, attack.steps or PGD_STEPS
    tries = [ascend(attack, batch, odds_against_own(batch), states, steps)]
    if not attack.restarts:
        return tries[0] - states
    clean = batch.clean_scores()
    alike = partial(same_movement, movements=batch.movements, count=clean.shape[1])
    own = alike(clean.argmax(1))
    untried = ~own
    for _ in range(attack.restarts):
        untried = torch.where(untried.any(1, keepdim=True), untried, ~own)
        target = alike(clean.masked_fill(~untried, torch.inf).argmin(1))
        untried = untried & ~target
        noise = drawn(batch, lambda rng, shape: rng.uniform(-1, 1, shape).astype(np.float32))
        start = within_budget(attack, states, attack.strength * noise)
        tries.append(ascend(attack, batch, partial(lead, among=target), start, steps))
    harms = torch.stack([harm(clean, batch.scorer(seen), own) for seen in tries])
    return torch.stack(tries)[harms.argmax(0), torch.arange(len(states))] - states


def harm(clean: Tensor, attacked: Tensor, own: Tensor) -> Tensor:
    """For a flip, what the new action gives up of the `clean` scores. Otherwise it is below 0."""
    margin = -lead(attacked, own)
    return torch.where(margin > 0, clean.amax(1) - chosen(clean, attacked.argmax(1)), margin)


def transfer(attack: Attack, batch: AttackBatch) -> Tensor:
    """PGD on another policy, which needs no gradients of the victim."""
    assert attack.surrogate is not None
    surrogate = load_agent(attack.surrogate, batch.states.device)
    if surrogate.size != batch.states.shape[2:]:
        raise InputError(f"{attack.source} sees frames of another size than the attacked policy")
    return pgd(attack, replace(batch, scorer=surrogate.scorer, movements=surrogate.movements))


def square(attack: Attack, batch: AttackBatch) -> Tensor:
    """Square Attack (Andriushchenko et al. 2020), a random search that needs only the scores.

    It begins with vertical stripes. Each step tries several squares at once, and keeps the best.
    """
    states, count, clean = batch.states, len(batch.states), batch.clean_scores()
    own = same_movement(clean.argmax(1), batch.movements, clean.shape[1])[:, None]
    signs = drawn(batch, lambda rng, shape: np.broadcast_to(rng.choice([-1, 1], shape[1:]), shape))
    margins = torch.full((count,), -torch.inf, device=states.device)
    for share in np.geomspace(FIRST_SQUARE, LAST_SQUARE, attack.steps or SQUARE_STEPS):
        tries = torch.stack(
            [with_squares(x, share, rng) for x, rng in zip(signs, batch.rng, strict=True)]
        )
        seen = (states[:, None] + attack.strength * tries).clamp_(0, 1).flatten(0, 1)
        scores = batch.scorer(seen.contiguous(memory_format=torch.channels_last))
        found, places = (-lead(torch.unflatten(scores, 0, (count, -1)), own)).max(1)
        better = (found > margins)[:, None, None, None]
        signs = torch.where(better, tries[torch.arange(count), places], signs)
        margins = torch.maximum(margins, found)
    return attack.strength * signs


def with_squares(signs: Tensor, share: float, rng: np.random.Generator) -> Tensor:
    """Copies of (4, height, width) signs, each with one square set to a random sign a frame."""
    copies, side = (
        signs.repeat(SQUARES_A_STEP, 1, 1, 1),
        max(1, round(share * min(signs.shape[1:]))),
    )
    corners = rng.integers(np.array(signs.shape[1:]) - side + 1, size=(SQUARES_A_STEP, 2))
    fills = torch.from_numpy(rng.choice([-1, 1], (SQUARES_A_STEP, STACK, 1, 1))).to(signs)
    for copy, (top, left), fill in zip(copies, corners, fills, strict=True):
        copy[:, top : top + side, left : left + side] = fill
    return copies
