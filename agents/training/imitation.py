"""Learning from demonstrations: cloning, and inverse soft-Q offline and online."""

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep.losses import cloning_loss, inverse_q_loss
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.replay import ReplayBuffer
from rirl.agents.specs.policies import Recipe
from rirl.agents.training.collector import Collector
from rirl.agents.training.hardening import Hardening
from rirl.agents.training.optimiser import Optimiser

RUN = 4
"""Steps are sampled in runs of this many, so that one pass serves both s and s'."""
CORRECTION_SHARE = 0.25
"""Of a batch, at most. Below that, a correction is drawn four times as often as other play."""


class Imitation:
    def __init__(
        self,
        recipe: Recipe,
        optimiser: Optimiser,
        rng: np.random.Generator,
        shown: ReplayBuffer,
        corrections: ReplayBuffer,
        hardening: float,
    ) -> None:
        self._recipe, self._optimiser, self._rng, self._shown = recipe, optimiser, rng, shown
        device = optimiser.network.mean_frame.device
        self._collector = Collector(recipe, device) if recipe.method == "iq-online" else None
        self._corrections = corrections
        self._hardening = Hardening(optimiser.network, hardening) if hardening else None
        self._update = optimiser.descent(self._loss)

    @property
    def steps(self) -> int:
        return self._collector.steps if self._collector else self._shown.usable_steps

    def advance(self) -> Tensor:
        if self._collector:
            self._collector.step(self._choose(self._collector))
        indices = [source.sample(count, RUN, self._rng) for source, count in self._mixture()]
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
        """How many runs a batch takes from each source."""
        segments = self._recipe.batch_size // RUN
        if self._collector and self._collector.steps >= self._recipe.warm_up:
            return [(self._shown, segments // 2), (self._collector.replay, segments // 2)]
        if self._corrections.written > STACK + RUN:
            share = min(CORRECTION_SHARE, 4 * self._corrections.written / self._shown.written)
            corrected = max(1, round(share * segments))
            return [(self._shown, segments - corrected), (self._corrections, corrected)]
        return [(self._shown, segments)]

    def _loss(self, *batch: Tensor) -> Tensor:
        """`batch` is the places drawn from each source, and then any shifts that were drawn."""
        recipe, network = self._recipe, self._optimiser.network
        cloning = recipe.method == "bc"
        segments, seen = [], []
        for (source, _), indices in zip(self._mixture(), batch, strict=False):
            segments.append(source.segments(indices))
            seen.append(source.observations((indices[:, :-1] if cloning else indices).flatten()))
        pixels = torch.cat(seen) if len(seen) > 1 else seen[0]
        logits = self._hardening.scores(pixels, batch[-1]) if self._hardening else network(pixels)
        actions, usable = (
            torch.cat([r.actions for r in segments]),
            torch.cat([r.usable for r in segments]),
        )
        if cloning:
            return cloning_loss(logits, actions.flatten(), usable.flatten())
        shown = len(batch[0]) if self._collector else len(actions)
        return inverse_q_loss(
            logits.unflatten(0, (-1, RUN + 1)),
            actions,
            ends=torch.cat([run.ends for run in segments]),
            usable=usable,
            expert=(torch.arange(len(actions), device=logits.device) < shown)[:, None],
            discount=recipe.discount,
            temperature=recipe.temperature,
        )
