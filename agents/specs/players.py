"""Any policy, as a worker takes it."""

import hashlib
from typing import Literal

from msgspec import Struct

from rirl.agents.specs.methods import METHODS, OUTSIDE, PLANNER, MethodSpec, method_spec

PipelineName = Literal["ale", "sb3", "cleanrl"]


class File:
    """A file's content. Messages name it by its digest, so it travels to a worker only once."""

    def __init__(self, content: bytes) -> None:
        self.content, self.digest = content, hashlib.sha256(content).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, File) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)


def digest_of(file: File) -> str:
    """The hook that lets msgspec encode a `File`."""
    return file.digest


class PolicySpec(Struct, frozen=True):
    """Any policy: rirl's own, a checkpoint from elsewhere, a user's function, or a reward."""

    name: str
    """For people to read. It holds no folder."""
    game: str
    pipeline: PipelineName
    method: str
    """A name in `METHODS` or `UNTRAINED`. Ask the properties what follows from it."""
    files: tuple[File, ...] = ()
    plugin: str = ""
    """The digest of a function that the worker was started with, if there is no file."""
    greedy: bool = False
    """Whether it takes its best action even if it is of a kind that samples, as PPO is."""

    def __post_init__(self) -> None:
        method_spec(self.method)

    @property
    def method_spec(self) -> MethodSpec:
        return method_spec(self.method)

    @property
    def is_outside(self) -> bool:
        """Whether it is somebody else's checkpoint or function."""
        return self.method == OUTSIDE

    @property
    def is_planner(self) -> bool:
        """Whether it is a reward file, which is played with no network and no pixels."""
        return self.method == PLANNER

    @property
    def has_card(self) -> bool:
        """Whether rirl trained it, so that its file holds a `PolicyCard`."""
        return self.method in METHODS

    @property
    def digest(self) -> str:
        return self.plugin or self.files[0].digest
