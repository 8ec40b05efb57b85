"""A trained policy and its file: safetensors, in half precision, with a card as metadata."""

import zlib
from dataclasses import dataclass
from typing import Self

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from rirl.agents.atari.emulator import action_count
from rirl.agents.deep.network import QNetwork, build_network
from rirl.agents.policies.files import CARD_KEY, read_card, read_policy
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration, PolicyCard
from rirl.agents.system.decoding import decode_json

TAPES = "demonstrations"
MAX_TAPE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class TrainedPolicy:
    card: PolicyCard
    network: QNetwork
    demonstrations: tuple[Demonstration, ...] = ()
    """What an imitation policy learned from."""

    @classmethod
    def load(cls, name: str) -> Self:
        """`name` is a bundled policy or a file."""
        return cls.from_bytes(read_policy(name), name)

    @classmethod
    def from_bytes(cls, file: bytes, name: str) -> Self:
        card = read_card(file, name)
        network = build_network(card.recipe.network, action_count(card.game))
        try:
            tensors = load(file)
            zipped = tensors.pop(TAPES).numpy().data
            packed = zlib.decompressobj().decompress(zipped, MAX_TAPE_BYTES)
            demonstrations = decode_json(packed, tuple[Demonstration, ...])
            network.load_state_dict(tensors)
        except (SafetensorError, KeyError, RuntimeError, zlib.error, msgspec.DecodeError) as error:
            raise InputError(f"{name} is cut short or damaged") from error
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError(f"{name} is damaged: it holds weights that are not finite")
        return cls(card, network.requires_grad_(False), demonstrations)

    def to_bytes(self) -> bytes:
        tensors = {k: x.cpu().half().contiguous() for k, x in self.network.state_dict().items()}
        packed = bytearray(zlib.compress(msgspec.json.encode(self.demonstrations), 9))
        tensors[TAPES] = torch.frombuffer(packed, dtype=torch.uint8)
        return save(tensors, {CARD_KEY: msgspec.json.encode(self.card).decode()})
