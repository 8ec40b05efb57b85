"""Learning from demonstrations: cloning, and inverse soft-Q offline and online."""

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep.losses import cloning_loss, inverse_q_loss
from rirl.agents.deep.replay import Replay
from rirl.agents.specs.policies import Recipe
from rirl.agents.training.collector import Collector
from rirl.agents.training.optimiser import Optimiser

RUN = 4
"""Steps are sampled in runs of this many, so that one pass serves both s and s'."""


class Imitation:
    def __init__(
        self, recipe: Recipe, optimiser: Optimiser, rng: np.random.Generator, shown: Replay
    ) -> None:
        self._recipe, self._optimiser, self._rng, self._shown = recipe, optimiser, rng, shown
        device = optimiser.network.mean_frame.device
        self._collector = Collector(recipe, device) if recipe.method == "iq-online" else None
        self._sources = [shown, self._collector.replay] if self._collector else [shown]
        """A batch is split evenly between these. The first is the expert."""
        loss = self._cloning_loss if recipe.method == "bc" else self._inverse_loss
        self._update = optimiser.descent(loss)

    @property
    def steps(self) -> int:
        return self._collector.steps if self._collector else self._shown.usable_steps

    def advance(self) -> Tensor:
        if self._collector:
            self._collector.step(self._choose(self._collector))
        sources = self._sources if self.steps >= self._recipe.warm_up else self._sources[:1]
        count = self._recipe.batch_size // RUN // len(sources)
        return self._update(*(source.draw(count, RUN, self._rng) for source in sources))

    def state(self) -> dict[str, Tensor]:
        return self._collector.state() if self._collector else {}

    def restore(self, state: dict[str, Tensor]) -> None:
        if self._collector:
            self._collector.restore(state)

    def _choose(self, collector: Collector) -> bytes:
        """Sample the soft policy, softmax(Q/τ)."""
        logits = self._optimiser.act(collector.observations()).cpu().numpy()
        return bytes(np.argmax(logits + self._rng.gumbel(size=logits.shape), axis=1).tolist())

    def _cloning_loss(self, places: Tensor) -> Tensor:
        runs = self._shown.runs(places)
        logits = self._optimiser.network(self._shown.observations(runs.places[:, :-1].flatten()))
        return cloning_loss(logits, runs.actions.flatten(), runs.usable.flatten())

    def _inverse_loss(self, *places: Tensor) -> Tensor:
        recipe, sources, count = self._recipe, self._sources[: len(places)], len(places[0])
        runs = [source.runs(drawn) for source, drawn in zip(sources, places, strict=True)]
        seen = [s.observations(r.places.flatten()) for s, r in zip(sources, runs, strict=True)]
        logits = self._optimiser.network(torch.cat(seen)).unflatten(0, (-1, RUN + 1))
        return inverse_q_loss(
            logits,
            actions=torch.cat([run.actions for run in runs]),
            ends=torch.cat([run.ends for run in runs]),
            usable=torch.cat([run.usable for run in runs]),
            expert=(torch.arange(len(logits), device=logits.device) < count)[:, None],
            discount=recipe.discount,
            temperature=recipe.temperature,
        )
