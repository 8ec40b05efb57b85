"""Any policy, loaded and ready to play."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Self

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy

from rirl.agents.atari.emulator import action_count, minimal_actions
from rirl.agents.deep.importers import read_outside
from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.deep.seeding import seeded
from rirl.agents.deep.shrinking import USUAL_SIZE, Size
from rirl.agents.play.policy import PlannerPolicy, pixelless
from rirl.agents.play.rewards import Reward
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.joystick import CLOSED, movements_of, scored_actions
from rirl.agents.specs.methods import StateValue, training_method
from rirl.agents.specs.players import PipelineName, PolicySpec
from rirl.agents.specs.policies import Recipe
from rirl.agents.system.plugins import VISITORS, blaming, function_of

Scorer = Callable[[Tensor], Tensor]
"""From (B, 4, 84, 84) pixels, as uint8 or as floats in [0, 1], to (B, actions) scores."""

SIDES = range(8, 257)
"""Of the frames that a user's module may ask for."""

STATE_VALUES: dict[StateValue, Callable[[Tensor], Tensor]] = {
    "max": lambda scores: scores.amax(1),
    "logsumexp": lambda scores: scores.logsumexp(1),
}


@dataclass(frozen=True)
class Agent:
    scorer: Scorer
    game: str
    device: torch.device
    pipeline: PipelineName = "ale"
    state_value: StateValue | None = None
    """How V(s) follows from its scores, if those are action values."""
    discount: float = 0.99
    weights: str = ""
    """Of a user's function: the SHA-256 of the tensors in its module."""
    may_draw: bool = False
    """Whether its scores may depend on random numbers, as a user's function's may."""
    planner: PlannerPolicy | None = None
    """For a reward file. It chooses in place of the `scorer`."""
    samples: bool = False
    """Whether it draws its action from the softmax of its scores."""
    outputs: int = 0
    """How many actions it scores, once that is known."""
    size: Size = USUAL_SIZE

    @property
    def actions(self) -> tuple[int, ...]:
        known = minimal_actions(self.game)
        return tuple(scored_actions(self.outputs or len(known), known))

    @cached_property
    def movements(self) -> tuple[int, ...]:
        """A number for each action. A change to an action with another number is a flip."""
        return movements_of(self.actions, minimal_actions(self.game))

    @classmethod
    def of(cls, network: QNetwork, recipe: Recipe) -> Self:
        device, value = network.mean_frame.device, training_method(recipe.method).state_value
        return cls(network.for_play(device), recipe.game, device, "ale", value, recipe.discount)


def load_agent(player: PolicySpec, device: torch.device) -> Agent:
    # The same function may load other weights for the next command.
    return kept_agent(player, device, len(VISITORS) if player.plugin else 0)


@lru_cache(maxsize=8)
def kept_agent(player: PolicySpec, device: torch.device, visit: int) -> Agent:
    if player.is_planner:
        planner = PlannerPolicy(Reward.parse(player.files[0].content, player.name))
        return Agent(partial(refuse_pixels, player.name), player.game, device, planner=planner)
    agent = (plugged_in if player.plugin else from_file)(player, device)
    with seeded(0, device):
        scores = agent.scorer(torch.zeros(2, STACK, *agent.size, device=device))
    check_scores(player, scores)
    samples = agent.samples and not player.greedy
    return replace(agent, pipeline=player.pipeline, samples=samples, outputs=scores.shape[1])


def from_file(player: PolicySpec, device: torch.device) -> Agent:
    if not player.is_outside:
        policy = TrainedPolicy.from_bytes(player.files[0].content, player.name)
        return Agent.of(policy.network.to(device), policy.card.recipe)
    network, layout, discount = read_outside(
        player.files[0].content, player.name, player.game, device
    )
    value: StateValue | None = "max" if layout.value_head else None
    return Agent(network, player.game, device, "ale", value, discount, samples=layout.is_actor)


def refuse_pixels(name: str, pixels: Tensor) -> Tensor:
    raise pixelless(name)


def plugged_in(player: PolicySpec, device: torch.device) -> Agent:
    with blaming(player.name), seeded(0, device):  # every worker must make the same module
        module = function_of(player.plugin, player.name)()
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"{player.name} must return a torch module, not {type(module).__name__}")
    weights = weights_digest(module)
    module.eval().requires_grad_(False).to(device)

    def scorer(pixels: Tensor) -> Tensor:
        with blaming(player.name):
            scores: Tensor = module(as_floats(pixels).contiguous())
        return scores

    samples, size = getattr(module, "samples", False) is True, input_size(module, player.name)
    return Agent(
        scorer, player.game, device, weights=weights, may_draw=True, samples=samples, size=size
    )


def input_size(module: torch.nn.Module, name: str) -> Size:
    match getattr(module, "frame_size", USUAL_SIZE):
        case (int(height), int(width)) if height in SIDES and width in SIDES:
            return height, width
        case _:
            raise InputError(
                f"the frame_size of {name} must be (height, width), "
                f"each from {SIDES[0]} to {SIDES[-1]}"
            )


def weights_digest(module: torch.nn.Module) -> str:
    """Of its tensors, or empty if it keeps its weights in some other way."""
    tensors = [x for x in (*module.parameters(), *module.buffers()) if not is_lazy(x)]
    digest = hashlib.sha256()
    for tensor in tensors:
        flat = tensor.detach().to_dense().cpu().flatten().contiguous()
        digest.update(flat.view(torch.uint8).numpy().data)
    return digest.hexdigest() if tensors else ""


def as_floats(pixels: Tensor) -> Tensor:
    return pixels if pixels.is_floating_point() else pixels / 255


def check_scores(player: PolicySpec, scores: object) -> None:
    """`scores` are of a batch of two."""
    actions = action_count(player.game)
    if not isinstance(scores, Tensor) or scores.ndim != 2 or len(scores) != 2:
        raise InputError(f"{player.name} must give one tensor of (batch, actions) scores")
    if scores.shape[1] not in (actions, len(CLOSED)):
        raise InputError(
            f"{player.name} is not for {player.game}: "
            f"it scores {scores.shape[1]} actions, and that game has {actions}"
        )
    if not scores.isfinite().all():
        raise InputError(f"{player.name} gives scores that are not finite")
