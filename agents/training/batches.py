"""What DQN learns from: steps drawn from its replay, each with its n-step return."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep import losses
from rirl.agents.deep.graphs import Graphed, weakly
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.replay import ReplayBuffer, Segments
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.specs.policies import Recipe, Tuning
from rirl.agents.training.adversary import TrainingAttack
from rirl.agents.training.priorities import CANDIDATES, Priorities
from rirl.agents.training.trainer import TrainerInputs

DEMONSTRATED = 8
"""One sample in so many comes from the demonstrations, while they are imitated."""


class Batch(NamedTuple):
    """The agent's own steps, and then any demonstrated ones."""

    levels: Tensor
    """The centred observations."""
    actions: Tensor
    returns: Tensor
    weights: Tensor
    """Importance weights, which are 0 for steps that must not be learned from."""
    imitation: Tensor
    """The weight of the cloning loss."""
    labelled: Tensor
    """For each demonstrated step, whether it has an action to clone."""
    places: Tensor
    """Where each of the agent's own steps lies in its replay."""


def annealed(recipe: Recipe, tuning: Tuning, steps: int) -> tuple[int, float]:
    """The lookahead n and the discount γ. Both n and 1 - γ move geometrically."""
    share = min(1, steps / tuning.annealing)
    lookahead = tuning.first_lookahead ** (1 - share) * recipe.lookahead**share
    loss = (1 - tuning.first_discount) ** (1 - share) * (1 - recipe.discount) ** share
    return round(lookahead), 1 - loss


def shifted(levels: Tensor, offset: Tensor) -> Tensor:
    """(B, 4, 84, 84) centred levels, moved by `offset` pixels in reading order, wrapping round."""
    pixels = levels.permute(0, 2, 3, 1).reshape(len(levels), SIDE**2, STACK)
    if levels.is_cuda:  # a graph cannot read the offset
        moved = pixels[:, (torch.arange(SIDE**2, device=levels.device) - offset) % SIDE**2]
    else:
        moved = pixels.roll(int(offset), 1) if offset else pixels
    return moved.view(-1, SIDE, SIDE, STACK).permute(0, 3, 1, 2)


class Batches:
    def __init__(
        self, inputs: TrainerInputs, tuning: Tuning, replay: ReplayBuffer, attack: TrainingAttack
    ) -> None:
        self._recipe, self._tuning, self._rng = inputs.recipe, tuning, inputs.rng
        self._replay, self._demonstrations, self._attack = replay, inputs.demonstrations, attack
        self._network = inputs.optimiser.network
        self.target = deepcopy(self._network).requires_grad_(False)
        self.priorities = Priorities(replay.rows * replay.width, tuning.priority)
        self._assembled = Graphed(weakly(self._assemble))

    def draw(self, steps: int) -> Batch:
        tuning, rng, size = self._tuning, self._rng, self._recipe.batch_size
        lookahead, discount = annealed(self._recipe, tuning, steps)
        imitation = tuning.imitation * (1 - steps / tuning.imitation_steps)
        imitating = imitation > 0 and self._demonstrations.written > STACK + lookahead
        count = size - imitating * (size // DEMONSTRATED)
        candidates = self._replay.draw(CANDIDATES * count, rng, lookahead)
        places, weights = self.priorities.choose(candidates, count, rng)
        own = self._replay.indices(candidates[places], lookahead)
        shown = self._demonstrations.sample(size - count, lookahead, rng) if imitating else own[:0]
        shift = tuning.shift * (steps > tuning.shift_after)
        offsets = rng.integers(-shift, shift + 1, (2, 2)) @ (SIDE, 1)
        numbers = np.concatenate([[discount, imitation], offsets, weights, np.ones(size - count)])
        drawn = [own, shown, torch.from_numpy(numbers.astype(np.float32)).to(own.device)]
        if self._attack.changes_pixels:  # every second sample, as the rest keep the clean score up
            drawn.append(self._attack.seen(self._replay.observations(own[::2, 0])))
        batch = self._assembled(*drawn)
        return Batch(*map(torch.clone, batch)) if own.is_cuda else batch  # a graph reuses them

    @torch.no_grad()
    def _assemble(self, own: Tensor, shown: Tensor, numbers: Tensor, *attacked: Tensor) -> Batch:
        """All that changes between batches comes as tensors, so that a graph can replay it."""
        discount, imitation, offsets, weights = numbers[0], numbers[1], numbers[2:4], numbers[4:]
        sources = [(self._replay, own), (self._demonstrations, shown)][: 1 + bool(len(shown))]
        segments = Segments.joined([replay.segments(indices) for replay, indices in sources])

        def centred(step: int) -> Tensor:
            parts = [replay.observations(indices[:, step]) for replay, indices in sources]
            levels = self._network.centre(torch.cat(parts) if len(parts) > 1 else parts[0])
            if attacked and step == 0:
                levels[: len(own) : 2] = self._network.centre(attacked[0])
            return shifted(levels, offsets[step].long()) if self._tuning.shift else levels

        value = self._value(centred(-1))
        return Batch(
            levels=centred(0),
            actions=segments.actions[:, 0],
            returns=losses.n_step_return(segments.rewards, segments.ends, value, discount),
            weights=weights * losses.unbroken(segments.usable, segments.ends),
            imitation=imitation,
            labelled=segments.usable[len(own) :, 0],
            places=own[:, 0],
        )

    def _value(self, levels: Tensor) -> Tensor:
        scores = self.target.from_centred(levels)
        if self._recipe.tuning:
            return scores.amax(1)
        return losses.double_q_value(self._network.from_centred(levels), scores)
