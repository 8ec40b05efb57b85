"""Adversarial directions (Definition 4.1): shortest flips at random states of a policy's play."""

from collections.abc import Callable
from contextlib import suppress

import msgspec
import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor

from rirl.agents.atari.starts import Purpose, starts
from rirl.agents.deep.agent import Agent
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.seeding import seeded
from rirl.agents.policies.directions import Origin, Provenance
from rirl.agents.policies.files import DIRECTIONS_KEY
from rirl.agents.robustness.flips import NoFlipError, shortest_flip
from rirl.agents.robustness.rollout import rollout
from rirl.agents.specs.policies import PolicyCard

PROBE_FRAMES = 30_000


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
    """A safetensors file of up to `count` unit directions, (n, 4, 84, 84), and their provenance."""
    directions, origins = [torch.empty(0, STACK, *agent.size)], []
    for number, (step, state) in enumerate(random_states(agent, count, seed, watch)):
        with suppress(NoFlipError), seeded(seed, agent.device):
            flip = shortest_flip(agent.scorer, state, agent.movements)
            before, after = (int(agent.scorer(x[None]).argmax()) for x in (state, state + flip))
            directions.append((flip / flip.norm())[None].cpu())
            origins.append(Origin(number, step, before, after, float(flip.norm())))
        watch()
    with seeded(seed, agent.device):
        blank = torch.zeros(1, STACK, *agent.size, device=agent.device, requires_grad=True)
        about = agent.weights, agent.scorer(blank).requires_grad
    provenance = msgspec.json.encode(Provenance(1, card, seed, tuple(origins), *about))
    tensors = {"directions": torch.cat(directions).half().contiguous()}
    return save(tensors, {DIRECTIONS_KEY: provenance.decode()})
