"""Adversarial directions: the shortest change to a state that flips the action (Definition 4.1)."""

from collections.abc import Callable, Iterator

import msgspec
import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.losses import chosen
from rirl.agents.deep.policy import Policy
from rirl.agents.robustness.rollout import rollout
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.policies import PolicyCard

Scorer = Callable[[Tensor], Tensor]

STEPS = 60
FINALISTS = 3
PROBE_FRAMES = 30_000
METADATA_KEY = "rirl_directions"


class Origin(msgspec.Struct, frozen=True):
    """Where one direction was found."""

    start: int
    step: int
    action: int
    flipped_to: int
    length: float
    """The 2-norm that it took to flip the action, with pixels in [0, 1]."""


class Provenance(msgspec.Struct, frozen=True):
    format: int
    source: PolicyCard
    seed: int
    origins: tuple[Origin, ...]


def shortest_flip(scorer: Scorer, state: Tensor) -> Tensor:
    """The shortest change found that keeps `state` in [0, 1] and gives another action the lead.

    Against each rival action it moves, in shrinking steps, to the point nearest to `state` on the
    linearised border between the two actions. The best ray is then bisected.
    """
    scores = scorer(state[None])[0]
    leader = int(scores.argmax())
    rivals = torch.tensor([a for a in range(len(scores)) if a != leader], device=state.device)
    changes = torch.zeros_like(state).repeat(len(rivals), 1, 1, 1)
    for step in range(STEPS):
        nearest = nearest_on_border(scorer, state, changes, leader, rivals)
        changes = (state + changes.lerp(nearest, 3 / (step + 3))).clamp(0, 1) - state
        if step == STEPS // 10:
            finalists = nearest.flatten(1).norm(dim=1).argsort()[:FINALISTS]
            changes, rivals = changes[finalists], rivals[finalists]
    flips = [flip for ray in changes if (flip := bisect(scorer, state, ray, leader)) is not None]
    if not flips:
        raise RirlError("no change to this state flips the policy's action")
    return min(flips, key=lambda flip: float(flip.norm()))


def nearest_on_border(
    scorer: Scorer, state: Tensor, changes: Tensor, leader: int, rivals: Tensor
) -> Tensor:
    points = (state + changes).requires_grad_()
    scores = scorer(points)
    deficits = scores[:, leader] - chosen(scores, rivals)
    (slopes,) = torch.autograd.grad(-deficits.sum(), points)
    blocked = ((state <= 0) & (slopes < 0)) | ((state >= 1) & (slopes > 0))
    free = slopes.masked_fill(blocked, 0)
    needed = deficits.detach() + (slopes * changes).sum((1, 2, 3))
    return free * (needed / free.square().sum((1, 2, 3)).clamp(min=1e-30))[:, None, None, None]


def bisect(scorer: Scorer, state: Tensor, ray: Tensor, leader: int) -> Tensor | None:
    flip, low, high = None, 0.0, 4.0
    for _ in range(14):
        scale = (low + high) / 2
        moved = (state + scale * ray).clamp(0, 1)
        if int(scorer(moved[None]).argmax()) != leader:
            flip, high = moved - state, scale
        else:
            low = scale
    return flip


def random_states(policy: Policy, count: int, seed: int) -> Iterator[tuple[int, Tensor]]:
    """(step, state), drawn uniformly from each of `count` games of the policy's own play."""
    rng, drawn = np.random.default_rng(seed), {}
    steps = [0] * count
    begins = starts(Purpose.PROBING, seed, count)
    for step in rollout(policy.network, policy.card.game, begins, PROBE_FRAMES):
        for number, observation in zip(step.numbers, step.observations, strict=True):
            if rng.integers(steps[number] + 1) == 0:  # reservoir sampling
                drawn[number] = steps[number], observation / 255
            steps[number] += 1
    return (drawn[number] for number in range(count))


def directions_file(policy: Policy, count: int, seed: int) -> bytes:
    """A safetensors file of `count` unit directions, (count, 4, 84, 84), with their provenance."""
    directions, origins = [], []
    for number, (step, state) in enumerate(random_states(policy, count, seed)):
        flip = shortest_flip(policy.network, state)
        before, after = (int(policy.network(x[None]).argmax()) for x in (state, state + flip))
        directions.append(flip / flip.norm())
        origins.append(Origin(number, step, before, after, float(flip.norm())))
    provenance = msgspec.json.encode(Provenance(1, policy.card, seed, tuple(origins))).decode()
    tensors = {"directions": torch.stack(directions).cpu().half().contiguous()}
    return save(tensors, {METADATA_KEY: provenance})
