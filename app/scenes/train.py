"""Trains inverse Q on a person's recordings, in the worker, while the window stays live."""

import time
from collections.abc import Callable, Sequence

from rirl.agents.atari.games import frame_rate, title
from rirl.agents.policies.demonstrations import check_demonstrations
from rirl.agents.policies.files import SUFFIX
from rirl.agents.remote.links import chosen_worker
from rirl.agents.remote.messages import ForgetJob, Trained, TrainJob
from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.policies import TrainConfig, recipe_for
from rirl.agents.system.files import data_folder, whole
from rirl.agents.system.processes import cores
from rirl.app.scenes.replay import PolicyShow
from rirl.app.ui import plots, theme, widgets
from rirl.app.ui.canvas import CENTRE, Canvas
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Scene
from rirl.app.ui.window import Window
from rirl.human.sessions.demonstrations import recorded_games
from rirl.human.words import counted, minutes

UPDATES = 10_000
VALIDATE_EVERY = 1_000
PLAYING = {"validating": "Playing validation games…", "scoring": "Scoring the finished policy…"}


def train_command(window: Window, game: str, before: Callable[[], None] = lambda: None) -> Command:
    def begin() -> None:
        before()
        open_training(window, lambda: train_on_recordings(window, game))

    return Command(("t", "pad y"), "Train on my games", begin, expert=True)


def open_training(window: Window, begin: Callable[[], "TrainScene"]) -> None:
    """Begin a run, unless one is under way or its result has not been seen."""
    running = window.chores.get("training")
    if isinstance(running, TrainScene) and running.ticket.open:
        window.say("One run at a time: this is the one under way.", theme.TEACHER)
    window.open(running if isinstance(running, TrainScene) else begin())


def training_threads() -> int | None:
    """One stays the window's. A worker on another machine takes all of its own."""
    return None if chosen_worker() else max(1, cores() - 1)


def train_on_recordings(window: Window, game: str) -> "TrainScene":
    recordings = recorded_games(game)
    check_demonstrations(recordings, game)
    played = minutes(sum(one.tape.play.end for one in recordings), frame_rate(game))
    config = TrainConfig(
        recipe=recipe_for("iq", game, UPDATES, validate_every=VALIDATE_EVERY, validation_games=4),
        length=UPDATES,
        demonstrations=tuple(recordings),
        threads=training_threads(),
        evaluation_games=10,
        command="trained in the window",
    )
    source = f"inverse Q  ·  {counted(len(recordings), 'game')} of yours, {played}"
    return TrainScene(window, config, source, "mine")


class TrainScene(Scene):
    """Also the window's `training` chore, so that the run goes on behind other screens."""

    title = "Train"
    help = (
        "The worker learns a policy from your recorded games by inverse soft-Q learning. It plays "
        "validation games as it goes, and the best policy is the one kept. You can leave this "
        "screen meanwhile. A run that is stopped goes on when you train on the same games again."
    )

    def __init__(self, window: Window, config: TrainConfig, source: str, tag: str) -> None:
        """`tag` goes into the new policy's name."""
        self.window, self._config, self._source, self._tag = window, config, source, tag
        self.ticket = window.worker.submit(TrainJob(config))
        self.saved_as: str | None = None
        self._losses: list[Point] = []
        self._finished = False
        window.chores["training"] = self

    def __call__(self) -> str:
        """Keep up with the job, and return its words for the header."""
        news, window = self.ticket.progress, self.window
        if news and news.loss is not None and news.done > (self._losses or [(0, 0)])[-1][0] + 40:
            self._losses.append((news.done, news.loss))
        if self.ticket.open:
            return f"training {news.done / news.length if news else 0:.0%}"
        if self._finished and self not in window.scenes:
            return "R shows the repair"
        del window.chores["training"]
        if self._finished:
            return ""
        self._finished = True
        if isinstance(self.ticket.result, Trained):
            self.finish(self.ticket.result)
        elif not self.ticket.cancelled:
            window.say(f"Training failed: {self.ticket.failure}", theme.BAD)
        return ""

    @property
    def subtitle(self) -> str:
        return f"{title(self._config.recipe.game)}  ·  {self._source}"

    def commands(self) -> list[Command]:
        window, result = self.window, self.ticket.result
        first = self.result_commands(result) if isinstance(result, Trained) else []
        if self.ticket.open:
            first = [Command(("c", "pad x"), "Cancel", lambda: window.worker.cancel(self.ticket))]
        leave = "Leave it running" if self.ticket.open else "Back"
        return [*first, Command(("escape", "pad b"), leave, window.back)]

    def result_commands(self, trained: Trained) -> list[Command]:
        window, name = self.window, self.saved_as
        if name is None:
            return [Command(("enter", "pad a"), "Save", self.save)]

        def show() -> None:
            window.open(PolicyShow(window, name))

        return [Command(("enter", "pad a"), "Watch it play", show)]

    def finish(self, trained: Trained) -> None:
        self.save()

    def outcome(self, trained: Trained) -> str:
        ending = "Diverged and stopped" if trained.diverged else "Done"
        return f"{ending}: {self.saved_as or 'the policy'} scores {trained.card.score}"

    def draw(self, canvas: Canvas, area: Box) -> None:
        news, (top, charts) = self.ticket.progress, area.cut_top(96)
        room = widgets.card(canvas, top, self._headline())
        share = 1.0 if self.ticket.result else news.done / news.length if news else 0.0
        widgets.progress_bar(canvas, room.centred(room.width, 10), share)
        curves: list[tuple[str, Sequence[Point]]] = [
            ("Validation score", news.curve if news else ()),
            ("Loss", self._losses),
        ]
        curves = curves[self._config.recipe.validate_every >= self._config.length :]
        for (name, points), box in zip(curves, charts.columns(len(curves)), strict=True):
            room = widgets.card(canvas, box, name).inset(8)
            if not points:
                canvas.text("Nothing yet", room, theme.QUIET, CENTRE)
                continue
            low, high = (pick(y for _, y in points) for pick in (min, max))
            corners = (0, low // 1), (self._config.length, high // 1 + 1)
            plots.chart(canvas, room, points, corners, "updates", theme.AGENT)

    def _headline(self) -> str:
        news, result = self.ticket.progress, self.ticket.result
        if isinstance(result, Trained):
            return self.outcome(result)
        if self.ticket.failure:
            stopped = "Stopped. Training again goes on from here."
            return stopped if self.ticket.cancelled else self.ticket.failure
        if not news or not news.done:
            return "Preparing the demonstrations…"
        if news.stage in PLAYING:
            return PLAYING[news.stage]
        left = minutes(round(60 * news.seconds * (news.length / news.done - 1)))
        return f"{news.stage.title()}: update {news.done:,} of {news.length:,}, about {left} to go"

    def save(self) -> None:
        assert isinstance(self.ticket.result, Trained)
        name = f"{self._config.recipe.game}-{self._tag}-{time.strftime('%Y%m%d-%H%M%S')}"
        try:
            with whole(data_folder("policies") / f"{name}{SUFFIX}") as draft:
                draft.write_bytes(self.ticket.result.file)
        except StorageError:
            if self not in self.window.scenes:
                self.window.open(self)  # its Save key can try again
            raise
        self.saved_as = name
        self.window.worker.submit(ForgetJob(self._config))
        self.window.say(f"Training is done: {name}", theme.GOOD)
