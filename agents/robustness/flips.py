"""The shortest change to a state that flips a policy's action to another movement."""

from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor

from rirl.agents.deep.agent import Scorer
from rirl.agents.deep.losses import chosen
from rirl.agents.deep.sparse import sparse_products
from rirl.agents.robustness.margins import best, same_movement
from rirl.agents.specs.errors import RirlError

STEPS = 18
FINALISTS = {0: 4, 2: 2, 6: 1}
"""After each of these steps, so many searches go on."""
RESTARTS = 2
FLAT = 1e-6
NEAR = 1.0
"""A boundary further than this, by its slope, suggests a flat place rather than a robust one."""


class NoFlipError(RirlError):
    """The search has nothing to go by, or came to nothing."""


@sparse_products()
def shortest_flip(scorer: Scorer, state: Tensor, movements: Sequence[int] = ()) -> Tensor:
    """The shortest change found that keeps `state` in [0, 1] and gives another movement the lead.

    For each rival action, it moves in shrinking steps to the point nearest to `state` on the
    linearised boundary between the two actions. Rivals whose boundaries lie far away are dropped.
    """
    scores = scorer(state[None])[0]
    ranked = scores.argsort(descending=True, stable=True)
    (own,) = same_movement(ranked[:1], movements, len(scores))
    rivals = ranked[~own[ranked]].tolist()
    flips = search(scorer, state, own, rivals, torch.zeros_like(state)[None], 0)
    if not flips or min(map(length, flips)) > NEAR:
        origins = starting_points(scorer, state)
        flips += search(scorer, state, own, rivals, origins, 4)
        farther = (state + 8 * origins).clamp(0, 1) - state
        flips = flips or search(scorer, state, own, rivals, farther, 20)
        for _ in range(RESTARTS * bool(flips)):
            flips += search(scorer, state, own, rivals, min(flips, key=length)[None], 0)
    # One that lies on the boundary itself may not survive rounding.
    for flip, margin in product(sorted(flips, key=length), (1.001, 1.01, 1)):
        change = (state + margin * flip).clamp(0, 1) - state
        if not own[scorer((state + change)[None]).argmax()]:
            return change
    raise NoFlipError("no change to this state was found that flips the policy's action")


def length(change: Tensor) -> float:
    return float(change.norm())


def search(
    scorer: Scorer, state: Tensor, own: Tensor, others: list[int], origins: Tensor, patience: int
) -> list[Tensor]:
    """From each of `origins` towards each rival. None is dropped in the first `patience` steps."""
    rivals = torch.tensor(others, device=state.device).repeat_interleave(len(origins))
    changes = origins.repeat(len(others), 1, 1, 1).contiguous(memory_format=torch.channels_last)
    flips = list[Tensor]()
    for step in range(patience + STEPS):
        nearest, has_gradient, flipped = nearest_on_boundary(scorer, state, changes, own, rivals)
        flips += changes[flipped]
        aim = torch.where(has_gradient[:, None, None, None], nearest, 2 * changes)
        changes = (state + changes.lerp(aim, 2 / (step + 2))).clamp_(0, 1).sub_(state)
        if step - patience in FINALISTS:
            distances = torch.linalg.vector_norm(nearest, dim=(1, 2, 3)).where(
                has_gradient, torch.inf
            )
            kept = distances.argsort()[: FINALISTS[step - patience]]
            changes, rivals = changes[kept], rivals[kept]
        if not has_gradient.any() and not changes.any():
            return []
    rays = [changes[0], *sorted(flips, key=length)[: bool(patience)]]
    return flips + [flip for ray in rays for flip in bisect(scorer, state, ray, own)]


def starting_points(scorer: Scorer, state: Tensor) -> Tensor:
    """Moves up and down the state's value, and noise.

    Where a dueling network's advantage units are off, the gaps between actions have no slope.
    """
    point = state[None].clone().requires_grad_()
    (gradient,) = torch.autograd.grad(scorer(point).mean(), point)
    sizes = torch.tensor([0.02, -0.02, 0.1, -0.1, 0.5, -0.5], device=state.device)
    moves = sizes[:, None, None, None] * gradient / gradient.norm().clamp(min=FLAT)
    noise = torch.randn((4, *state.shape), generator=torch.Generator().manual_seed(0))
    noise *= torch.tensor([0.003, 0.01, 0.03, 0.1])[:, None, None, None]
    return (state + torch.cat([moves, noise.to(state.device)])).clamp(0, 1) - state


def nearest_on_boundary(
    scorer: Scorer, state: Tensor, changes: Tensor, own: Tensor, rivals: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Each linearised boundary's nearest point, whether there is one, and if it is crossed."""
    points = (state + changes).requires_grad_()
    scores = scorer(points)
    if not scores.requires_grad:
        raise NoFlipError("this policy gives no gradients, which the search for directions needs")
    margins = best(scores, own) - chosen(scores, rivals)
    (gradients,) = torch.autograd.grad(-margins.sum(), points)
    free = gradients.clamp(-1e9 * state, 1e9 * (1 - state))  # none off the ends of the grey scale
    needed = margins.detach() + (gradients * changes).sum((1, 2, 3))
    steepness = free.square().sum((1, 2, 3))
    nearest = free.mul_((needed / steepness.clamp(min=FLAT**2))[:, None, None, None])
    return nearest, steepness > FLAT**2, ~own[scores.argmax(1)]


def bisect(scorer: Scorer, state: Tensor, ray: Tensor, own: Tensor) -> list[Tensor]:
    """The shortest flip along `ray`, if there is one within twice its length."""
    flip, low, high, scale = [], 0.0, 2.0, 1.02
    while high - low > 0.004:
        moved = (state + scale * ray).clamp_(0, 1)
        if not own[scorer(moved[None]).argmax()]:
            flip, high = [moved - state], scale
        else:
            low = scale
        # The ray usually ends close to the boundary.
        scale = 0.98 if (low, high) == (0, 1.02) else (low + high) / 2
    return flip
