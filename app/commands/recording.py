"""`rirl play` and `rirl import`."""

from pathlib import Path
from typing import Annotated

import typer

from rirl.app.commands.crews import WorkerLink
from rirl.app.commands.output import Json, print_json

GAME_HELP = "Any ALE game: pong, Pong, ALE/Pong-v5 or PongNoFrameskip-v4."
Game = Annotated[str, typer.Argument(help=GAME_HELP)]
Mode = Annotated[int | None, typer.Option(help="The console's game mode.")]


def play(game: Game, mode: Mode = None, worker: WorkerLink = None) -> None:
    """Play a game in the window, and record it as a demonstration."""
    from rirl.agents.atari.emulator import cartridge, shared_emulator
    from rirl.app.commands.windows import run_window
    from rirl.app.scenes.play import PlayScene
    from rirl.human.recording import Recording

    shared_emulator(cartridge(game, mode))  # a bad game or mode is named before any window opens
    run_window(lambda window: window.open(PlayScene(window, Recording.begin(game, mode))))


def import_(
    file: Annotated[
        Path, typer.Argument(help="A CSV of `action` and optional `reward`, or a jsonl export.")
    ],
    game: Annotated[str | None, typer.Option(help=f"For a CSV. {GAME_HELP}")] = None,
    mode: Mode = None,
    json: Json = False,
) -> None:
    """Replay a log of one action a frame into a session, or bring back exported sessions."""
    from rirl.human.exports.jsonl import import_sessions, is_export
    from rirl.human.importing import import_actions

    if is_export(file):
        names = [path.stem for path in import_sessions(file)]
        print_json({"sessions": names}) if json else typer.echo("\n".join(names))
        return
    if game is None:
        raise typer.BadParameter("a CSV of actions needs it", param_hint="--game")
    path, tape = import_actions(file, game, mode)
    if json:
        print_json({"session": path.stem, "frames": tape.play.end, "score": tape.play.score})
    else:
        typer.echo(f"{path.stem}: {tape.play.end:,} frames, score {tape.play.score:,}")
