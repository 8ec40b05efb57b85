"""`rirl worker`."""

from pathlib import Path
from typing import Annotated

import typer

LINK = Path("rirl-link.json")


def worker(
    plugins: Annotated[
        list[str] | None,
        typer.Argument(metavar="[py:FILE.py:FUNCTION...]", help="Code that its jobs may run."),
    ] = None,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="0.0.0.0:5577 lets other machines in.")
    ] = "127.0.0.1:5577",
    link: Annotated[Path, typer.Option(help="Its link file, made if it is missing.")] = LINK,
) -> None:
    """Serve a window or a command on another machine, which needs only a copy of the link file."""
    import os

    from rirl.agents.remote.links import kept_keys, reachable, write_link
    from rirl.agents.system.plugins import allow
    from rirl.agents.worker.server import Server

    allow(plugins or ())
    own, keys = kept_keys(link)
    server = Server(keys, f"tcp://{listen}")
    write_link(link, own, reachable(server.address))
    typer.echo(f"Listening on {server.address}. Whoever has {link} can use this worker:")
    typer.echo(f"copy it to your laptop, and run: rirl --worker {link.name}")
    try:
        server.serve()
    except KeyboardInterrupt:
        os._exit(130)  # its threads may be in mid-job, and training resumes from a checkpoint
