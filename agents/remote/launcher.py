"""Starts a worker on this machine, with fresh keys, that cannot outlive its parent."""

import threading
from collections.abc import Sequence
from contextlib import suppress

import msgspec
import zmq
from msgspec.structs import replace

from rirl.agents.remote.links import connect, fresh_keys
from rirl.agents.system.processes import spawn


class WorkerProcess:
    """The worker prints its address, and exits when its standard input closes."""

    def __init__(self, plugins: Sequence[str] = ()) -> None:
        self.address: str | None = None
        """None until it listens."""
        self.link, keys = fresh_keys()
        self._process = spawn("rirl.agents.worker", *plugins)
        assert self._process.stdin is not None
        with suppress(OSError):  # `alive` will tell
            self._process.stdin.write(msgspec.json.encode(keys) + b"\n")
            self._process.stdin.flush()
        threading.Thread(target=self._read_address, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def connect(self) -> zmq.Socket[bytes]:
        assert self.address is not None
        return connect(replace(self.link, address=self.address))

    def stop(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # it may have died with its keys unread
            self._process.stdin.close()
        self._process.kill()
        self._process.wait()

    def _read_address(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            self.address = pipe.readline().decode().strip() or None
