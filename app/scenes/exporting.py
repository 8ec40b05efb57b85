"""The key that exports the open session."""

import time
from pathlib import Path

from rirl.agents.specs.files import data_folder
from rirl.app.ui import theme
from rirl.app.ui.scene import Command
from rirl.app.ui.window import Window
from rirl.human.exports import export
from rirl.human.log import SessionLog


def export_session(window: Window, session: Path) -> None:
    folder = data_folder("exports") / f"{session.stem}-at-{time.strftime('%Y%m%d-%H%M%S')}"
    if not folder.exists():  # a second press within the second has nothing to add
        export([session], "jsonl", folder / "events.jsonl")
        export([session], "csv", folder / "csv")
    window.say(f"Exported to {folder}", theme.GOOD)


def export_command(window: Window, log: SessionLog, *, in_footer: bool) -> Command:
    def run() -> None:
        log.flush()
        export_session(window, log.path)

    return Command(("e", "pad y") if in_footer else ("e",), "Export the log", run, in_footer)
