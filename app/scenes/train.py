"""Trains inverse Q on a person's recordings, in the worker, while the window stays live."""

import os
import time
from collections.abc import Callable

from rirl.agents.atari.games import title
from rirl.agents.remote.messages import ForgetJob, Trained, TrainJob
from rirl.agents.specs.demonstrations import check_demonstrations
from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.files import data_folder, whole
from rirl.agents.specs.policies import Order, recipe_for
from rirl.agents.specs.policy_files import SUFFIX
from rirl.app.scenes.replay import PolicyShow
from rirl.app.ui import plots, theme, widgets
from rirl.app.ui.canvas import CENTRE, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.playback import minutes
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.window import Window
from rirl.human.recording import recorded_games
from rirl.human.sessions import counted

UPDATES = 10_000
VALIDATE_EVERY = 1_000


def train_command(window: Window, game: str, before: Callable[[], None] = lambda: None) -> Command:
    def begin() -> None:
        before()
        running = window.chores.get("training")
        if isinstance(running, TrainScene):
            window.say("One run at a time: this is the one under way.", theme.TEACHER)
        window.open(running if isinstance(running, TrainScene) else TrainScene(window, game))

    return Command(("t", "pad y"), "Train on my games", begin)


class TrainScene(Scene):
    """Also the window's `training` chore, so that the run goes on behind other screens."""

    title = "Train"
    help = (
        "The worker learns a policy from your recorded games by inverse soft-Q learning. It plays "
        "validation games as it goes, and the best policy is the one kept. You can leave this "
        "screen meanwhile. A run that is stopped goes on when you train on the same games again."
    )

    def __init__(self, window: Window, game: str) -> None:
        shown = recorded_games(game)
        check_demonstrations(shown, game)
        self._window, self._game = window, game
        played = minutes(sum(one.tape.play.end for one in shown))
        self._source = f"{counted(len(shown), 'game')} of yours, {played}"
        self._order = Order(
            recipe=recipe_for(
                "iq", game, UPDATES, validate_every=VALIDATE_EVERY, validation_games=4
            ),
            length=UPDATES,
            demonstrations=tuple(shown),
            threads=max(1, (os.cpu_count() or 1) - 1),  # one core stays the window's
            evaluation_games=10,
            command="trained in the window",
        )
        self.ticket = window.worker.submit(TrainJob(self._order))
        self.saved_as: str | None = None
        self._losses: list[Point] = []
        window.chores["training"] = self

    def __call__(self) -> str:
        """Keep up with the job, and return its words for the header."""
        news, window = self.ticket.progress, self._window
        if news and news.loss is not None and news.done > (self._losses or [(0, 0)])[-1][0] + 40:
            self._losses.append((news.done, news.loss))
        if self.ticket.open:
            return f"training {news.done / news.length if news else 0:.0%}"
        del window.chores["training"]
        if isinstance(self.ticket.result, Trained):
            self._save()
        elif not self.ticket.cancelled:
            window.say(f"Training failed: {self.ticket.failure}", theme.BAD)
        return ""

    @property
    def subtitle(self) -> str:
        return f"{title(self._game)}  ·  inverse Q  ·  {self._source}"

    def commands(self) -> list[Command]:
        window, name = self._window, self.saved_as
        if self.ticket.open:
            first = [Command(("c", "pad x"), "Cancel", lambda: window.worker.cancel(self.ticket))]
        elif name:
            first = [
                Command(
                    ("enter", "pad a"),
                    "Watch it play",
                    lambda: window.open(PolicyShow(window, name)),
                )
            ]
        else:
            first = [Command(("enter", "pad a"), "Save", self._save)] if self.ticket.result else []
        leave = "Leave it running" if self.ticket.open else "Back"
        return [*first, Command(("escape", "pad b"), leave, window.back)]

    def draw(self, canvas: Canvas, area: Box) -> None:
        news, (top, charts) = self.ticket.progress, area.cut_top(96)
        room = widgets.card(canvas, top, self._headline())
        share = 1.0 if self.ticket.result else news.done / news.length if news else 0.0
        widgets.progress_bar(canvas, room.centred(room.width, 10), share)
        curves = (("Validation score", news.curve if news else ()), ("Loss", self._losses))
        for (name, points), box in zip(curves, charts.columns(2), strict=True):
            room = widgets.card(canvas, box, name).inset(8)
            if not points:
                canvas.text("Nothing yet", room, theme.QUIET, CENTRE)
                continue
            low, high = (pick(y for _, y in points) for pick in (min, max))
            corners = (0, low // 1), (UPDATES, high // 1 + 1)
            plots.chart(canvas, room, points, corners, "updates", theme.AGENT)

    def _headline(self) -> str:
        news, result = self.ticket.progress, self.ticket.result
        if isinstance(result, Trained):
            ending = "Diverged and stopped" if result.diverged else "Done"
            return f"{ending}: {self.saved_as or 'the policy'} scores {result.card.score}"
        if self.ticket.failure:
            return (
                "Stopped. Training again goes on from here."
                if self.ticket.cancelled
                else self.ticket.failure
            )
        if not news or not news.done:
            return "Preparing the demonstrations…"
        left = minutes(round(60 * news.seconds * (news.length / news.done - 1)))
        return f"{news.stage.title()}: update {news.done:,} of {news.length:,}, about {left} to go"

    def _save(self) -> None:
        assert isinstance(self.ticket.result, Trained)
        name = f"{self._game}-mine-{time.strftime('%Y%m%d-%H%M%S')}"
        try:
            with whole(data_folder("policies") / f"{name}{SUFFIX}") as draft:
                draft.write_bytes(self.ticket.result.file)
        except StorageError:
            if self not in self._window.scenes:
                self._window.open(self)  # its Save key can try again
            raise
        self.saved_as = name
        self._window.worker.submit(ForgetJob(self._order))
        self._window.say(f"Training is done: {name}", theme.GOOD)
