"""How near a policy is to another movement, and the slope of that."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from rirl.agents.deep.agent import Scorer
from rirl.agents.deep.sparse import sparse_products
from rirl.agents.specs.errors import InputError


def same_movement(actions: Tensor, movements: Sequence[int], count: int) -> Tensor:
    """(B, count): which actions move as each of the (B,) `actions` does.

    With no two different `movements`, each action is its own.
    """
    numbers = torch.arange(count, device=actions.device)
    if len(set(movements)) > 1:
        numbers = torch.tensor(movements, device=actions.device)
    return numbers == numbers[actions, None]


def best(scores: Tensor, among: Tensor) -> Tensor:
    return scores.masked_fill(~among, -torch.inf).amax(-1)


def lead(scores: Tensor, among: Tensor) -> Tensor:
    """By how much the best of the actions `among` beats the best of the others."""
    return best(scores, among) - best(scores, ~among)


class OddsAgainst:
    """The log odds against the movement that leads in the first scores that it is given.

    Its gradient points where the cross-entropy's does, but does not vanish when the policy is sure.
    """

    def __init__(self, movements: Sequence[int] = ()) -> None:
        self._movements = movements
        self._own: Tensor | None = None

    def __call__(self, scores: Tensor) -> Tensor:
        if self._own is None:
            self._own = same_movement(scores.argmax(1), self._movements, scores.shape[1])
        return scores.masked_fill(self._own, -torch.inf).logsumexp(1) - best(scores, self._own)


@sparse_products()
def gradients_of(loss: Callable[[Tensor], Tensor], scorer: Scorer, states: Tensor) -> Tensor:
    """`loss` takes the (B, A) scores, and gives a number for each state."""
    with torch.enable_grad():
        points = states.detach().requires_grad_()
        scores = scorer(points)
        if not scores.requires_grad:
            raise InputError("this policy gives no gradients; `square` attacks it without them")
        return torch.autograd.grad(loss(scores).sum(), points)[0]
