"""The cores that rirl may use, and helper processes that answer over their pipes."""

import ctypes
import os
import platform
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, TypeVar

import msgspec

from rirl.agents.specs.errors import RirlError

T = TypeVar("T")
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3


def cores() -> int:
    """Under Slurm or `taskset`, fewer than the machine has."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def keep_freed_memory() -> None:
    """By default glibc returns large tensors to the system, and each batch faults them in again."""
    if platform.libc_ver()[0] == "glibc":
        for option, megabytes in ((M_TRIM_THRESHOLD, 256), (M_TOP_PAD, 64), (M_MMAP_THRESHOLD, 32)):
            ctypes.CDLL(None).mallopt(option, megabytes << 20)


def python(module: str) -> list[str]:
    """The command that runs `module`. With -P, a stray numpy.py in the user's folder stays out."""
    return [sys.executable, "-P", "-m", module]


def spawn(module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """With pipes to it. Ctrl-C is for the parent, which then closes them."""
    command, pipe = [*python(module), *arguments], subprocess.PIPE
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=flags)
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0)


class Helper:
    """Runs `module`, which works between `send` and `receive`, and ends when its input does."""

    def __init__(self, module: str) -> None:
        process = spawn(module)
        weakref.finalize(self, process.communicate)
        assert process.stdin is not None
        assert process.stdout is not None
        self.pid, self._input, self._output = process.pid, process.stdin, process.stdout

    def send(self, request: object) -> None:
        with suppress(OSError):  # `receive` will tell
            write(self._input, request)

    def receive(self, kind: type[T]) -> T:
        try:
            return msgspec.msgpack.decode(read(self._output), type=kind)
        except msgspec.DecodeError as error:
            raise RirlError("a helper process died; the same command resumes") from error


def requests(kind: type[T]) -> Iterator[T]:
    """In a helper: what its parent sends."""
    while body := read(sys.stdin.buffer):
        yield msgspec.msgpack.decode(body, type=kind)


def reply(message: object) -> None:
    """In a helper: answer its parent, or end quietly if that is gone."""
    try:
        write(sys.stdout.buffer, message)
    except OSError:
        os._exit(0)


def write(pipe: IO[bytes], message: object) -> None:
    body = msgspec.msgpack.encode(message)
    pipe.write(len(body).to_bytes(4) + body)
    pipe.flush()


def read(pipe: IO[bytes]) -> bytes:
    """The next message, which is empty once the other end has closed."""
    return pipe.read(int.from_bytes(pipe.read(4)))
