"""A network in training: its Adam state, and the running average that becomes the policy."""

from collections.abc import Callable
from copy import deepcopy

import torch
from torch import Tensor

from rirl.agents.atari.emulator import action_count
from rirl.agents.deep.graphs import Graphed, weakly
from rirl.agents.deep.network import build_network
from rirl.agents.deep.seeding import seeded
from rirl.agents.specs.methods import ADAM_EPSILON, network_spec, training_method
from rirl.agents.specs.policies import Recipe
from rirl.agents.training.probing import probe

AVERAGE_EVERY = 10
AVERAGE_OVER = 500
"""The average's time constant in updates. It plays more steadily than the newest weights."""
MAX_GRADIENT_NORM = 10.0
LARGEST_WEIGHT = 1e3


class Optimiser:
    def __init__(self, recipe: Recipe, device: torch.device, bfloat16: bool) -> None:
        with seeded(recipe.seed):
            self.network = build_network(recipe.network, action_count(recipe.game))
            self.network.prepare(torch.from_numpy(probe(recipe.game).mean_frame))
        self.network.to(device).reduced_precision = bfloat16
        self.average = deepcopy(self.network).requires_grad_(False)
        self.act = Graphed(torch.no_grad()(self.network.forward))
        """The newest weights' scores, for playing by."""
        self.updates = 0
        self.runaway = False
        """Whether the weights have exploded, which layer normalisation can hide from the loss."""
        imitates = training_method(recipe.method).imitates
        epsilon = network_spec(recipe.network).imitation_epsilon if imitates else ADAM_EPSILON
        self._adam = torch.optim.Adam(
            self.network.parameters(), recipe.learning_rate, eps=epsilon, fused=True
        )

    def descent(self, loss_of: Callable[..., Tensor]) -> Callable[..., Tensor]:
        """A function that makes one update on the loss of its tensors, and returns that loss.

        `loss_of` is a method of the caller. On a CPU the function also takes `after`, which it
        calls before any weight changes.
        """
        method = weakly(loss_of)

        def descend(*batch: Tensor, after: Callable[[], object] = lambda: None) -> Tensor:
            self._adam.zero_grad()
            loss = method(*batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM)
            recording = loss.is_cuda and torch.cuda.is_current_stream_capturing()
            self._adam.param_groups[0]["capturable"] = recording
            after()
            self._adam.step()
            return loss.detach()

        graphed = Graphed(descend)

        def update(*batch: Tensor, after: Callable[[], object] | None = None) -> Tensor:
            loss = descend(*batch, after=after) if after else graphed(*batch)
            self._count_update()
            return loss

        return update

    def _count_update(self) -> None:
        self.updates += 1
        if self.updates % AVERAGE_EVERY == 0:
            share = AVERAGE_EVERY / min(AVERAGE_OVER, max(AVERAGE_EVERY, self.updates / 4))
            for kept, new in zip(self.average.parameters(), self.network.parameters(), strict=True):
                kept.lerp_(new.detach(), share)
            ends = [end for x in self.network.parameters() for end in x.detach().aminmax()]
            self.runaway = not torch.stack(ends).abs().max() < LARGEST_WEIGHT

    def state(self) -> dict[str, Tensor]:
        state = {"updates": torch.tensor(self.updates)}
        state |= nest("network", self.network.state_dict())
        state |= nest("average", self.average.state_dict())
        for name, parameter in self.network.named_parameters():
            state |= nest(f"adam.{name}", self._adam.state[parameter])
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        self.updates = int(state["updates"])
        self.network.load_state_dict(unnest("network", state))
        self.average.load_state_dict(unnest("average", state))
        for name, parameter in self.network.named_parameters():
            # Fused Adam walks raw memory, so its moments need the parameter's own layout.
            self._adam.state[parameter] = {
                key: torch.empty_like(parameter).copy_(x) if x.ndim else x.to(parameter.device)
                for key, x in unnest(f"adam.{name}", state).items()
            }


def nest(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def unnest(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name.removeprefix(f"{prefix}."): tensor
        for name, tensor in tensors.items()
        if name.startswith(f"{prefix}.")
    }
