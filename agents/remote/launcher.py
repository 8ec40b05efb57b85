"""Starts a worker on this machine, with fresh keys, that cannot outlive its parent."""

import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

import msgspec
import zmq

from rirl.agents.remote.messages import MAX_MESSAGE_BYTES, Keys


class WorkerProcess:
    """The worker prints its address, and exits when its standard input closes."""

    def __init__(self, plugins: Sequence[str] = ()) -> None:
        self.address: str | None = None
        """None until it listens."""
        self._worker_public, worker_secret = zmq.curve_keypair()
        self._public, self._secret = zmq.curve_keypair()
        self._process = subprocess.Popen(
            # -P: a stray numpy.py in the user's folder must not be imported.
            [sys.executable, "-P", "-m", "rirl.agents.worker", *plugins],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            process_group=0,  # Ctrl-C is for the parent, which then stops the worker
        )
        keys = Keys(worker_secret.decode(), self._public.decode())
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # `alive` will tell
            self._process.stdin.write(msgspec.json.encode(keys) + b"\n")
        threading.Thread(target=self._read_address, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def connect(self) -> zmq.Socket[bytes]:
        assert self.address is not None
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        socket.curve_serverkey = self._worker_public
        socket.curve_publickey, socket.curve_secretkey = self._public, self._secret
        socket.linger, socket.maxmsgsize = 0, MAX_MESSAGE_BYTES
        socket.connect(self.address)
        return socket

    def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        self._process.kill()
        self._process.wait()

    def _read_address(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            self.address = pipe.readline().decode().strip() or None
