"""The saved state of an unfinished run, found again by its config."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.methods import training_method
from rirl.agents.specs.players import digest_of
from rirl.agents.specs.policies import UNLIMITED, TrainConfig, dqn_warm_up
from rirl.agents.system.decoding import decode_json
from rirl.agents.system.files import data_folder, whole


class Counters(msgspec.Struct):
    """What a run must remember besides its tensors."""

    done: int = 0
    steps: int = 0
    seconds: float = 0.0
    curve: list[tuple[int, float]] = []
    rng: dict[str, Any] = {}
    elapsed: float = 0.0
    """Wall time, with validation."""
    validated: float = 0.0
    """The wall time at which the latest validation ended."""
    validation_seconds: float = 0.0


def checkpoint_path(config: TrainConfig) -> Path:
    """Configs that differ only in when they stop share a checkpoint, so a run can be extended."""
    extras = filter(None, [config.repair, config.objective, config.practice])
    parts = config.recipe, config.demonstrations, config.float32, *extras
    encoded = msgspec.msgpack.encode(parts, enc_hook=digest_of)
    name = f"{config.recipe.game}-{config.recipe.method}-{hashlib.sha256(encoded).hexdigest()[:12]}"
    return data_folder("checkpoints") / f"{name}.checkpoint"


def as_begun(config: TrainConfig) -> TrainConfig:
    """`config`, with the warm-up of the shorter run that it lengthens, if there is one."""
    recipe = config.recipe
    by_steps = not (training_method(recipe.method).imitates or config.length == UNLIMITED)
    if not by_steps or recipe.warm_up != dqn_warm_up(config.length):
        return config
    saved = set(checkpoint_path(config).parent.glob(f"{recipe.game}-{recipe.method}-*"))
    for warm_up in range(recipe.warm_up, dqn_warm_up(0) - 1, -1) if saved else ():
        shorter = replace(config, recipe=replace(recipe, warm_up=warm_up))
        if checkpoint_path(shorter) in saved:
            return shorter
    return config


def write_checkpoint(path: Path, counters: Counters, tensors: dict[str, Tensor]) -> None:
    packed = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    with whole(path, replace=True) as draft:
        draft.write_bytes(save(packed, {"ledger": msgspec.json.encode(counters).decode()}))


def read_checkpoint(path: Path) -> tuple[Counters, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            counters = decode_json(file.metadata()["ledger"], Counters)
            return counters, {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, msgspec.DecodeError) as error:
        raise StorageError(f"{path} is damaged; remove it to train afresh") from error
