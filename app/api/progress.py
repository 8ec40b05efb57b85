"""Progress and remarks go to standard error, and only if they are asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

RESUMABLE = "Stopped. The same command goes on from here."


class ProgressBar(Progress):
    def __init__(self, shown: bool) -> None:
        console = Console(stderr=True, quiet=not shown)
        drawn = shown and (console.is_terminal or console.is_jupyter)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        super().__init__(*columns, console=console, transient=True, disable=not drawn)

    def say(self, text: str) -> None:
        if not self.console.quiet:
            self.console.out(text, highlight=False)

    @contextmanager
    def if_stopped(self, remark: str = RESUMABLE) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.say(remark)
            raise
