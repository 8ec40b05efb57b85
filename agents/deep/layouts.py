"""Finds the Nature network among a checkpoint's tensors, by their shapes."""

import re
from dataclasses import dataclass

import torch
from torch import Tensor

from rirl.agents.deep.pipeline import STACK
from rirl.agents.specs.errors import InputError

Weights = dict[str, Tensor]
"""A name may begin with the keys of the dicts around its state_dict, each followed by a slash."""

KERNELS = ((8, 8), (4, 4), (3, 3))
LAST_SIDE = 7
"""Of the third convolution's output."""
WRAPPERS = re.compile(r"^.*/|\b(module|_orig_mod)\.")
TARGET = re.compile("target", re.IGNORECASE)
CRITIC = re.compile("critic|value|(?<![a-z])vf(?![a-z])", re.IGNORECASE)
"""In the names of layers that play no part in choosing an action, if there are layers to spare."""
ACTOR = re.compile("actor|logit", re.IGNORECASE)
BESIDE_CRITIC = re.compile("^(?!.*adv).*(actor|logit|action|policy|(?<![a-z])pi(?![a-z]))", re.I)
"""In the name of a head that gives logits. A dueling DQN has a head of one output too."""
C51_HEAD = "network.9"
QUANTILE_HEAD = "quantile_net.quantile_net.0"
VALUE_HEADS = (C51_HEAD, QUANTILE_HEAD, "q_net.q_net.0")
"""CleanRL's and Stable-Baselines3's. No shape tells action values from logits."""


@dataclass(frozen=True, eq=False)
class Layer:
    name: str
    weight: Tensor
    bias: Tensor

    def equals(self, other: "Layer") -> bool:
        return torch.equal(self.weight, other.weight) and torch.equal(self.bias, other.bias)


@dataclass(frozen=True)
class Layout:
    layers: list[Layer]
    """Three convolutions, the hidden layer and the head."""
    value_head: str | None
    """Which of `VALUE_HEADS` it ends in, if any."""
    atoms: Tensor | None
    is_actor: bool
    """Whether its outputs are logits, as in PPO and A2C."""


def unknown_network(name: str) -> InputError:
    return InputError(
        f"{name} has a network that rirl does not know; load it as py:FILE.py:FUNCTION"
    )


def layout_of(weights: Weights, name: str) -> Layout:
    online = {key: tensor for key, tensor in weights.items() if not TARGET.search(key)}
    acting = {key: tensor for key, tensor in online.items() if not CRITIC.search(key)}
    has_critic = any(len(layer.bias) == 1 for layer in layers_in(weights))
    layouts = (nature_layout(part, has_critic) for part in (weights, online, acting))
    if (found := next(filter(None, layouts), None)) is None:
        raise ambiguity(acting, name) or unknown_network(name)
    if (channels := found.layers[0].weight.shape[1]) != STACK:
        seen = "one frame at a time" if channels == 1 else f"{channels} channels"
        raise InputError(
            f"{name} sees {seen}, and rirl shows a stack of {STACK} grey frames; "
            "adapt it in a py:FILE.py:FUNCTION"
        )
    return found


def layers_in(weights: Weights) -> list[Layer]:
    """Every convolution and linear layer."""
    stems = [key.removesuffix("weight") for key in weights if key.endswith("weight")]
    return [
        Layer(stem, weight, weights[f"{stem}bias"])
        for stem in stems
        if f"{stem}bias" in weights
        and (weight := weights[f"{stem}weight"]).ndim in (2, 4)
        and weights[f"{stem}bias"].shape == weight.shape[:1]
    ]


def distinct(layers: list[Layer]) -> list[Layer]:
    """Without a critic's one output, or the second name of a layer that two modules share."""
    return [
        layer
        for n, layer in enumerate(layers)
        if len(layer.bias) > 1 and not any(map(layer.equals, layers[:n]))
    ]


def bare(name: str) -> str:
    return WRAPPERS.sub("", name).rstrip(".")


def nature_layout(weights: Weights, has_critic: bool) -> Layout | None:
    """None unless every tensor is accounted for: one left over may change what is computed."""
    layers = layers_in(weights)
    chain = chained(distinct(layers))
    if chain is None:
        return None
    head = bare(chain[-1].name)
    used = {layer.name + part for layer in layers for part in ("weight", "bias")}
    rest = {bare(key): tensor for key, tensor in weights.items() if key not in used}
    atoms = rest.pop("atoms", None) if head == C51_HEAD else None
    if rest or (atoms is not None and (atoms.ndim != 1 or not len(atoms))):
        return None
    value_head = head if head in VALUE_HEADS and not has_critic else None
    is_actor = (BESIDE_CRITIC if has_critic else ACTOR).search(head)
    return Layout(chain, value_head, atoms, bool(is_actor))


def chained(layers: list[Layer]) -> list[Layer] | None:
    """The layers in the order in which each fits the one before, if they make a Nature network."""
    chain: list[Layer] = []
    for place, kernel in enumerate((*KERNELS, (), ())):
        fitting = [x for x in layers if x.weight.shape[2:] == kernel and x not in chain]
        if chain:
            inputs = len(chain[-1].bias) * (LAST_SIDE**2 if place == len(KERNELS) else 1)
            fitting = [layer for layer in fitting if layer.weight.shape[1] == inputs]
        if len(fitting) != 1:
            return None
        chain += fitting
    return chain if len(chain) == len(layers) else None


def ambiguity(weights: Weights, name: str) -> InputError | None:
    """For a file with two networks, or two heads of one shape, and no word on which acts."""
    layers = distinct(layers_in(weights))
    firsts = [layer for layer in layers if layer.weight.shape[2:] == KERNELS[0]]
    heads = [x for x in layers if layers[-1].weight.shape == x.weight.shape and x.weight.ndim == 2]
    for rivals, kind in ((firsts, "networks"), (heads, "heads")):
        if len(rivals) > 1:
            names = " and ".join(repr(layer.name.rstrip("./")) for layer in rivals[:2])
            return InputError(
                f"{name} holds {len(rivals)} {kind}, at {names}, and does not say which one acts; "
                "save that one alone"
            )
    return None
