"""Adversarial directions: the shortest change to a state that flips the action (Definition 4.1)."""

from collections.abc import Callable

import msgspec
import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import Agent, Scorer
from rirl.agents.deep.losses import chosen
from rirl.agents.robustness.rollout import rollout
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.policies import PolicyCard
from rirl.agents.specs.policy_files import DIRECTIONS_KEY

STEPS = 60
FINALISTS = {1: 16, 6: 4}
"""By step, how many searches go on."""
FLAT = 1e-6
PROBE_FRAMES = 30_000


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
    source: PolicyCard | None
    """None for a policy from elsewhere."""
    seed: int
    origins: tuple[Origin, ...]


def shortest_flip(scorer: Scorer, state: Tensor) -> Tensor:
    """The shortest change found that keeps `state` in [0, 1] and gives another action the lead.

    For each rival action and starting point, it moves in shrinking steps to the point nearest to
    `state` on the linearised border between the two actions. The best rays are then bisected.
    """
    scores, origins = scorer(state[None])[0], starting_points(scorer, state)
    leader = int(scores.argmax())
    others = [action for action in range(len(scores)) if action != leader]
    rivals = torch.tensor(others, device=state.device).repeat_interleave(len(origins))
    changes, flips = origins.repeat(len(others), 1, 1, 1), list[Tensor]()
    for step in range(STEPS):
        nearest, sloped, flipped = nearest_on_border(scorer, state, changes, leader, rivals)
        flips = sorted([*flips, *changes[flipped]], key=length)[:1]
        # Aiming a little past the border makes the steps cross it, and not just close in on it.
        aim = torch.where(sloped[:, None, None, None], nearest * (1 + 0.002 * step), 2 * changes)
        changes = (state + changes.lerp(aim, 3 / (step + 4))).clamp(0, 1) - state
        if step in FINALISTS and flips:
            distances = nearest.flatten(1).norm(dim=1).where(sloped, torch.inf)
            kept = distances.argsort()[: FINALISTS[step]]
            changes, rivals = changes[kept], rivals[kept]
    bisected = [bisect(scorer, state, ray, leader) for ray in (*flips, *changes)]
    flips += [flip for flip in bisected if flip is not None]
    if not flips:
        raise RirlError("no change to this state was found that flips the policy's action")
    return min(flips, key=length)


def length(change: Tensor) -> float:
    return float(change.norm())


def starting_points(scorer: Scorer, state: Tensor) -> Tensor:
    """No change, moves up and down the state's value, and noise.

    Where a dueling network's advantage units are off, the gaps between actions have no slope.
    """
    point = state[None].clone().requires_grad_()
    (slope,) = torch.autograd.grad(scorer(point).mean(), point)
    sizes = torch.tensor([0, 0.02, -0.02, 0.1, -0.1, 0.5, -0.5], device=state.device)
    moves = sizes[:, None, None, None] * slope / slope.norm().clamp(min=FLAT)
    noise = torch.randn((4, *state.shape), generator=torch.Generator().manual_seed(0))
    noise *= torch.tensor([0.003, 0.01, 0.03, 0.1])[:, None, None, None]
    return (state + torch.cat([moves, noise.to(state.device)])).clamp(0, 1) - state


def nearest_on_border(
    scorer: Scorer, state: Tensor, changes: Tensor, leader: int, rivals: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Each linearised border's nearest point, whether there is one, and whether it is crossed."""
    points = (state + changes).requires_grad_()
    scores = scorer(points)
    deficits = scores[:, leader] - chosen(scores, rivals)
    (slopes,) = torch.autograd.grad(-deficits.sum(), points)
    blocked = ((state <= 0) & (slopes < 0)) | ((state >= 1) & (slopes > 0))
    free = slopes.masked_fill(blocked, 0)
    needed = deficits.detach() + (slopes * changes).sum((1, 2, 3))
    steepness = free.square().sum((1, 2, 3))
    nearest = free * (needed / steepness.clamp(min=FLAT**2))[:, None, None, None]
    return nearest, steepness > FLAT**2, scores.argmax(1) != leader


def bisect(scorer: Scorer, state: Tensor, ray: Tensor, leader: int) -> Tensor | None:
    flip, low, high = None, 0.0, 2.0
    for _ in range(13):
        scale = (low + high) / 2
        moved = (state + scale * ray).clamp(0, 1)
        if int(scorer(moved[None]).argmax()) != leader:
            flip, high = moved - state, scale
        else:
            low = scale
    return flip


def random_states(
    agent: Agent, count: int, seed: int, watch: Callable[[], None] = lambda: None
) -> list[tuple[int, Tensor]]:
    """(step, state), drawn uniformly from each of `count` games of the agent's own play."""
    rng, drawn = np.random.default_rng(seed), {}
    for step in rollout(agent, starts(Purpose.PROBING, seed, count), max_frames=PROBE_FRAMES):
        for game, observation in zip(step.games, step.observations, strict=True):
            if rng.integers(game.tally.steps) == 0:  # reservoir sampling
                drawn[game.start.number] = game.tally.steps - 1, observation / 255
        watch()
    return [drawn[number] for number in range(count)]


def directions_file(
    agent: Agent, card: PolicyCard | None, count: int, seed: int, watch: Callable[[], None]
) -> bytes:
    """A safetensors file of `count` unit directions, (count, 4, 84, 84), with their provenance."""
    directions, origins = [], []
    for number, (step, state) in enumerate(random_states(agent, count, seed, watch)):
        flip = shortest_flip(agent.scorer, state)
        before, after = (int(agent.scorer(x[None]).argmax()) for x in (state, state + flip))
        directions.append(flip / flip.norm())
        origins.append(Origin(number, step, before, after, float(flip.norm())))
        watch()
    provenance = msgspec.json.encode(Provenance(1, card, seed, tuple(origins))).decode()
    tensors = {"directions": torch.stack(directions).cpu().half().contiguous()}
    return save(tensors, {DIRECTIONS_KEY: provenance})
