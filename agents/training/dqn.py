"""Dueling DQN. With no `Tuning` it is double DQN, the robustness paper's "vanilla" agent."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from rirl.agents.deep import losses
from rirl.agents.deep.pipeline import STACK
from rirl.agents.specs.policies import Recipe, Tuning
from rirl.agents.training.adversary import TrainingAttack
from rirl.agents.training.batches import Batch, Batches
from rirl.agents.training.collector import Collector
from rirl.agents.training.exploration import Explorer
from rirl.agents.training.optimiser import nest, unnest
from rirl.agents.training.trainer import TrainerInputs

IMITATION_TEMPERATURE = 0.1
"""The cloning loss takes Q over this as logits."""


def vanilla(recipe: Recipe) -> Tuning:
    return Tuning(
        first_lookahead=recipe.lookahead, first_discount=recipe.discount,
        advantage=0, priority=0, shift=0, longest_run=1,
    )  # fmt: skip


class DQN:
    """Each batch is drawn a step ahead, so a second thread can play and draw while this learns.

    Either way the result is the same: the weights change only once that work is done.
    """

    def __init__(self, inputs: TrainerInputs) -> None:
        recipe, optimiser = inputs.recipe, inputs.optimiser
        self._recipe, self._optimiser = recipe, optimiser
        self._tuning = recipe.tuning or vanilla(recipe)
        self._device = device = optimiser.network.mean_frame.device
        self._collector = Collector(recipe, device, inputs.helpers, inputs.prices, inputs.origins)
        self._explorer = Explorer(recipe, self._tuning, inputs.rng)
        self._attack = TrainingAttack(inputs.attack, recipe.game, optimiser.network, inputs.rng)
        self._batches = Batches(inputs, self._tuning, self._collector.replay, self._attack)
        self._next: Batch | None = None
        self._errors = torch.zeros(recipe.batch_size, device=device)
        """Where an update leaves its TD errors."""
        own_code = any(layer.plugin for layer in inputs.attack.layers)  # may call `backward`
        self._player = ThreadPoolExecutor(1) if inputs.second_thread and not own_code else None
        self._update = optimiser.descent(self._loss)

    @property
    def steps(self) -> int:
        return self._collector.steps

    def advance(self) -> Tensor | None:
        """Play one step in each game, learn from one batch, and return its loss."""
        if (batch := self._next) is None:
            self._play()
            return None
        if self._player:
            loss = self._update(*batch, after=self._player.submit(self._play).result)
        else:
            with self._playing():
                loss = self._update(*batch)
        errors = self._errors[: len(batch.places)].abs().cpu().numpy()
        self._batches.priorities.errors[batch.places.cpu().numpy()] = errors
        if self._optimiser.updates % self._recipe.target_period == 0:
            self._batches.target.load_state_dict(self._optimiser.network.state_dict())
        return loss

    def state(self) -> dict[str, Tensor]:
        state = nest("games", self._collector.state())
        state |= nest("target", self._batches.target.state_dict())
        if self._next:
            state |= {f"batch.{name}": x.clone() for name, x in self._next._asdict().items()}
        return state | {name: torch.from_numpy(array) for name, array in self._arrays.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        self._collector.restore(unnest("games", state))
        self._batches.target.load_state_dict(unnest("target", state))
        if saved := {name: x.to(self._device) for name, x in unnest("batch", state).items()}:
            blank = self._optimiser.network.centre(self._collector.observations())
            levels = saved.pop("levels").to(blank.dtype, memory_format=torch.channels_last)
            self._next = Batch(levels, **saved)
        for name in self._arrays.keys() & state.keys():  # 0.3.0 kept neither
            self._arrays[name][:] = state[name].numpy()

    @property
    def _arrays(self) -> dict[str, np.ndarray]:
        return {"errors": self._batches.priorities.errors, "runs": self._explorer.runs}

    def _play(self) -> None:
        with self._playing():
            pass

    @contextmanager
    def _playing(self) -> Iterator[None]:
        """Take a step in each game, and draw the next batch. Helper processes play meanwhile."""
        collector, priorities = self._collector, self._batches.priorities
        scores = self._optimiser.act(self._attack.seen(collector.observations()))
        actions = self._explorer.choose(values := scores.cpu().numpy(), self.steps)
        with collector.stepping(actions, self._attack.moves(values, actions)):
            newest = np.arange(self.steps - len(actions), self.steps)
            priorities.refresh(newest % len(priorities.errors))
            filled = collector.replay.written > STACK + self._tuning.first_lookahead
            if filled and self.steps + len(actions) >= self._recipe.warm_up:
                self._next = self._batches.draw(self.steps)
            yield

    def _loss(self, *tensors: Tensor) -> Tensor:
        batch = Batch(*tensors)
        scores = self._optimiser.network.from_centred(batch.levels)
        gaps = losses.action_gap(scores.detach(), batch.actions)
        targets = batch.returns - self._tuning.advantage * gaps
        errors = (losses.chosen(scores, batch.actions) - targets) * (batch.weights > 0)
        self._errors.copy_(errors.detach())
        loss = losses.td_loss(errors, batch.weights)
        if not len(batch.labelled):
            return loss
        shown = slice(len(batch.places), None)
        logits, actions = scores[shown] / IMITATION_TEMPERATURE, batch.actions[shown]
        return loss + batch.imitation * losses.cloning_loss(logits, actions, batch.labelled)
