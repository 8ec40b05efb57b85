"""Runs the window for a command."""

from collections.abc import Callable

from rirl.app.scenes.home import home
from rirl.app.ui.window import Window


def run_window(begin: Callable[[Window], object] = lambda _: None) -> None:
    """Open the home screen, with whatever `begin` opens on top of it."""
    window = Window()
    try:
        window.open(home(window))
        begin(window)
        window.run()
    finally:
        window.close()
