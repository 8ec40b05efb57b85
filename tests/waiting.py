"""Waits that run out by the work done and not by the clock, so that a busy machine fails none."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

NAP, NAPS_A_LOOK = 0.002, 100


class Work:
    """Counts the processor time of this process and of all that it started."""

    def __init__(self):
        self._own, self._others = time.process_time(), {}
        self._others_since()

    def since(self, slept):
        """Seconds since the last call. Sleep counts only if no other process has moved on."""
        before, self._own = self._own, time.process_time()
        return self._own - before + (self._others_since() or slept)

    def _others_since(self):
        before, self._others = self._others, {}
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                self._others[child] = sum(child.cpu_times()[:2])
        return sum(used - before.get(child, 0) for child, used in self._others.items())


def wait_for(condition, seconds=120):
    """Fails after `seconds` of work, or of nothing happening at all."""
    work = None
    while seconds > 0:
        for _ in range(NAPS_A_LOOK):
            if found := condition():
                return found
            time.sleep(NAP)
        work = work or Work()
        seconds -= work.since(NAP * NAPS_A_LOOK)
    raise AssertionError("timed out")


def run(command, *, input=None, **options):
    """As `subprocess.run` does, with the output captured as text."""
    pipes = dict.fromkeys(["stdout", "stderr", *["stdin"] * (input is not None)], subprocess.PIPE)
    with (
        subprocess.Popen(command, encoding="utf-8", **pipes, **options) as process,
        ThreadPoolExecutor(1) as thread,
    ):
        output = thread.submit(process.communicate, input)
        try:
            wait_for(output.done, seconds=480)
        finally:
            process.kill()
    return subprocess.CompletedProcess(command, process.returncode, *output.result())
