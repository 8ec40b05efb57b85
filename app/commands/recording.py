"""`rirl play` and `rirl import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rirl.app.commands.output import Json, print_json
from rirl.app.commands.pools import WorkerLink

GAME_HELP = "Any ALE game: pong, Pong, ALE/Pong-v5 or PongNoFrameskip-v4."
GameArgument = Annotated[str, typer.Argument(help=GAME_HELP)]
Mode = Annotated[int | None, typer.Option(help="The console's game mode.")]


def play(game: GameArgument, mode: Mode = None, worker: WorkerLink = None) -> None:
    """Play a game in the window, and record it as a demonstration."""
    from rirl.agents.atari.emulator import cartridge, shared_emulator
    from rirl.app.commands.windows import run_window
    from rirl.app.scenes.play import PlayScene
    from rirl.human.record.writer import RecordWriter

    shared_emulator(cartridge(game, mode))  # a bad game or mode is named before any window opens
    run_window(lambda window: window.open(PlayScene(window, RecordWriter.begin(game, mode))))


def import_(
    file: Annotated[
        Path, typer.Argument(help="A CSV of `action` and optional `reward`, or a jsonl export.")
    ],
    game: Annotated[str | None, typer.Option(help=f"For a CSV. {GAME_HELP}")] = None,
    mode: Mode = None,
    frame_skip: Annotated[
        int, typer.Option(min=1, help="Frames for which each row's action is held.")
    ] = 1,
    actions: Annotated[
        Literal["ale", "minimal"],
        typer.Option(help="Numbers are ALE's 18, or index the game's minimal set as in Gymnasium."),
    ] = "ale",
    start: Annotated[
        Literal["rom", "gymnasium"] | None,
        typer.Option(help="Where the log begins. By default, wherever its rewards match."),
    ] = None,
    json: Json = False,
) -> None:
    """Replay a log of joystick actions into a session, or bring back exported sessions."""
    from rirl.human.exports.jsonl import import_sessions, is_export
    from rirl.human.record.importing import BOOTS, import_actions
    from rirl.human.studies.enrolment import clashes_with

    if is_export(file):
        paths = import_sessions(file)
        names = [path.stem for path in paths]
        for clash in clashes_with(paths):
            typer.echo(clash, err=True)
        print_json({"sessions": names}) if json else typer.echo("\n".join(names))
        return
    if game is None:
        raise typer.BadParameter("a CSV of actions needs it", param_hint="--game")
    stored = import_actions(file, game, mode, frame_skip=frame_skip, actions=actions, start=start)
    name, played, boot = stored.path.stem, stored.tape.play, stored.tape.cartridge.boot
    if json:
        counts = {"frames": played.end, "score": played.score}
        print_json({"session": name, **counts, "checked": stored.checked})
        return
    typer.echo(f"{name}: {played.end:,} frames, score {played.score:,}")
    if stored.checked:
        typer.echo(f"Checked: every reward matches a replay from {BOOTS[boot]}.")
    else:
        typer.echo(
            "Nothing was checked, as the file has no rewards. It was read with "
            f"--frame-skip {frame_skip} --actions {actions}; compare the score with the real one."
        )
