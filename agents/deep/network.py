"""The one network that DQN, inverse Q and cloning share."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Self

import torch
from torch import Tensor, nn

from rirl.agents.deep.pipeline import STACK, stacked
from rirl.agents.deep.shrinking import SIDE
from rirl.agents.deep.sparse import SparseLinear
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.policies import Architecture


def observe(stacks: Iterable[Iterable[Bytes]], device: torch.device) -> Tensor:
    """Stacks of frames as uint8 (B, 4, 84, 84), laid out channels-last."""
    return torch.from_numpy(stacked(stacks)).to(device).permute(0, 3, 1, 2)


class QNetwork(nn.Module):
    """Nature convolutions, from (B, 4, 84, 84) pixels to (B, actions) scores.

    `centred` subtracts the game's mean frame, normalises the hidden layer and splits it into
    value and advantage streams (Wang et al. 2016). `plain` is the network of Mnih et al. 2015.
    """

    mean_frame: Tensor

    def __init__(
        self,
        actions: int,
        architecture: Architecture = "centred",
        widths: Sequence[int] = (32, 64, 64, 512),
    ) -> None:
        super().__init__()
        first, second, third, hidden = widths
        self.centred = architecture == "centred"
        self.reduced_precision = False
        """Whether the trunk runs in bfloat16. The heads never do: action gaps are too small."""
        self.register_buffer("mean_frame", torch.zeros(1, STACK, SIDE, SIDE))
        self.conv1 = nn.Conv2d(STACK, first, 8, stride=4)
        self.conv2 = nn.Conv2d(first, second, 4, stride=2)
        self.conv3 = nn.Conv2d(second, third, 3)
        self.hidden = nn.Linear(7 * 7 * third, hidden)
        if self.centred:
            self.norm = nn.LayerNorm(hidden)
            self.value = nn.Linear(hidden // 2, 1)
            self.advantage = nn.Linear(hidden // 2, actions)
        else:
            self.head = nn.Linear(hidden, actions)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def prepare(self, mean_frame: Tensor) -> None:
        """Get ready to train on a game with this (84, 84) mean frame."""
        if not self.centred:
            return
        self.mean_frame[:] = mean_frame.round()  # whole numbers stay exact in bfloat16
        trunk = (self.conv1, self.conv2, self.conv3, self.hidden)
        for layer in (*trunk, self.value, self.advantage):
            gain = 2**0.5 if layer in trunk else 0.1
            layer.weight.data.copy_(nn.init.orthogonal_(torch.empty(layer.weight.shape), gain))
            assert layer.bias is not None
            nn.init.zeros_(layer.bias)

    def for_play(self, device: torch.device) -> Self:
        """A frozen copy on `device`."""
        twin = deepcopy(self).requires_grad_(False).to(device)
        if device.type == "cpu" and not self.reduced_precision:
            twin.add_module("hidden", SparseLinear(twin.hidden))
        return twin

    def forward(self, pixels: Tensor) -> Tensor:
        """`pixels` are uint8 grey levels, or floats in [0, 1]."""
        return self.from_centred(self.centre(pixels))

    def centre(self, pixels: Tensor) -> Tensor:
        """Grey levels less the mean frame, which copies of one network can share."""
        precision = torch.bfloat16 if self.reduced_precision else torch.float32
        levels = (pixels * 255 if pixels.is_floating_point() else pixels).to(precision)
        return levels.sub_(self.mean_frame.to(precision))

    def from_centred(self, levels: Tensor) -> Tensor:
        # Scaling the first filters costs far less than scaling every pixel.
        filters = self.conv1.weight / (64 if self.centred else 255)
        with torch.autocast(levels.device.type, torch.bfloat16, enabled=self.reduced_precision):
            x = torch.conv2d(levels, filters, self.conv1.bias, self.conv1.stride).relu_()
            x = self.conv3(self.conv2(x).relu_()).relu_()
            x = self.hidden(x.permute(0, 2, 3, 1).flatten(1))
        if not self.centred:
            scores: Tensor = self.head(x.float().relu())
            return scores
        for_value, for_advantage = self.norm(x.float()).relu().chunk(2, dim=1)
        advantage: Tensor = self.advantage(for_advantage)
        value: Tensor = self.value(for_value)
        return value + advantage - advantage.mean(1, keepdim=True)
