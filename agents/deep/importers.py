"""Checkpoints from Stable-Baselines3, CleanRL and elsewhere. Only their tensors are read."""

import json
import warnings
from collections import deque
from collections.abc import Callable
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import msgspec
import safetensors.torch
import torch
from torch import Tensor, nn

from rirl.agents.atari.emulator import action_count
from rirl.agents.atari.games import game_id
from rirl.agents.deep.architectures import PlainNetwork
from rirl.agents.deep.layouts import (
    LAST_SIDE,
    QUANTILE_HEAD,
    Layout,
    Weights,
    layout_of,
    unknown_network,
)
from rirl.agents.deep.network import QNetwork
from rirl.agents.policies.files import container_of
from rirl.agents.specs.errors import InputError

LAYERS = ("conv1", "conv2", "conv3", "hidden", "head")
NATURE_CNN = "<class 'stable_baselines3.common.torch_layers.NatureCNN'>"
MOST_TENSORS = 1000


class PolicyClass(msgspec.Struct, frozen=True):
    module: str = msgspec.field(name="__module__", default="stable_baselines3")


class PolicyOptions(msgspec.Struct, frozen=True):
    features_extractor_class: str = NATURE_CNN
    normalize_images: bool = True


class SavedConfig(msgspec.Struct, frozen=True):
    """What matters here of Stable-Baselines3's `data`, or of CleanRL's `args`."""

    env_id: str | None = None
    gamma: float = 0.99
    n_quantiles: int | None = None
    policy_class: PolicyClass = PolicyClass()
    policy_kwargs: PolicyOptions = PolicyOptions()

    @property
    def customised(self) -> bool:
        """Whether other code, such as a subclass, may compute something else with the tensors."""
        package = self.policy_class.module.partition(".")[0]
        stock = package in ("stable_baselines3", "sb3_contrib")
        return not stock or self.policy_kwargs != PolicyOptions()


class ImportedNetwork(nn.Module):
    """The Nature network, and the step from its outputs to one score an action."""

    def __init__(self, trunk: QNetwork, reduce: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.trunk, self._reduce = trunk, reduce

    def forward(self, pixels: Tensor) -> Tensor:
        return self._reduce(self.trunk(pixels))


def read_outside(
    file: bytes, name: str, game: str, device: torch.device
) -> tuple[nn.Module, Layout, float]:
    """The network, what its tensors say of it, and its discount."""
    weights, settings = unpacked(file, name)
    if not weights:
        raise InputError(f"{name} holds no network's weights")
    if settings.customised or len(weights) > MOST_TENSORS:
        raise unknown_network(name)
    layout = layout_of(weights, name)
    if settings.env_id and (played := game_id(settings.env_id)) != game:
        raise InputError(f"{name} plays {played}, not {game}")
    network = ImportedNetwork(
        nature_network(layout).for_play(device), reduction(layout, settings, game)
    )
    return network, layout, settings.gamma


def unpacked(file: bytes, name: str) -> tuple[Weights, SavedConfig]:
    """The tensors, and whatever plain settings were saved with them."""
    container, settings = container_of(file, name), {}
    saved: Any
    try:
        if container == "safetensors":
            saved = safetensors.torch.load(file)
        elif container == "sb3":
            archive = ZipFile(BytesIO(file))
            saved, settings = tensors(archive.read("policy.pth")), json.loads(archive.read("data"))
        elif isinstance(saved := tensors(file), dict) and isinstance(saved.get("args"), dict):
            settings = saved["args"]
        return state_dicts(saved), msgspec.convert(settings, SavedConfig, strict=False)
    except Exception as error:  # the three readers fail in a dozen ways
        if "Unsupported global" in str(error) or "unsupported GLOBAL" in str(error):
            raise InputError(
                f"{name} would need unpickling, which can run code; save only its state_dict"
            ) from error
        raise InputError(f"{name} is damaged, or holds no network's weights") from error


def tensors(file: bytes) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return torch.load(BytesIO(file), "cpu", weights_only=True)


def state_dicts(saved: object) -> Weights:
    """The tensors of each state_dict in `saved`, without an optimiser's or a stray loss."""
    weights, waiting, visited = Weights(), deque([("", saved)]), set[int]()
    while waiting:
        path, entries = waiting.popleft()
        if isinstance(entries, dict) and id(entries) not in visited:
            visited.add(id(entries))
            found = {f"{path}{key}": x.float() for key, x in entries.items() if torch.is_tensor(x)}
            if any(key.endswith(("weight", "bias")) for key in found):
                weights |= found
            waiting += [(f"{path}{key}/", inner) for key, inner in entries.items()]
    return weights


def nature_network(layout: Layout) -> QNetwork:
    renamed = Weights()
    for name, layer in zip(LAYERS, layout.layers, strict=True):
        renamed |= {f"{name}.weight": layer.weight, f"{name}.bias": layer.bias}
    # They flatten channel by channel, and we pixel by pixel.
    by_channel = torch.unflatten(renamed["hidden.weight"], 1, (-1, LAST_SIDE, LAST_SIDE))
    renamed["hidden.weight"] = by_channel.permute(0, 2, 3, 1).flatten(1)
    *widths, outputs = (len(layer.bias) for layer in layout.layers)
    network = PlainNetwork(outputs, widths)
    network.load_state_dict(renamed | {"mean_frame": network.mean_frame})
    return network


def reduction(layout: Layout, settings: SavedConfig, game: str) -> Callable[[Tensor], Tensor]:
    outputs = len(layout.layers[-1].bias)
    if (atoms := layout.atoms) is not None and outputs % len(atoms) == 0:  # C51
        return lambda x: torch.unflatten(x, 1, (-1, len(atoms))).softmax(2) @ atoms.to(x.device)
    quantiles = settings.n_quantiles or outputs // action_count(game)
    if layout.value_head == QUANTILE_HEAD and quantiles > 0 and outputs % quantiles == 0:
        return lambda x: torch.unflatten(x, 1, (quantiles, -1)).mean(1)
    return lambda x: x
