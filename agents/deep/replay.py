"""Experience on the training device, with each frame stored once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.specs.arrays import Integers
from rirl.agents.specs.errors import InputError


@dataclass(frozen=True)
class Segments:
    """B segments of T consecutive steps."""

    indices: Tensor
    """(B, T + 1): where each step's observation lies, and the one after the last step."""
    actions: Tensor
    rewards: Tensor
    ends: Tensor
    """(B, T): 1 where nothing after the step counts, because a life or the game ended."""
    usable: Tensor
    """(B, T): 0 where a step must not be learned from, as it or its frames span two games."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(torch.cat, zip(*(vars(part).values() for part in parts), strict=True)))


class ReplayBuffer:
    """A ring of rows. A row holds one step of each of `width` games."""

    def __init__(self, rows: int, width: int, device: torch.device) -> None:
        self.rows, self.width = rows, width
        self.written, self._newest = 0, slice(0)
        steps = rows * width
        try:
            self._frames = torch.empty((steps, SIDE, SIDE), dtype=torch.uint8, device=device)
            self._transitions = torch.zeros((steps, 4), device=device)
        except RuntimeError as error:  # only CUDA's allocator has an error of its own
            raise InputError(
                f"{steps:,} steps need {steps * SIDE**2 / 1e9:,.1f} GB, more than the "
                f"{device.type} has free; lower --replay, or give fewer demonstrations"
            ) from error

    @property
    def usable_steps(self) -> int:
        return int(self._transitions[:, 3].sum())

    def add(self, frames: ArrayLike) -> None:
        """Store whole rows of each step's newest frame. They must not run past the ring's end."""
        pixels = torch.from_numpy(np.asarray(frames, np.uint8))
        first = self.written % self.rows * self.width
        self._newest = slice(first, first + len(pixels))
        self._frames[self._newest] = pixels
        self.written += len(pixels) // self.width

    def add_transitions(self, transitions: ArrayLike) -> None:
        """Store the (action, reward, end, usable) of each step last added."""
        self._transitions[self._newest] = torch.from_numpy(np.asarray(transitions, np.float32))

    def sample(self, count: int, length: int, rng: np.random.Generator) -> Tensor:
        """The indices of `count` random segments of `length` steps."""
        return self.indices(self.draw(count, rng, length), length)

    def draw(self, count: int, rng: np.random.Generator, length: int) -> Integers:
        """Where `count` random segments of `length` steps begin."""
        oldest = max(0, self.written - self.rows) + STACK - 1
        firsts = rng.integers(oldest * self.width, (self.written - length) * self.width, count)
        return firsts % len(self._frames)

    def indices(self, firsts: Integers, length: int) -> Tensor:
        indices = firsts[:, None] + self.width * np.arange(length + 1)
        return torch.from_numpy(indices % len(self._frames)).to(self._frames.device)

    def segments(self, indices: Tensor) -> Segments:
        actions, rewards, ends, usable = self._transitions[indices[:, :-1]].unbind(-1)
        return Segments(indices, actions.long(), rewards, ends, usable)

    def observations(self, indices: Tensor) -> Tensor:
        """The frame stacks at `indices` as uint8 (B, 4, 84, 84), laid out channels-last."""
        ages = torch.arange(STACK - 1, -1, -1, device=indices.device)[:, None]
        places = (indices - ages * self.width) % len(self._frames)
        frames = self._frames.index_select(0, places.flatten()).view(STACK, -1, SIDE)
        if frames.is_cpu and len(indices):  # OpenCV interleaves them ten times as fast
            pixels = torch.from_numpy(cv2.merge(list(frames.numpy())))
        else:
            pixels = torch.stack(frames.unbind(), dim=-1)
        return pixels.view(-1, SIDE, SIDE, STACK).permute(0, 3, 1, 2)
