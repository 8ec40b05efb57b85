"""Dueling double DQN: the robustness paper's "vanilla" agent."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep.losses import double_q_target, td_loss
from rirl.agents.training.collector import Collector
from rirl.agents.training.optimiser import nest, unnest
from rirl.agents.training.trainer import TrainerInputs

LEAST_EXPLORATION = 0.01


class DoubleDQN:
    def __init__(self, inputs: TrainerInputs) -> None:
        recipe, optimiser = inputs.recipe, inputs.optimiser
        self._recipe, self._optimiser, self._rng = recipe, optimiser, inputs.rng
        self._collector = Collector(recipe, optimiser.network.mean_frame.device, inputs.helpers)
        self._target = deepcopy(optimiser.network).requires_grad_(False)
        self._update = optimiser.descent(self._loss)

    @property
    def steps(self) -> int:
        return self._collector.steps

    def advance(self) -> Tensor | None:
        """Play one step in each game, learn from one batch, and return its loss."""
        recipe, replay = self._recipe, self._collector.replay
        with self._collector.stepping(self._choose()):
            if self.steps < recipe.warm_up:
                return None
            loss = self._update(replay.sample(recipe.batch_size, recipe.lookahead, self._rng))
        if self._optimiser.updates % recipe.target_period == 0:
            self._target.load_state_dict(self._optimiser.network.state_dict())
        return loss

    def state(self) -> dict[str, Tensor]:
        return nest("games", self._collector.state()) | nest("target", self._target.state_dict())

    def restore(self, state: dict[str, Tensor]) -> None:
        self._collector.restore(unnest("games", state))
        self._target.load_state_dict(unnest("target", state))

    def _choose(self) -> bytes:
        width = self._collector.width
        exploration = max(LEAST_EXPLORATION, 1 - self.steps / self._recipe.exploration)
        greedy = self._optimiser.act(self._collector.observations()).cpu().numpy().argmax(1)
        random = self._rng.integers(self._optimiser.actions, size=width)
        return bytes(np.where(self._rng.random(width) < exploration, random, greedy).tolist())

    def _loss(self, indices: Tensor) -> Tensor:
        recipe, replay, network = self._recipe, self._collector.replay, self._optimiser.network
        segments = replay.segments(indices)
        with torch.no_grad():
            after = network.centre(replay.observations(segments.indices[:, -1]))
            online, target = network.from_centred(after), self._target.from_centred(after)
            targets = double_q_target(
                segments.rewards, segments.ends, online, target, recipe.discount
            )
        scores = network(replay.observations(segments.indices[:, 0]))
        return td_loss(scores, segments.actions[:, 0], targets, segments.usable[:, 0])
