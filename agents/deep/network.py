"""What training and play ask of every network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import deepcopy
from typing import Self

import torch
from torch import Tensor, nn

from rirl.agents.deep.pipeline import STACK, stacked
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.methods import network_spec
from rirl.agents.specs.tables import implementation


def observe(stacks: Iterable[Iterable[Bytes]], device: torch.device) -> Tensor:
    """Stacks of frames as uint8 (B, 4, 84, 84), laid out channels-last."""
    return torch.from_numpy(stacked(stacks)).to(device).permute(0, 3, 1, 2)


def build_network(name: str, actions: int) -> "QNetwork":
    network: QNetwork = implementation(network_spec(name).module)(actions)
    return network


class QNetwork(nn.Module, ABC):
    """From (B, 4, 84, 84) pixels to (B, actions) scores.

    A subclass is built from the number of actions, and defines `from_centred`.
    """

    mean_frame: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.reduced_precision = False
        """Whether `centre` gives bfloat16."""
        self.register_buffer("mean_frame", torch.zeros(1, STACK, SIDE, SIDE))

    def prepare(self, mean_frame: Tensor) -> None:
        """Get ready to train on a game with this (84, 84) mean frame."""
        self.mean_frame[:] = mean_frame.round()  # whole numbers stay exact in bfloat16

    def for_play(self, device: torch.device) -> Self:
        """A frozen copy on `device`."""
        copy = deepcopy(self).requires_grad_(False).to(device)
        # On a CPU, casting the weights at every step costs more than a few games' batch saves.
        copy.reduced_precision &= device.type != "cpu"
        for layer in copy.modules():
            if isinstance(layer, nn.Linear) and device.type == "cpu":
                # With its weights stored input by input, a batch of a few takes half the time.
                layer.weight.data = layer.weight.T.contiguous().T
        return copy

    def forward(self, pixels: Tensor) -> Tensor:
        """`pixels` are uint8 grey levels, or floats in [0, 1]."""
        return self.from_centred(self.centre(pixels))

    def centre(self, pixels: Tensor) -> Tensor:
        """Grey levels less the mean frame, which copies of one network can share."""
        precision = torch.bfloat16 if self.reduced_precision else torch.float32
        if pixels.is_floating_point():  # rounded last, so that a faint attack survives bfloat16
            return (pixels * 255).float().sub_(self.mean_frame).to(precision)
        return pixels.to(precision).sub_(self.mean_frame.to(precision))

    @abstractmethod
    def from_centred(self, levels: Tensor) -> Tensor:
        """The float32 scores of what `centre` gave."""
