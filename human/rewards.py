"""A learned reward as a Gymnasium wrapper."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from rirl.agents.atari.environment import AtariEnv
from rirl.agents.atari.rules import CONTEXT, Rules
from rirl.agents.atari.traces import FRAME, Trace, concatenated
from rirl.agents.atari.world import AtariWorld
from rirl.agents.catalog import find_world, source_of
from rirl.agents.play.policy import reader_for
from rirl.agents.play.rewards import Reward
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import NOOP
from rirl.human.sessions.rewards import load_reward


class ClippedByMove:
    """A hand-written world's features, whose sum over each move is clipped as in teaching."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._move, self._frames = rules, np.zeros(len(rules.world.features)), 0

    def __call__(self, trace: Trace) -> Floats:
        gained = np.zeros_like(self._move)
        for signals in self._rules.stacked_signals(trace["ram"]):
            before = self._move if self._frames % self._rules.move_frames else 0 * signals
            self._move, self._frames = before + signals, self._frames + 1
            gained += np.clip(self._move, -1, 1) - np.clip(before, -1, 1)
        return gained


class LearnedReward(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Pays the learned weights for a step's features, plus `game_weight` times the game's reward.

    `env` is rirl's `AtariEnv`, or ALE's with `frameskip=1`: the features need every frame's RAM.
    A reward that was taught in a `world` of your own needs that again.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        reward: Reward | str | Path,
        game_weight: float = 0.0,
        world: str | Rules | None = None,
    ) -> None:
        super().__init__(env)
        learned, base = reward if isinstance(reward, Reward) else load_reward(reward), env.unwrapped
        own = base.emulator.cartridge.game if isinstance(base, AtariEnv) else None
        if (game := own or getattr(base, "_game", None)) != learned.world:
            raise InputError(
                f"the reward was learned in {learned.world}, and this is {game or 'no Atari game'}"
            )
        if not isinstance(base, AtariEnv) and getattr(base, "_frameskip", None) != 1:
            raise InputError(
                "make ALE's environment with frameskip=1, and skip frames outside this wrapper"
            )
        self._counter: Callable[[], Callable[[Trace], Floats]]
        if learned.from_play:
            reader, self._weights = reader_for(learned)
            self._features, self._counter = reader.features, lambda: reader.plan_features
        else:
            source = source_of(find_world(world or learned.world))
            if not isinstance(source, AtariWorld):
                raise InputError("the reward was taught in a world of your own; pass it as `world`")
            self._weights = learned.region_in(source.world).centre
            self._features, self._counter = (
                source.world.features,
                lambda: ClippedByMove(source.rules),
            )
        self._game_weight = game_weight

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        opening = self._trace(None, 0)
        self._context = concatenated(*[opening[:1]] * CONTEXT, opening)[-CONTEXT:]
        self._count = self._counter()
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, paid, terminated, truncated, info = self.env.step(action)
        trace = concatenated(self._context, self._trace(action, paid))
        gained, self._context = self._count(trace), trace[-CONTEXT:]
        features = {f.key: float(x) for f, x in zip(self._features, gained, strict=True)}
        reward = float(self._weights @ gained) + self._game_weight * float(paid)
        info = info | {"features": features, "game_reward": paid}
        return observation, reward, terminated, truncated, info

    def _trace(self, action: Any, paid: SupportsFloat) -> Trace:
        base: Any = self.env.unwrapped
        if isinstance(base, AtariEnv):
            return base.trace
        pressed = NOOP if action is None else base._action_set[action].value
        return np.array([(base.ale.getRAM(), pressed, float(paid), base.ale.lives())], FRAME)
