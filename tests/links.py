"""A `rirl worker` on loopback, and a proxy that delays or cuts the way to it."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from queue import SimpleQueue


@contextmanager
def serving(link, address="127.0.0.1:*"):
    command = [sys.executable, "-m", "rirl.app.cli", "worker", "--link", link, "--listen", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=link.parent) as process:
        try:
            assert b"Listening" in process.stdout.readline()
            yield process
        finally:
            process.kill()


class Proxy:
    """Writes a link file that leads through it. Each way takes `delay` seconds."""

    def __init__(self, link, delay):
        self.open, self.link, self._delay, self._ends = True, link.with_stem("delayed"), delay, []
        self._listener, fields = (
            socket.create_server(("127.0.0.1", 0)),
            json.loads(link.read_text(encoding="utf-8")),
        )
        self._target = "127.0.0.1", int(fields["address"].rpartition(":")[2])
        address = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self.link.write_text(json.dumps(fields | {"address": address}))
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.open = False
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            near = self._listener.accept()[0]
            if not self.open:
                near.close()
                continue
            self._ends += [near, far := socket.create_connection(self._target)]
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                queue = SimpleQueue()
                threading.Thread(target=self._take, args=(source, queue), daemon=True).start()
                threading.Thread(target=self._give, args=(sink, queue), daemon=True).start()

    def _take(self, source, queue):
        with suppress(OSError):
            while data := source.recv(2**20):
                queue.put((time.monotonic() + self._delay, data))

    def _give(self, sink, queue):
        with suppress(OSError):
            while True:
                due, data = queue.get()
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
