"""The live watch under each attack: frames a second, and how soon a new strength shows.

    xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python benchmarks/watching.py [--delay SECONDS]

A frame counts only if both games moved on in it. With a delay, the worker is a `rirl worker`
behind a proxy that holds each message back that long, each way.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rirl.agents.remote.casting import attack_named, players_named
from rirl.app.scenes.home import home
from rirl.app.scenes.watch.scene import watch
from rirl.app.ui.display import Metronome
from rirl.app.ui.window import Window

ATTACKS = "gaussian", "direction", "fgsm", "pgd", "pgd-l2", "worst", "random", "sticky"
FRAMES, CHANGES = 300, 8


def measure(window, live, attack):
    metronome, timeline, waits = Metronome(), live.timeline, []

    def tick():
        window.tick()
        metronome.wait()

    def change(strength):
        began = time.perf_counter()
        live.attacks.choose(wanted := replace(attack, strength=strength))
        while any(not (now := timeline.now(pane)) or now[1] != wanted.setting for pane in (0, 1)):
            tick()
        return time.perf_counter() - began

    change(attack.strength)
    first, began = timeline.playback.frame, time.perf_counter()
    for _ in range(FRAMES):
        tick()
    rate = (timeline.playback.frame - first) / (time.perf_counter() - began)
    for n in range(CHANGES):
        for _ in range(10 + n):
            tick()
        waits.append(1000 * change(attack.strength * (0.5 + n / 20)))
    print(
        f"{attack.kind}: {rate:.1f} a second; "
        f"a change shows in {np.median(waits):.0f} ms, at most {max(waits):.0f}"
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("attacks", nargs="*", default=ATTACKS)
    parser.add_argument("--delay", type=float)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = os.environ["RIRL_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        if options.delay:
            sys.path.append(str(Path(__file__).parent.parent / "tests"))
            from links import Proxy, serving

            stack.enter_context(serving(link := Path(folder) / "link.json"))
            os.environ["RIRL_WORKER"] = str(Proxy(link, options.delay).link)
        window = stack.enter_context(closing(Window()))
        window.open(home(window))
        live = watch(window, players_named(["pong-dqn", "pong-iq"]), seed=0).live
        for name in options.attacks:
            live.begin()
            measure(window, live, attack_named(name, None))


if __name__ == "__main__":
    main()
