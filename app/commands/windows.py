"""Runs the window for a command."""

from collections.abc import Callable, Sequence

from rirl.app.scenes.home import home
from rirl.app.ui.window import Window


def run_window(
    begin: Callable[[Window], object] = lambda _: None, plugins: Sequence[str] = ()
) -> None:
    """Open the home screen, with whatever `begin` opens on top of it."""
    window = Window(plugins)
    try:
        window.open(home(window))
        begin(window)
        window.run()
    finally:
        window.close()
