"""Games played during training, and the replay that they fill."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from rirl.agents.deep.network import observe
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.replay import ReplayBuffer
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.policies import Recipe
from rirl.agents.specs.steps import Press
from rirl.agents.training.envs import (
    NO_ORIGINS,
    EnvsConfig,
    EnvStep,
    Origins,
    Presses,
    SubprocessVectorEnv,
    VectorEnv,
)
from rirl.agents.training.payment import Prices


class Collector:
    """Steps several games side by side. Its saved state is their actions alone: no frame.

    With `helpers`, that many processes share the games. What is collected stays the same.
    """

    def __init__(
        self,
        recipe: Recipe,
        device: torch.device,
        helpers: int = 0,
        prices: Prices | None = None,
        origins: Origins = NO_ORIGINS,
    ) -> None:
        self.width = recipe.environments
        self.replay = ReplayBuffer(recipe.replay // self.width, self.width, device)
        self._recipe, self._device, self._helpers = recipe, device, min(helpers, self.width)
        self._prices, self._origins = prices, origins
        self._actions = bytearray()
        self._forced: dict[int, Press] = {}
        """By step, the moves that an attack made in place of the chosen action."""
        self._beginnings = [[0] for _ in range(self.width)]
        """For each column of the replay, the row at which each of its games began."""
        self._stacks = [deque[Bytes](maxlen=STACK) for _ in range(self.width)]
        self._start_envs()

    @property
    def steps(self) -> int:
        return len(self._actions)

    def observations(self) -> Tensor:
        return observe(self._stacks, self._device)

    @contextmanager
    def stepping(self, actions: bytes, forced: Sequence[Press] = ()) -> Iterator[None]:
        """Take one action in each game. Meanwhile the replay can be sampled, as if that were done.

        A sampled segment may end at this step's observation, but never needs what comes of it.
        The replay holds `actions` even where `forced` moves were played: the attack is then part
        of the game.
        """
        row = self.replay.written
        ages = [row - beginnings[-1] for beginnings in self._beginnings]
        self._forced |= {self.steps + n: x for n, x in enumerate(forced) if x != (actions[n], 0)}
        moves = [self._forced.get(self.steps + n, (x, 0)) for n, x in enumerate(actions)]
        # An age is negative only while restoring, in rows that will be overwritten.
        self._send([None if age < 0 else move for move, age in zip(moves, ages, strict=True)])
        self.replay.add([stack[-1] for stack in self._stacks])
        self._actions += actions
        yield
        transitions = []
        for column, outcome in enumerate(self._receive()):
            usable = ages[column] >= STACK - 1 and (outcome.ended or not outcome.over)
            transitions.append((actions[column], outcome.reward, outcome.ended, usable))
            if outcome.over:
                self._beginnings[column].append(row + 1)
        self.replay.add_transitions(transitions)

    def step(self, actions: bytes) -> None:
        with self.stepping(actions):
            pass

    def state(self) -> dict[str, Tensor]:
        return {
            "actions": torch.from_numpy(np.array(self._actions, np.uint8)),
            "forced": torch.tensor([(step, *move) for step, move in self._forced.items()]),
            **{f"began.{n}": torch.tensor(rows) for n, rows in enumerate(self._beginnings)},
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        """Refill the replay by playing again every game that still has a step in it."""
        actions = state["actions"].numpy().tobytes()
        forced = state["forced"].tolist() if "forced" in state else []
        self._forced = {step: (action, delay) for step, action, delay in forced}
        oldest = max(0, len(actions) // self.width - self.replay.rows)
        for column in range(self.width):
            rows = state[f"began.{column}"].tolist()
            self._beginnings[column] = [row for row in rows if row <= oldest]
        self._start_envs()
        self.replay.written = min(rows[-1] for rows in self._beginnings)
        self._actions = bytearray(actions[: self.replay.written * self.width])
        while self.steps < len(actions):
            self.step(actions[self.steps : self.steps + self.width])

    def _start_envs(self) -> None:
        """Put each column at the start of its latest game."""
        recipe, kind = self._recipe, SubprocessVectorEnv if self._helpers else VectorEnv
        firsts = [(len(rows) - 1) * self.width + n for n, rows in enumerate(self._beginnings)]
        config = EnvsConfig(recipe.game, recipe.seed, [], self.width, self._prices, self._origins)
        self._groups = [
            (kind(replace(config, firsts=[firsts[n] for n in part])), part)
            for part in np.array_split(range(self.width), self._helpers or 1)
        ]
        self._send([None] * self.width)
        self._receive()

    def _send(self, moves: Presses) -> None:
        for envs, columns in self._groups:
            envs.send([moves[column] for column in columns])

    def _receive(self) -> list[EnvStep]:
        outcomes = [outcome for envs, _ in self._groups for outcome in envs.receive()]
        for stack, outcome in zip(self._stacks, outcomes, strict=True):
            stack.extend(np.frombuffer(x, np.uint8).reshape(SIDE, SIDE) for x in outcome.frames)
        return outcomes
