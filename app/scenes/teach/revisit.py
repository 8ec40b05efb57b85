"""A doubted answer beside one that it clashes with. Nothing is withdrawn until the person says."""

import time
from functools import partial

from rirl.agents.specs.plans import PlayedPlan
from rirl.app.scenes.teach.brief import BRIEF_HEIGHT
from rirl.app.scenes.teach.changes import draw_changes
from rirl.app.scenes.teach.desk import Desk
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene
from rirl.human.store.log import SessionLog
from rirl.human.teach.clashes import ClashSearch, Preference
from rirl.human.teach.comparison import changes

SEARCH_SECONDS = 0.006
"""Of each frame."""
SEARCHING = "Looking for the answers that it clashes with…"
ALONE = (
    "No single answer clashes with it. It does not fit what the agent believed at the start, "
    "together with all that it has been told since."
)


class AnswerView:
    def __init__(self, desk: Desk, said: Preference, heading: str) -> None:
        self._desk, self.said, self._heading = desk, said, heading
        self._offer = said.answer.attempt.played_offer
        assert isinstance(said.passed_over, PlayedPlan)
        assert isinstance(said.chosen, PlayedPlan)
        self.playback = desk.playback(self._offer, [said.passed_over, said.chosen])

    def draw(self, canvas: Canvas, box: Box) -> None:
        said, accepted = self.said, self.said.answer.judged.verdict == "accepted"
        top, rest = box.cut_top(28, gap=6)
        did = "you said that its plan was fine" if accepted else "you preferred another plan"
        canvas.text(f"{self._heading}: in task {said.number + 1} {did}", top, theme.HEADING)
        brief, rest = rest.cut_top(BRIEF_HEIGHT)
        self._desk.draw_brief(canvas, brief, self._offer)
        pictures, words = rest.cut_top(min(rest.height - 200, box.width * 3 / 8 + 32))
        other = "AGENT'S PLAN" if said.passed_over == self._offer.proposal else "ANOTHER PLAN"
        labels = (other, theme.AGENT), ("ACCEPTED" if accepted else "YOUR CHOICE", theme.TEACHER)
        for n, picture in enumerate(pictures.columns(2)):
            self.playback.draw(canvas, picture, *labels[n], n)
        room = widgets.card(canvas, words, "The plan on the right, against the one on the left")
        draw_changes(canvas, room, changes(self._desk.features, said.passed_over, said.chosen))


class Revisit(Scene):
    title = "Revisit"
    help = (
        "The agent cannot find weights that fit all of your answers, so it gives little weight to "
        "the one on the left. Either of the two may be the slip. Answering a task again withdraws "
        "your answer to that task alone. If you meant them both, keep them."
    )

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._doubt(0)

    @property
    def subtitle(self) -> str:
        return self._search.words

    @property
    def log(self) -> SessionLog:
        return self._desk.teaching.log

    def commands(self) -> list[Command]:
        keys = ("1", "pad x"), ("2", "pad y")
        commands = [
            Command(key, f"Answer task {view.said.number + 1} again", partial(self._redo, view))
            for key, view in zip(keys, self.views, strict=False)
        ]
        if len(self._search.clashes or ()) > 1:
            turn = partial(self._compare, self._other + 1)
            commands.append(Command(("tab", "pad right"), "Next clash", turn))
        if len(self._desk.lesson.doubted) > 1:
            turn = partial(self._doubt, self._doubted + 1)
            commands.append(Command(("down", "pad down"), "Next doubted answer", turn))
        playing = self.views[0].playback.playing
        return [
            *commands,
            Command(("space", "pad start"), "Pause" if playing else "Play", self._toggle),
            Command(("escape", "v", "pad b"), "Keep my answers", self._desk.window.back),
        ]

    def update(self) -> None:
        if self._search.clashes is None:
            deadline = time.perf_counter() + SEARCH_SECONDS
            for _ in self._search.steps:
                if time.perf_counter() > deadline:
                    break
            self._compare(0)
        for view in self.views:
            view.playback.update()
            if not view.playback.started:
                return  # one at a time, so that finding their starts does not stall the window

    def pause(self) -> None:
        for view in self.views:
            view.playback.playing = False

    def draw(self, canvas: Canvas, area: Box) -> None:
        columns = area.columns(2, gap=theme.MARGIN)
        for view, column in zip(self.views, columns, strict=False):
            view.draw(canvas, column)
        if len(self.views) == 1:
            words = SEARCHING if self._search.clashes is None else ALONE
            canvas.paragraph(words, widgets.card(canvas, columns[1], "Why it is doubted"))

    def _doubt(self, place: int) -> None:
        lesson = self._desk.lesson
        self._doubted = place % len(lesson.doubted)
        self._search = ClashSearch(lesson, lesson.doubted[self._doubted])
        self.views = [AnswerView(self._desk, self._search.doubted, "Doubted")]

    def _compare(self, place: int) -> None:
        if others := self._search.clashes:
            self._other = place % len(others)
            self.views[1:] = [AnswerView(self._desk, others[self._other], "It clashes with")]

    def _toggle(self) -> None:
        for view in self.views:
            view.playback.toggle()

    def _redo(self, view: AnswerView) -> None:
        self._desk.teaching.undo(view.said.number)
        self._desk.window.back()
        self._desk.window.say(f"Your answer to task {view.said.number + 1} is withdrawn.")
