"""The options that say where work is done."""

import os
from pathlib import Path
from typing import Annotated

import typer


def use_link(file: Path | None) -> Path | None:
    if file is not None:
        from rirl.agents.remote.links import LINK_VARIABLE, chosen_worker

        os.environ[LINK_VARIABLE] = str(file)
        chosen_worker()  # a bad file is named before any window opens
    return file


WorkerLink = Annotated[
    Path | None,
    typer.Option(
        "--worker", metavar="LINK", callback=use_link, help="The link file of a `rirl worker`."
    ),
]
Workers = Annotated[int | None, typer.Option(help="Processes. [default: one a core, up to 8]")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of processes.")
]
RunsOption = Annotated[int, typer.Option(help="So many, with seeds counting up.")]
