"""The list of sessions, from which each can be resumed, replayed or exported."""

from functools import partial
from pathlib import Path

from rirl.agents.atari.games import title
from rirl.agents.specs.errors import InputError
from rirl.app.scenes.exporting import export_session
from rirl.app.scenes.menu import Item, Menu
from rirl.app.scenes.play import PlayScene
from rirl.app.scenes.replay import ReplayScene
from rirl.app.scenes.teach.scene import TeachScene
from rirl.app.scenes.train import train_command
from rirl.app.scenes.watch.replay import WatchReplay, watch_on
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.recording import Recording, demonstrations_in
from rirl.human.sessions import Listing, describe, session_paths
from rirl.human.teaching import Teaching


def sessions_menu(window: Window) -> Menu:
    return Menu(
        window, "Sessions", "", lambda: (session_item(window, describe(p)) for p in session_paths())
    )


def session_item(window: Window, listing: Listing) -> Item:
    path, recorded = Path(listing.path), listing.kind == "recording"
    commands = [Command(("e", "pad rb"), "Export the log", partial(export_session, window, path))]
    if recorded:
        go_on = Command(("p", "pad x"), "Play on", partial(resume, window, path))
        commands += [go_on, train_command(window, listing.world)]
    elif listing.kind == "watching":
        commands += [Command(("p", "pad x"), "Watch on", partial(watch_on, window, path))]
    else:
        commands += [
            Command(("r", "pad x"), "Replay demonstrations", partial(replay, window, path))
        ]
    return Item(
        f"{title(listing.world)}: {listing.kind}".removeprefix(": "),
        f"{listing.started[:16].replace('T', ' ')}  ·  {listing.summary}",
        partial(replay if recorded else resume, window, path),
        listing.summary if listing.kind == "damaged" else f"Session {listing.session}",
        listing.world,
        tuple(commands),
    )


def replay(window: Window, path: Path) -> None:
    games = demonstrations_in(path)
    if not games:
        raise InputError("this session holds no Atari play to replay")
    window.open(ReplayScene(window, path.stem, games))


def resume(window: Window, path: Path) -> None:
    listing = describe(path)
    if listing.kind == "recording":
        window.open(PlayScene(window, Recording.resume(path)))
    elif listing.kind == "watching":
        window.open(WatchReplay(window, path))
    elif listing.world == "bandit":
        raise InputError("a bandit session has nothing to look at, but it can be exported")
    else:
        window.open(TeachScene(window, Teaching.resume(path)))
