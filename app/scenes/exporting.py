"""The keys that export a session or a clip. Another process does it, so no frame is late."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from typer import launch

from rirl.agents.play.rewards import Reward
from rirl.agents.specs.errors import RirlError
from rirl.agents.system.files import data_folder
from rirl.agents.system.processes import python
from rirl.app.scenes.menu import Item, Menu
from rirl.app.ui import theme
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.store.log import SessionLog

CLIP_SECONDS = 10
FILES = {
    "html": ("report.html", "A report with plots and pictures, in one file"),
    "csv": ("csv", "Tidy tables, for a spreadsheet, R or pandas"),
    "jsonl": ("events.jsonl", "Every event. `rirl import` reads it back"),
    "npz": ("arrays.npz", "Frames, actions, rewards and beliefs, for NumPy"),
    "minari": ("minari-v0", "Your play as a Minari dataset"),
    "video": ("video.mp4", "Every game as a film"),
}


class Exporting:
    """A chore that runs `rirl export` for each of `jobs`: (format, file, more options)."""

    def __init__(self, window: Window, session: Path, *jobs: tuple[str, ...]) -> None:
        self.folder = data_folder("exports") / f"{session.stem}-at-{time.strftime('%Y%m%d-%H%M%S')}"
        self._window, self._name = window, f"{self.folder.name} {jobs}"
        if self._name in window.chores:  # a second press within the second has nothing to add
            return
        command = [*python("rirl.app.cli"), "export", str(session.resolve())]
        self._processes = [
            subprocess.Popen(
                [*command, "--format", kind, "--out", str(self.folder / file), *more],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
            for kind, file, *more in jobs
        ]
        window.chores[self._name] = self

    def __call__(self) -> str:
        if any(process.poll() is None for process in self._processes):
            return "exporting"
        del self._window.chores[self._name]
        complaints = [(process.communicate()[1], process.returncode) for process in self._processes]
        if failures := [words.strip() or "it was stopped" for words, code in complaints if code]:
            self._window.say(failures[0].splitlines()[-1].removeprefix("rirl: "), theme.BAD)
        else:
            show = Command(("o",), "Open that folder", partial(reveal, self.folder), False)
            self._window.say(f"Exported to {self.folder}  ·  O opens it", theme.GOOD, show)
        return ""


def reveal(folder: Path) -> None:
    if sys.platform == "win32":
        os.startfile(folder)  # Typer's way needs a program that Windows lacks
    elif launch(str(folder)):
        raise RirlError(f"no file manager could be started for {folder}")


def export_session(window: Window, session: Path, *kinds: str) -> None:
    Exporting(window, session, *((kind, FILES[kind][0]) for kind in kinds or ("jsonl", "csv")))


def choose_export(window: Window, session: Path, game: str) -> None:
    def run(kind: str) -> None:
        export_session(window, session, kind)
        window.back()

    items = [Item(kind, note, partial(run, kind), game=game) for kind, (_, note) in FILES.items()]
    window.open(Menu(window, "Export", session.stem, lambda: items))


def export_command(window: Window, log: SessionLog, *, in_footer: bool) -> Command:
    def run() -> None:
        log.flush()
        export_session(window, log.path)

    keys = ("e", "pad y") if in_footer else ("e",)
    return Command(keys, "Export the log", run, in_footer, expert=True)


def save_clip(window: Window, session: Path, number: int, frame: int, frame_rate: int) -> None:
    """The ten seconds of game or task `number` that lead up to `frame`."""
    clip = f"{number}:{max(0, frame - CLIP_SECONDS * frame_rate)}-{frame}"
    Exporting(window, session, ("video", "clip.mp4", "--clip", clip))


def keep_reward(window: Window, reward: Reward) -> None:
    path = data_folder("rewards") / f"{reward.world}-{time.strftime('%Y%m%d-%H%M%S')}.json"
    reward.save(path)
    window.say(f"Saved {path}", theme.GOOD)
