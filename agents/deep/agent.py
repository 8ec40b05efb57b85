"""Any policy, loaded and ready to play."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Self

import torch
from torch import Tensor
from torch.nn.parameter import is_lazy

from rirl.agents.atari.emulator import action_count
from rirl.agents.deep.importers import read_outside
from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.policy import TrainedPolicy
from rirl.agents.deep.seeding import seeded
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.play.policy import PlannerPolicy, pixelless
from rirl.agents.play.rewards import Reward
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.joystick import CLOSED
from rirl.agents.specs.methods import StateValue, training_method
from rirl.agents.specs.players import PipelineName, PolicySpec
from rirl.agents.specs.policies import Recipe
from rirl.agents.system.plugins import VISITORS, blaming, function_of

Scorer = Callable[[Tensor], Tensor]
"""From (B, 4, 84, 84) pixels, as uint8 or as floats in [0, 1], to (B, actions) scores."""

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
    scorer: Scorer
    value, discount, weights = player.method_spec.state_value, Agent.discount, ""
    if player.plugin:
        scorer, weights = plugged_in(player, device)
    elif player.is_outside:
        content = player.files[0].content
        scorer, value, discount = read_outside(content, player.name, player.game, device)
    else:
        policy = TrainedPolicy.from_bytes(player.files[0].content, player.name)
        scorer, discount = policy.network.for_play(device), policy.card.recipe.discount
    with seeded(0, device):
        check_scores(player, scorer(torch.zeros(2, STACK, SIDE, SIDE, device=device)))
    may_draw = bool(player.plugin)
    return Agent(scorer, player.game, device, player.pipeline, value, discount, weights, may_draw)


def refuse_pixels(name: str, pixels: Tensor) -> Tensor:
    raise pixelless(name)


def plugged_in(player: PolicySpec, device: torch.device) -> tuple[Scorer, str]:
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

    return scorer, weights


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
    if scores.shape[1] == len(CLOSED) != actions:
        raise InputError(
            f"{player.name} scores {len(CLOSED)} actions, and {player.game} has {actions}: it is "
            "for another game, or for the full action space, which rirl's agents do not play in"
        )
    if scores.shape[1] != actions:
        raise InputError(
            f"{player.name} is not for {player.game}: "
            f"it scores {scores.shape[1]} actions, and that game has {actions}"
        )
    if not scores.isfinite().all():
        raise InputError(f"{player.name} gives scores that are not finite")
