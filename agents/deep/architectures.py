"""The bundled networks, which share the convolutions of Mnih et al. 2015."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rirl.agents.deep.network import QNetwork
from rirl.agents.deep.pipeline import STACK
from rirl.agents.deep.sparse import after_relu

NATURE_WIDTHS = (32, 64, 64, 512)
MOTION_GAIN, STILL_GAIN = 8.0, 0.8


class ConvNetwork(QNetwork):
    """Three convolutions and a hidden layer. Subclasses add the heads."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        first, second, third, hidden = widths
        self.conv1 = nn.Conv2d(STACK, first, 8, stride=4)
        self.conv2 = nn.Conv2d(first, second, 4, stride=2)
        self.conv3 = nn.Conv2d(second, third, 3)
        self.hidden = nn.Linear(7 * 7 * third, hidden)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def first_filters(self) -> Tensor:
        return self.conv1.weight

    def features(self, levels: Tensor, scale: float) -> Tensor:
        """Of `levels / scale`, in float32: action gaps are too small for heads in bfloat16."""
        filters = self.first_filters() / scale  # far cheaper than scaling every pixel
        # Threads share autocast's cache, where a cast made for play would lack its gradient.
        device, reduced = levels.device.type, self.reduced_precision
        with torch.autocast(device, torch.bfloat16, enabled=reduced, cache_enabled=False):
            x = torch.conv2d(levels, filters, self.conv1.bias, self.conv1.stride).relu_()
            x = self.conv3(self.conv2(x).relu_()).relu_()
            hidden = after_relu(self.hidden, x.permute(0, 2, 3, 1).flatten(1))
        return hidden.float()


class PlainNetwork(ConvNetwork):
    """The network of Mnih et al. 2015."""

    def __init__(self, actions: int, widths: Sequence[int] = NATURE_WIDTHS) -> None:
        super().__init__(widths)
        self.head = nn.Linear(widths[-1], actions)

    def prepare(self, mean_frame: Tensor) -> None:
        """It takes pixels as they are."""

    def from_centred(self, levels: Tensor) -> Tensor:
        scores: Tensor = self.head(self.features(levels, 255).relu())
        return scores


class CentredNetwork(ConvNetwork):
    """Normalises the hidden layer, and splits it into value and advantage (Wang et al. 2016)."""

    def __init__(self, actions: int) -> None:
        super().__init__(NATURE_WIDTHS)
        hidden = NATURE_WIDTHS[-1]
        self.norm = nn.LayerNorm(hidden)
        self.value = nn.Linear(hidden // 2, 1)
        self.advantage = nn.Linear(hidden // 2, actions)

    def prepare(self, mean_frame: Tensor) -> None:
        super().prepare(mean_frame)
        trunk = (self.conv1, self.conv2, self.conv3, self.hidden)
        for layer in (*trunk, self.value, self.advantage):
            gain = 2**0.5 if layer in trunk else 0.1
            layer.weight.data.copy_(nn.init.orthogonal_(torch.empty(layer.weight.shape), gain))
            assert layer.bias is not None
            nn.init.zeros_(layer.bias)

    def from_centred(self, levels: Tensor) -> Tensor:
        for_value, for_advantage = self.norm(self.features(levels, 64)).relu().chunk(2, dim=1)
        advantage: Tensor = self.advantage(for_advantage)
        value: Tensor = self.value(for_value)
        return value + advantage - advantage.mean(1, keepdim=True)


class MotionNetwork(CentredNetwork):
    """Magnifies what differs between the four frames, so that it learns sooner from what moves."""

    def first_filters(self) -> Tensor:
        still = self.conv1.weight.mean(1, keepdim=True)
        return MOTION_GAIN * (self.conv1.weight - still) + STILL_GAIN * still
