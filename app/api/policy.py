"""`rirl.load_policy`."""

import os
import sys
import weakref
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, get_args

import msgspec

from rirl.agents.play.rewards import Reward
from rirl.agents.policies.files import read_card
from rirl.agents.remote.casting import check_game, outside_game, player_in, player_named
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.methods import OUTSIDE
from rirl.agents.specs.players import PipelineName, PolicySpec
from rirl.agents.specs.policies import PolicyCard
from rirl.agents.system.plugins import Plugin, blaming, register
from rirl.app.api.arguments import PathName, one_of
from rirl.app.api.results import Displayed, Table

if TYPE_CHECKING:
    import torch

    from rirl.agents.deep.agent import Agent


@dataclass(frozen=True, repr=False)
class Policy(Displayed):
    """A policy as it was when it was loaded. Any function that takes a policy takes this."""

    spec: PolicySpec
    source: str
    """The name or path that it was loaded by. A live module has none."""
    _make_module: Callable[[], object] | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def game(self) -> str:
        return self.spec.game

    @property
    def live(self) -> bool:
        """Whether it is a module of this process, which no worker can load."""
        return self._make_module is not None

    @property
    def card(self) -> PolicyCard | None:
        """Its recipe, cost, score and the command that remakes it, if rirl trained it."""
        return read_card(self.spec.files[0].content, self.name) if self.spec.has_card else None

    def agent(self, device: str = "cpu") -> "Agent":
        """Load it in this process. Its `scorer` maps observations to action scores."""
        from rirl.agents.deep.agent import load_agent
        from rirl.agents.deep.devices import pick_device
        from rirl.agents.worker.in_process import torch_left_alone

        with torch_left_alone():
            return load_agent(self.spec, pick_device(device))

    def __str__(self) -> str:
        scored = f", {card.score}" if (card := self.card) else ""
        return f"{self.name} on {self.game}{scored}"

    def _shown(self) -> Table:
        about = {"method": self.spec.method, "pipeline": self.spec.pipeline}
        return Table([about | ({"made by": card.command} if (card := self.card) else {})])


PolicyLike: TypeAlias = "PathName | Policy | Reward | torch.nn.Module"


def load_policy(
    policy: PolicyLike,
    game: str | None = None,
    pipeline: PipelineName | None = None,
    *,
    greedy: bool = False,
) -> Policy:
    """Load a bundled policy by name, a file, `py:FILE.py:FUNCTION`, a reward, or a torch module.

    A module maps (batch, 4, 84, 84) floats in [0, 1] to (batch, actions) scores. It is copied, so
    rirl never changes it, and later training of it does not change the policy.

    Args:
        game: The game of a policy that rirl did not train.
        pipeline: How frames are made for it: `ale`, `sb3` or `cleanrl`. By default, by its file.
        greedy: Let PPO or A2C take its best action. By default it samples one, seeded by the start.
    """
    if greedy:
        loaded = load_policy(policy, game, pipeline)
        return replace(loaded, spec=msgspec.structs.replace(loaded.spec, greedy=True))
    if pipeline is not None:
        one_of("pipeline", pipeline, get_args(PipelineName))
    if isinstance(policy, Policy):
        check_game(policy.name, policy.game, game)
        spec = msgspec.structs.replace(policy.spec, pipeline=pipeline or policy.spec.pipeline)
        return replace(policy, spec=spec)
    if isinstance(policy, Reward):
        return Policy(player_in(policy.to_bytes(), "reward", game), "")
    if isinstance(policy, str | os.PathLike):
        name = os.path.expanduser(policy)  # noqa: PTH111 - a name that is no path stays as typed
        source = Plugin.parse(name).anywhere if name.startswith("py:") else name
        return Policy(player_named(name, game, pipeline), source)
    if not is_module(policy):
        raise InputError(
            f"a policy is a name, a path or a torch module, not {type(policy).__name__}"
        )
    return live_policy(policy, game, pipeline or "ale")


def is_module(thing: object) -> bool:
    """Whoever has a module has imported torch, which is slow."""
    return "torch" in sys.modules and isinstance(thing, sys.modules["torch"].nn.Module)


def live_policy(module: object, game: str | None, pipeline: PipelineName) -> Policy:
    name = type(module).__name__
    played = outside_game(name, game)
    with blaming(f"copying {name}"):
        make = partial(deepcopy, deepcopy(module))
    digest = register(weakref.proxy(make), name)  # the copy is freed with its policy
    return Policy(PolicySpec(name, played, pipeline, OUTSIDE, plugin=digest), "", make)
