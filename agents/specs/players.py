"""Any policy, as a worker takes it."""

import hashlib
from typing import Literal

from msgspec import Struct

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
    """Any policy: rirl's own, a checkpoint from elsewhere, or a user's Python function."""

    name: str
    """For people to read. It holds no folder."""
    game: str
    pipeline: PipelineName
    method: str
    """How it was trained, or `outside`."""
    files: tuple[File, ...] = ()
    plugin: str = ""
    """The digest of a function that the worker was started with, if there is no file."""

    @property
    def digest(self) -> str:
        return self.plugin or self.files[0].digest
