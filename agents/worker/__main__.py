"""The worker that a window starts: `launcher.WorkerProcess` is the other end of its pipes."""

import os
import sys
import threading

import msgspec

from rirl.agents.remote.messages import Keys
from rirl.agents.system.plugins import allow
from rirl.agents.worker.server import Server


def exit_with_parent(pipe: int) -> None:
    """However the parent ends, the system closes its end of the pipe."""
    os.read(pipe, 1)
    os._exit(0)


def main() -> None:
    line = sys.stdin.buffer.readline()
    if not line:
        return
    # On Windows, loading a library hangs while another thread waits on the standard input.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=exit_with_parent, args=[pipe], daemon=True).start()
    if sys.platform != "win32":
        os.nice(5)  # the window's frames come first; on Windows, `spawn` sees to that
    allow(sys.argv[1:])
    server = Server(msgspec.json.decode(line, type=Keys))
    print(server.address, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server.serve()


main()
