"""What a file of directions says of them."""

import msgspec

from rirl.agents.policies.files import DIRECTIONS_KEY, metadata_of
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import PolicyCard
from rirl.agents.system.decoding import decode_json

FLIPLESS = "it gives no gradients, or no change to its screen was found that flips its action"


class Origin(msgspec.Struct, frozen=True):
    """Where one direction was found."""

    start: int
    step: int
    action: int
    flipped_to: int
    length: float
    """The 2-norm that it took to flip the action, with pixels in [0, 1]."""


class Provenance(msgspec.Struct, frozen=True):
    format: int
    source: PolicyCard | None
    """None for a policy from elsewhere."""
    seed: int
    origins: tuple[Origin, ...]
    weights: str = ""
    """For a user's function: the SHA-256 of its module's tensors."""
    gradients: bool = True
    """Whether the policy gives any."""


def provenance_of(file: bytes) -> Provenance:
    return decode_json(metadata_of(file)[DIRECTIONS_KEY], Provenance)


def check_found(file: bytes, name: str) -> None:
    if not provenance_of(file).origins:
        raise InputError(f"{name} has no directions: {FLIPLESS}")
