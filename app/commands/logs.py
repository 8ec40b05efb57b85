"""`rirl sessions`, `rirl verify`, `rirl export` and `rirl reward`."""

from pathlib import Path
from typing import Annotated

import typer

from rirl.app.commands.output import Json, print_json, print_table

SESSION_HELP = "A session's name, a part of it, its file, or `last`."


def sessions(json: Json = False) -> None:
    """List the saved sessions, newest first."""
    from rirl.human.sessions import describe, session_paths

    listings = [describe(path) for path in session_paths()]
    if json:
        print_json(listings)
    elif listings:
        rows = [[found.session, found.kind, found.summary] for found in listings]
        print_table(["Session", "Kind", "Holds"], rows)
    else:
        typer.echo("No sessions yet. `rirl` opens the window.")


def verify(session: Annotated[str, typer.Argument(help=SESSION_HELP)], json: Json = False) -> None:
    """Replay a session's tapes and its learner, and compare. Exits 1 if they differ."""
    from rirl.human import verify as checks
    from rirl.human.sessions import counted, find_session

    path = find_session(session)
    report = checks.verify(path)
    if json:
        print_json({"session": path.stem, "ok": report.ok, **vars(report)})
    else:
        replayed = f"{counted(report.tapes, 'tape')} and {counted(report.beliefs, 'belief')}"
        typer.echo(f"{path.stem}: {'ok' if report.ok else 'DIFFERS'}; replayed {replayed}")
        for line in [*report.problems, *(f"not checked: {what}" for what in report.unchecked)]:
            typer.echo(f"  {line}")
    raise typer.Exit(0 if report.ok else 1)


def export(
    sessions: Annotated[list[str], typer.Argument(metavar="SESSION...", help=SESSION_HELP)],
    out: Annotated[Path, typer.Option(help="A new file, or for csv a new folder.")],
    kind: Annotated[str, typer.Option("--format", help="jsonl or csv.")],
    json: Json = False,
) -> None:
    """Write sessions out for other tools."""
    from rirl.human import exports
    from rirl.human.sessions import find_session

    paths = [find_session(name) for name in sessions]
    exports.export(paths, kind, out)
    if json:
        print_json({"out": str(out), "format": kind, "sessions": [path.stem for path in paths]})
    else:
        typer.echo(f"Wrote {out}")


def reward(
    session: Annotated[str, typer.Argument(help=SESSION_HELP)],
    out: Annotated[Path | None, typer.Option(help="Save it as a new JSON file.")] = None,
    json: Json = False,
) -> None:
    """Show the reward that a session taught, or save it."""
    from rirl.human.rewards import Reward

    learned = Reward.load(session)
    if out:
        learned.save(out)
        typer.echo(f"Wrote {out}", err=True)
    if json:
        print_json(learned)
    else:
        print_table(
            ["Feature", "Weight"], [[key, f"{w:+.2f}"] for key, w in learned.weights.items()]
        )
