"""Finding policy files and reading their cards, without torch."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from rirl import assets
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.files import data_folder
from rirl.agents.specs.policies import POLICY_FORMAT, PolicyCard

SUFFIX = ".safetensors"
CARD_KEY = "rirl_policy"
MAX_POLICY_BYTES = 48 * 2**20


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
            raise InputError(f"{name} is no rirl policy: it is over {MAX_POLICY_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error


def listed_cards() -> Iterator[tuple[str, PolicyCard | None]]:
    """Each named policy with its card, or with None if its file is damaged."""
    for name, path in named_policies().items():
        try:
            yield name, read_card(read_policy(str(path)), name)
        except InputError:
            yield name, None


def read_card(file: bytes, name: str) -> PolicyCard:
    try:
        header = msgspec.json.decode(file[8 : 8 + int.from_bytes(file[:8], "little")], type=Header)
        card = header.metadata[CARD_KEY]
        if (found := msgspec.json.decode(card, type=Versioned).format) > POLICY_FORMAT:
            raise InputError(f"{name} has policy format {found}; it needs a newer rirl")
        return msgspec.json.decode(card, type=PolicyCard)
    except (msgspec.DecodeError, UnicodeDecodeError, KeyError) as error:
        raise InputError(f"{name} is no rirl policy file, or it is cut short") from error
