"""The saved state of an unfinished run, found again by what was ordered."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from rirl.agents.specs.decoding import decode_json
from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.files import data_folder, whole
from rirl.agents.specs.players import digest_of
from rirl.agents.specs.policies import Order, dqn_warm_up


class Ledger(msgspec.Struct):
    """What a run must remember besides its tensors."""

    done: int = 0
    steps: int = 0
    seconds: float = 0.0
    curve: list[tuple[int, float]] = []
    rng: dict[str, Any] = {}


def checkpoint_path(order: Order) -> Path:
    """Orders that differ only in when they stop share a checkpoint, so a run can be extended."""
    parts = order.recipe, order.demonstrations, order.float32, *filter(None, [order.mending])
    course = msgspec.msgpack.encode(parts, enc_hook=digest_of)
    name = f"{order.recipe.game}-{order.recipe.method}-{hashlib.sha256(course).hexdigest()[:12]}"
    return data_folder("checkpoints") / f"{name}.checkpoint"


def as_begun(order: Order) -> Order:
    """`order`, with the warm-up of the shorter DQN run that it lengthens, if there is one."""
    recipe = order.recipe
    if recipe.method != "dqn" or recipe.warm_up != dqn_warm_up(order.length):
        return order
    saved = set(checkpoint_path(order).parent.glob(f"{recipe.game}-dqn-*"))
    for warm_up in range(recipe.warm_up, dqn_warm_up(0) - 1, -1) if saved else ():
        shorter = replace(order, recipe=replace(recipe, warm_up=warm_up))
        if checkpoint_path(shorter) in saved:
            return shorter
    return order


def write_checkpoint(path: Path, ledger: Ledger, tensors: dict[str, Tensor]) -> None:
    packed = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with whole(path, replace=True) as draft:
        draft.write_bytes(save(packed, {"ledger": msgspec.json.encode(ledger).decode()}))


def read_checkpoint(path: Path) -> tuple[Ledger, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            ledger = decode_json(file.metadata()["ledger"], Ledger)
            return ledger, {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, msgspec.DecodeError) as error:
        raise StorageError(f"{path} is damaged; remove it to train afresh") from error
