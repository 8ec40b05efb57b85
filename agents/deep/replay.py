"""Experience on the training device, with each frame stored once."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from rirl.agents.deep.pipeline import SIDE, STACK


@dataclass(frozen=True)
class Runs:
    """B runs of T consecutive steps."""

    places: Tensor
    """(B, T + 1): where each step's observation lies, and the one after the last step."""
    actions: Tensor
    rewards: Tensor
    ends: Tensor
    """(B, T): 1 where nothing after the step counts, because a life or the game ended."""
    usable: Tensor
    """(B, T): 0 where a step must not be learned from, as its frames span two games."""


class Replay:
    """A ring of rows. A row holds one step of each of `width` games."""

    def __init__(self, rows: int, width: int, device: torch.device) -> None:
        self.rows, self.width = rows, width
        self.written = 0
        self._frames = torch.empty((rows * width, SIDE, SIDE), dtype=torch.uint8, device=device)
        self._facts = torch.zeros((rows * width, 4), device=device)

    @property
    def usable_steps(self) -> int:
        return int(self._facts[:, 3].sum())

    def add(self, frames: ArrayLike, facts: ArrayLike) -> None:
        """Store whole rows: each step's newest frame, and its (action, reward, end, usable)."""
        pixels = torch.from_numpy(np.asarray(frames, np.uint8))
        first = self.written % self.rows * self.width
        self._frames[first : first + len(pixels)] = pixels
        self._facts[first : first + len(pixels)] = torch.from_numpy(np.asarray(facts, np.float32))
        self.written += len(pixels) // self.width

    def sample(self, count: int, length: int, rng: np.random.Generator) -> Runs:
        oldest = max(0, self.written - self.rows) + STACK - 1
        firsts = rng.integers(oldest * self.width, (self.written - length) * self.width, count)
        places = firsts[:, None] + self.width * np.arange(length + 1)
        on_device = torch.from_numpy(places % len(self._frames)).to(self._frames.device)
        actions, rewards, ends, usable = self._facts[on_device[:, :-1]].unbind(-1)
        return Runs(on_device, actions.long(), rewards, ends, usable)

    def observations(self, places: Tensor) -> Tensor:
        """The frame stacks at `places` as uint8 (B, 4, 84, 84), laid out channels-last."""
        frames = [
            self._frames.index_select(0, (places - age * self.width) % len(self._frames))
            for age in reversed(range(STACK))
        ]
        return torch.stack(frames, dim=-1).permute(0, 3, 1, 2)
