"""Finding policy files and reading their cards, without torch."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile, ZipFile

import msgspec

from rirl import assets
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.policies import POLICY_FORMAT, PolicyCard
from rirl.agents.system.decoding import decode_json
from rirl.agents.system.files import data_folder

SUFFIX = ".safetensors"
CARD_KEY = "rirl_policy"
DIRECTIONS_KEY = "rirl_directions"
MAX_POLICY_BYTES = 60 * 2**20
MAX_UNPACKED_BYTES = 256 * 2**20
OLD_TORCH_MAGIC = bytes.fromhex("80028a0a6cfc9c46f9206aa85019")
"""How a file begins in the format that torch wrote before its version 1.6."""


class Header(msgspec.Struct):
    metadata: dict[str, str] = msgspec.field(name="__metadata__", default_factory=dict)


class Versioned(msgspec.Struct):
    format: int


def named_policies() -> dict[str, Path]:
    """The bundled policies, and those trained in the window."""
    folders = data_folder("policies"), assets.FOLDER / "policies"
    return {path.stem: path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))}


def read_policy(name: str) -> bytes:
    """The file of a named policy, or the file at a path."""
    known = named_policies()
    path = Path(name) if Path(name).is_file() else known.get(name.lower(), known.get(name))
    if path is None:
        raise unknown("policy or file", name, known)
    try:
        if path.stat().st_size > MAX_POLICY_BYTES:
            raise InputError(
                f"{name} is too large for a policy: it is over {MAX_POLICY_BYTES >> 20} MB"
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error


def listed_cards(key: Callable[[str], Any] = str) -> Iterator[tuple[str, PolicyCard | None]]:
    """Each named policy with its card, or with None if its file is damaged."""
    for name, path in sorted(named_policies().items(), key=lambda pair: key(pair[0])):
        try:
            yield name, read_card(read_policy(str(path)), name)
        except InputError:
            yield name, None


def metadata_of(file: bytes) -> dict[str, str]:
    """A safetensors file's."""
    header = file[8 : 8 + int.from_bytes(file[:8], "little")]
    return decode_json(header, Header).metadata


def container_of(file: bytes, name: str) -> Literal["safetensors", "sb3", "torch"]:
    with suppress(msgspec.DecodeError):
        metadata_of(file)
        return "safetensors"
    with suppress(BadZipFile), ZipFile(BytesIO(file)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 20} MB")
        if "policy.pth" in archive.namelist():
            return "sb3"
        if any(member.endswith("/constants.pkl") for member in archive.namelist()):
            raise InputError(f"{name} is TorchScript, which is code; save its state_dict")
        if any(member.endswith("/data.pkl") for member in archive.namelist()):
            return "torch"
    if file.startswith(OLD_TORCH_MAGIC):
        return "torch"
    raise InputError(f"{name} {instead_of_a_policy(file)}")


def instead_of_a_policy(file: bytes) -> str:
    if file[:1] == b"\x80" and file[1:2] in (b"\x02", b"\x03", b"\x04", b"\x05"):
        return "would need unpickling, which can run code; save a state_dict"
    if file.startswith(b"version https://git-lfs."):
        return "is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"
    return "is cut short, or is no policy of rirl, Stable-Baselines3 or torch"


def read_card(file: bytes, name: str) -> PolicyCard:
    try:
        card = metadata_of(file)[CARD_KEY]
        if (found := decode_json(card, Versioned).format) > POLICY_FORMAT:
            raise InputError(f"{name} has policy format {found}; it needs a newer rirl")
        return decode_json(card, PolicyCard)
    except (msgspec.DecodeError, KeyError) as error:
        if isinstance(error.__cause__, InputError):
            raise InputError(f"{name} names an {error.__cause__}") from error
        raise InputError(f"{name} is no rirl policy file, or it is cut short") from error
