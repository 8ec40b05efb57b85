"""Checkpoints from Stable-Baselines3, CleanRL and elsewhere. Only their tensors are read."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import safetensors.torch
import torch
from torch import Tensor, nn

from rirl.agents.atari.emulator import action_count
from rirl.agents.atari.games import game_id
from rirl.agents.deep.network import QNetwork
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policy_files import container_of

Weights = dict[str, Tensor]

LAYERS = ("conv1", "conv2", "conv3", "hidden", "head")


def sb3_layers(trunk: str, head: str) -> tuple[str, ...]:
    parts = "cnn.0", "cnn.2", "cnn.4", "linear.0"
    return *(f"{trunk}features_extractor.{part}" for part in parts), head


@dataclass(frozen=True)
class Layout:
    layers: tuple[str, ...]
    """Its names for `LAYERS`."""
    has_values: bool
    unused: tuple[str, ...] = ()
    """How the names begin of tensors that play no part in choosing an action."""

    def fits(self, weights: Weights) -> bool:
        used = {name for name in weights if not name.startswith(self.unused)}
        return used == {f"{layer}.{part}" for layer in self.layers for part in ("weight", "bias")}


CRITIC = ("value_net.", "vf_features_extractor.", "mlp_extractor.value_net.")
LAYOUTS = (
    Layout(sb3_layers("q_net.", "q_net.q_net.0"), True, ("q_net_target.",)),
    Layout(
        sb3_layers("quantile_net.", "quantile_net.quantile_net.0"), True, ("quantile_net_target.",)
    ),
    Layout(sb3_layers("pi_", "action_net"), False, (*CRITIC, "features_extractor.")),
    Layout(sb3_layers("", "action_net"), False, CRITIC),
    Layout(tuple(f"network.{n}" for n in (0, 2, 4, 7, 9)), True, ("atoms",)),
    Layout((*LAYERS[:-1], "logits"), False),
)


class Outside(nn.Module):
    """The Nature network, and the step from its outputs to one score an action."""

    def __init__(self, trunk: QNetwork, reduce: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.trunk, self._reduce = trunk, reduce

    def forward(self, pixels: Tensor) -> Tensor:
        return self._reduce(self.trunk(pixels))


def read_outside(
    file: bytes, name: str, game: str, device: torch.device
) -> tuple[nn.Module, str, float]:
    """The network, the method as far as values go (`dqn` or `outside`), and the discount."""
    weights, settings = unpacked(file, name)
    layout = next((layout for layout in LAYOUTS if layout.fits(weights)), None)
    unknown = f"{name} has a network that rirl does not know; load it as py:FILE.py:FUNCTION"
    if layout is None or customised(settings.get("policy_kwargs", {})):
        raise InputError(unknown)
    if "env_id" in settings and (played := game_id(str(settings["env_id"]))) != game:
        raise InputError(f"{name} plays {played}, not {game}")
    try:
        trunk = nature_network(weights, layout)
    except (RuntimeError, IndexError) as error:
        raise InputError(unknown) from error
    reduce = reduction(weights, settings, trunk.head.out_features, game)
    discount = settings.get("gamma", 0.99)
    method = "dqn" if layout.has_values else "outside"
    return Outside(trunk.for_play(device), reduce), method, float(discount)


def unpacked(file: bytes, name: str) -> tuple[Weights, dict[str, Any]]:
    """The tensors, and whatever plain settings were saved with them."""
    container, settings = container_of(file, name), {}
    try:
        if container == "safetensors":
            weights = safetensors.torch.load(file)
        elif container == "sb3":
            archive = ZipFile(BytesIO(file))
            weights = tensors(archive.read("policy.pth"))
            settings = json.loads(archive.read("data"))
        elif "model_weights" in (weights := tensors(file)):
            weights, settings = weights["model_weights"], weights.get("args", {})
        return {str(key): tensor.float() for key, tensor in weights.items()}, dict(settings)
    except Exception as error:  # the three readers fail in a dozen ways
        if "Unsupported global" in str(error) or "unsupported GLOBAL" in str(error):
            raise InputError(
                f"{name} would need unpickling, which can run code; save only its state_dict"
            ) from error
        raise InputError(f"{name} is damaged, or holds no network's weights") from error


def tensors(file: bytes) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return torch.load(BytesIO(file), "cpu", weights_only=True)


def customised(options: dict[str, Any]) -> bool:
    """Whether Stable-Baselines3 was told to compute something else with the same tensors."""
    own_trunk = "NatureCNN" not in str(options.get("features_extractor_class", "NatureCNN"))
    return own_trunk or str(options.get("normalize_images")) == "False"


def nature_network(weights: Weights, layout: Layout) -> QNetwork:
    renamed = {
        f"{ours}.{part}": weights[f"{theirs}.{part}"]
        for ours, theirs in zip(LAYERS, layout.layers, strict=True)
        for part in ("weight", "bias")
    }
    # They flatten channel by channel, and we pixel by pixel.
    by_channel = torch.unflatten(renamed["hidden.weight"], 1, (-1, 7, 7))
    renamed["hidden.weight"] = by_channel.permute(0, 2, 3, 1).flatten(1)
    *widths, outputs = (len(renamed[f"{layer}.bias"]) for layer in LAYERS)
    network = QNetwork(outputs, "plain", widths)
    network.load_state_dict(renamed | {"mean_frame": network.mean_frame})
    return network


def reduction(
    weights: Weights, settings: dict[str, Any], outputs: int, game: str
) -> Callable[[Tensor], Tensor]:
    if (atoms := weights.get("atoms")) is not None and outputs % len(atoms) == 0:  # C51
        return lambda x: torch.unflatten(x, 1, (-1, len(atoms))).softmax(2) @ atoms.to(x.device)
    actions = action_count(game)
    quantiles = settings.get("n_quantiles") or outputs // actions
    if "quantile_net.quantile_net.0.bias" in weights and quantiles and outputs % quantiles == 0:
        return lambda x: torch.unflatten(x, 1, (quantiles, -1)).mean(1)
    return lambda x: x
