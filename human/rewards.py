"""A learned reward as a Gymnasium wrapper."""

from pathlib import Path
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from rirl.agents.atari.environment import AtariEnv
from rirl.agents.atari.rules import CONTEXT, Rules
from rirl.agents.atari.world import AtariWorld
from rirl.agents.catalog import GAMES, find_world, source_of
from rirl.agents.specs.arrays import Bytes, Floats
from rirl.agents.specs.errors import InputError
from rirl.human.teach.rewards import Reward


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
        learned, base = reward if isinstance(reward, Reward) else Reward.load(reward), env.unwrapped
        own = base.emulator.cartridge.game if isinstance(base, AtariEnv) else None
        game = own or getattr(base, "_game", None)
        source = GAMES.get(learned.world) if world is None else source_of(find_world(world))
        if game != learned.world or not isinstance(source, AtariWorld):
            raise InputError(
                f"the reward was learned in {learned.world}, and this is {game or 'no Atari game'}"
                if game != learned.world
                else "the reward needs the features of a world of your own; pass it as `world`"
            )
        if not isinstance(base, AtariEnv) and getattr(base, "_frameskip", None) != 1:
            raise InputError(
                "make ALE's environment with frameskip=1, and skip frames outside this wrapper"
            )
        self._rules, self._game_weight = source.rules, game_weight
        self._weights = learned.region_in(self._rules.world).centre
        self._context: list[Bytes] = []
        self._move, self._frames = np.zeros(len(self._weights)), 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._context = (self._ram()[:1] * CONTEXT + self._ram())[-CONTEXT:]
        self._frames = 0
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, paid, terminated, truncated, info = self.env.step(action)
        ram = self._context + self._ram()
        signals, self._context = self._rules.stacked_signals(np.array(ram)), ram[-CONTEXT:]
        gained = np.sum([self._gain(frame) for frame in signals], axis=0)
        features = {
            f.key: float(x) for f, x in zip(self._rules.world.features, gained, strict=True)
        }
        reward = float(np.dot(self._weights, gained)) + self._game_weight * float(paid)
        info = info | {"features": features, "game_reward": paid}
        return observation, reward, terminated, truncated, info

    def _gain(self, signals: Floats) -> Floats:
        """What one frame adds to its move's features, which are clipped as in teaching."""
        before = self._move if self._frames % self._rules.move_frames else 0 * signals
        self._move, self._frames = before + signals, self._frames + 1
        return np.clip(self._move, -1, 1) - np.clip(before, -1, 1)

    def _ram(self) -> list[Bytes]:
        base: Any = self.env.unwrapped
        return base.ram_trace if isinstance(base, AtariEnv) else [base.ale.getRAM()]
