"""Learning from demonstrations: cloning, and inverse soft-Q offline and online."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep.losses import cloning_loss, inverse_q_loss
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.replay import ReplayBuffer, Segments
from rirl.agents.specs.methods import training_method
from rirl.agents.training.collector import Collector
from rirl.agents.training.hardening import Hardening
from rirl.agents.training.trainer import TrainerInputs

SEGMENT = 4
"""Steps are sampled in segments of this many, so that one pass serves both s and s'."""
CORRECTION_SHARE = 0.25
"""Of a batch, at most. Below that, a correction is drawn four times as often as other play."""


class Imitation(ABC):
    """Draws segments of demonstrations, corrections and its own play. Subclasses give the loss."""

    scores_next_state = False
    """Whether `loss` also needs the scores of the state after each segment."""

    def __init__(self, inputs: TrainerInputs) -> None:
        recipe, optimiser, hardening = inputs.recipe, inputs.optimiser, inputs.hardening
        self.recipe, self._optimiser, self._rng = recipe, optimiser, inputs.rng
        self._demonstrations, self._corrections = inputs.demonstrations, inputs.corrections
        device, online = optimiser.network.mean_frame.device, training_method(recipe.method).online
        self._collector = Collector(recipe, device) if online else None
        self._hardening = Hardening(optimiser.network, hardening) if hardening else None
        self._update = optimiser.descent(self._batch_loss)

    @abstractmethod
    def loss(self, logits: Tensor, segments: Segments, expert: Tensor) -> Tensor:
        """`logits` are (B, T, A), or (B, T + 1, A). `expert` is (B, 1), and 0 for its own play."""

    @property
    def steps(self) -> int:
        return self._collector.steps if self._collector else self._demonstrations.usable_steps

    def advance(self) -> Tensor:
        if self._collector:
            self._collector.step(self._choose(self._collector))
        indices = [source.sample(count, SEGMENT, self._rng) for source, count in self._mixture()]
        if not self._hardening:
            return self._update(*indices)
        return self._update(*indices, self._hardening.sample(sum(map(len, indices)), self._rng))

    def state(self) -> dict[str, Tensor]:
        return self._collector.state() if self._collector else {}

    def restore(self, state: dict[str, Tensor]) -> None:
        if self._collector:
            self._collector.restore(state)

    def _choose(self, collector: Collector) -> bytes:
        """Sample the soft policy, softmax(Q/τ)."""
        logits = self._optimiser.act(collector.observations()).cpu().numpy()
        return bytes(np.argmax(logits + self._rng.gumbel(size=logits.shape), axis=1).tolist())

    def _mixture(self) -> list[tuple[ReplayBuffer, int]]:
        """How many segments a batch takes from each source."""
        segments = self.recipe.batch_size // SEGMENT
        if self._collector and self._collector.steps >= self.recipe.warm_up:
            return [(self._demonstrations, segments // 2), (self._collector.replay, segments // 2)]
        if self._corrections.written > STACK + SEGMENT:
            share = min(
                CORRECTION_SHARE, 4 * self._corrections.written / self._demonstrations.written
            )
            corrected = max(1, round(share * segments))
            return [(self._demonstrations, segments - corrected), (self._corrections, corrected)]
        return [(self._demonstrations, segments)]

    def _batch_loss(self, *batch: Tensor) -> Tensor:
        """`batch` is the indices drawn from each source, and then any shifts that were drawn."""
        network, scored = self._optimiser.network, SEGMENT + self.scores_next_state
        parts, seen = [], []
        for (source, _), indices in zip(self._mixture(), batch, strict=False):
            parts.append(source.segments(indices))
            seen.append(source.observations(indices[:, :scored].flatten()))
        pixels, segments = torch.cat(seen) if len(seen) > 1 else seen[0], Segments.joined(parts)
        logits = self._hardening.scores(pixels, batch[-1]) if self._hardening else network(pixels)
        rows = torch.arange(len(segments.actions), device=logits.device)
        expert = rows < len(batch[0] if self._collector else rows)
        return self.loss(logits.unflatten(0, (-1, scored)), segments, expert[:, None])


class BehaviourCloning(Imitation):
    def loss(self, logits: Tensor, segments: Segments, expert: Tensor) -> Tensor:
        return cloning_loss(logits, segments.actions, segments.usable * expert)


class InverseQ(Imitation):
    scores_next_state = True

    def loss(self, logits: Tensor, segments: Segments, expert: Tensor) -> Tensor:
        return inverse_q_loss(
            logits,
            segments.actions,
            ends=segments.ends,
            usable=segments.usable,
            expert=expert,
            discount=self.recipe.discount,
            temperature=self.recipe.temperature,
        )
