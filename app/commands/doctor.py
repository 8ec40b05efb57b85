"""`rirl doctor`: tries each thing that rirl needs, and says what it found."""

from collections.abc import Callable
from contextlib import closing

import typer

from rirl.agents.specs.errors import RirlError
from rirl.app.commands.output import Json, print_json, print_table
from rirl.app.commands.pools import WorkerLink


def versions() -> str:
    from importlib.metadata import version

    from rirl.human.store.versions import versions as logged

    found = logged() | {name: version(name) for name in ("pygame-ce", "pyzmq", "torch")}
    return ", ".join(f"{name} {number}" for name, number in found.items())


def data_folder() -> str:
    from tempfile import TemporaryFile

    from rirl.agents.system import files

    folder = files.data_folder("sessions")
    with files.storing(folder), TemporaryFile(dir=folder.parent) as probe:
        probe.write(b"rirl")
    return str(folder.parent)


def display() -> str:
    from rirl.app.ui.display import start_video

    return start_video()


def sound() -> str:
    from rirl.app.ui.speaker import Speaker

    if trouble := Speaker().trouble:
        raise RirlError(f"play will be silent: {trouble}")
    return "ready"


def worker() -> str:
    from rirl.agents.remote.client import Worker
    from rirl.agents.remote.messages import PlanJob
    from rirl.agents.specs.worlds import Query

    with closing(Worker()) as link:
        link.finish(link.submit(PlanJob(Query("freeway", 0, 0, (0.0,) * 6))))
    return "answered, and planned a Freeway task in the emulator"


def device() -> str:
    from rirl.agents.deep.devices import faults, has_bfloat16, pick_device

    found = pick_device()
    chosen = f"{found.type}, training in {'bfloat16' if has_bfloat16(found) else 'float32'}"
    if found.type == "cpu" and faults():
        raise RirlError("; ".join([*faults(), f"using the {chosen}"]))
    return chosen


CHECKS: tuple[Callable[[], str], ...] = (versions, data_folder, display, sound, worker, device)
NEEDED = ("data_folder", "worker")
"""Without a display or sound, every command but the window's still works."""


def doctor(worker: WorkerLink = None, json: Json = False) -> None:
    """Check the data folder, display, sound, worker and device. Exits 1 if rirl cannot work."""
    results: dict[str, tuple[bool, str]] = {}
    for check in CHECKS:
        try:
            results[check.__name__] = True, check()
        except RirlError as error:
            results[check.__name__] = False, str(error)
    usable = all(results[name][0] for name in NEEDED)
    if json:
        checks = {name: {"ok": ok, "found": found} for name, (ok, found) in results.items()}
        print_json({"ok": usable, "checks": checks})
    else:
        rows = [[name, "ok" if ok else "NO", found] for name, (ok, found) in results.items()]
        print_table(["Check", "", "Found"], rows)
    raise typer.Exit(0 if usable else 1)
