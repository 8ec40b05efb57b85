"""Games played during training, and the replay that they fill."""

import numpy as np
import torch
from torch import Tensor

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.deep.pipeline import STACK, Episode, observe
from rirl.agents.deep.replay import Replay
from rirl.agents.specs.policies import Recipe


class Collector:
    """Steps several games side by side. Its saved state is their actions alone: no frame."""

    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self.width = recipe.environments
        self.replay = Replay(recipe.replay // self.width, self.width, device)
        self._seed, self._device = recipe.seed, device
        self._emulators = [Emulator(cartridge(recipe.game)) for _ in range(self.width)]
        self._actions = bytearray()
        self._beginnings = [[0] for _ in range(self.width)]
        """For each column of the replay, the row at which each of its games began."""
        self._episodes = [self._begin(column) for column in range(self.width)]

    @property
    def steps(self) -> int:
        return len(self._actions)

    def observations(self) -> Tensor:
        return observe(self._episodes, self._device)

    def step(self, actions: bytes) -> None:
        """Take one action in each game."""
        row, frames, facts = self.replay.written, [], []
        for column, action in enumerate(actions):
            episode, began = self._episodes[column], self._beginnings[column][-1]
            frames.append(episode.frames[-1])
            if row < began:  # only while restoring, in rows that will be overwritten
                facts.append((0, 0, False, False))
                continue
            reward = max(-1, min(episode.step(action), 1))
            usable = row - began >= STACK - 1
            facts.append((action, reward, episode.life_lost or episode.over, usable))
            if episode.over:
                self._beginnings[column].append(row + 1)
                self._episodes[column] = self._begin(column)
        self.replay.add(frames, facts)
        self._actions += actions

    def state(self) -> dict[str, Tensor]:
        return {
            "actions": torch.from_numpy(np.array(self._actions, np.uint8)),
            **{f"began.{n}": torch.tensor(rows) for n, rows in enumerate(self._beginnings)},
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        """Refill the replay by playing again every game that still has a step in it."""
        actions = state["actions"].numpy().tobytes()
        oldest = max(0, len(actions) // self.width - self.replay.rows)
        for column in range(self.width):
            rows = state[f"began.{column}"].tolist()
            self._beginnings[column] = [row for row in rows if row <= oldest]
            self._episodes[column] = self._begin(column)
        self.replay.written = min(rows[-1] for rows in self._beginnings)
        self._actions = bytearray(actions[: self.replay.written * self.width])
        while self.steps < len(actions):
            self.step(actions[self.steps : self.steps + self.width])

    def _begin(self, column: int) -> Episode:
        number = (len(self._beginnings[column]) - 1) * self.width + column
        emulator = self._emulators[column]
        return Episode(emulator, Start(Purpose.TRAINING, self._seed, number).opening(emulator))
