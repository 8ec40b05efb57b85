"""A short questionnaire, one question on screen at a time."""

import time
from collections.abc import Callable
from functools import partial

import pygame

from rirl.app.scenes.study.pages import GLANCE, sheet
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import RIGHT, Canvas, line_of
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.typing import Typing
from rirl.app.ui.window import Window
from rirl.human.studies.design import QuestionsBlock
from rirl.human.studies.writer import StudyWriter

WIDTH, ROW = 804, 42
QUESTION = theme.Style(22)


def answer_room(area: Box) -> Box:
    return area.centred(WIDTH, area.height).cut_top(196)[1]


def text_box(area: Box, typing: Typing) -> Box:
    return answer_room(area).cut_top(max(280, typing.height + 2 * theme.PADDING))[0]


def draw_choice(canvas: Canvas, row: Box, key: str, words: str, *, rtl: bool) -> None:
    """Its key is at the side where the question starts."""
    width = widgets.keycap_width(canvas, key)
    cap, rest = row.cut_right(width, gap=8)[::-1] if rtl else row.cut_left(width, gap=8)
    widgets.keycap(canvas, key, cap)
    canvas.fitted(words, rest, theme.LARGE, rtl=rtl)


class Questionnaire(Scene):
    def __init__(
        self,
        window: Window,
        enrolment: StudyWriter,
        block: QuestionsBlock,
        done: Callable[[], None],
    ) -> None:
        self._window, self._enrolment, self._block, self._done = window, enrolment, block, done
        self._typing: Typing | None = None
        self._chosen: int | None = None
        answered = [n for step, n in enrolment.state.answers if step == enrolment.state.step]
        self._show(min(len(answered), len(block.question) - 1))

    def commands(self) -> list[Command]:
        answers = self._question.answers
        back = [Command(("page up", "pad lb"), "Question before", self._back)][: self._number]
        skip = Command(("tab", "pad rb"), "Rather not say", partial(self._answer, None))
        if self._typing:
            return [Command(("enter", "pad a"), "Next", self._confirm), skip, *back]
        return [
            Command(
                ("down", "pad down"), "Choose", partial(self._move, 1), shown=f"1-{len(answers)}"
            ),
            Command(("up", "pad up"), "The one above", partial(self._move, -1), False),
            *([] if self._chosen is None else [Command(("enter", "pad a"), "Next", self._confirm)]),
            skip,
            *back,
        ]

    def claim(self, key: str) -> bool:
        if self._typing:
            return self._typing.claims(key) or (self._frames < GLANCE and key == "enter")
        if picked := key in map(str, range(1, len(self._question.answers) + 1)):
            self._chosen = int(key) - 1
        return picked

    def handle(self, event: pygame.Event) -> None:
        if self._typing:
            self._typing.handle(event)

    def targets(self, area: Box) -> list[Target]:
        if self._typing:
            return [self._typing.target(text_box(area, self._typing).inset(theme.PADDING))]
        return [Target(row, partial(self._click, n)) for n, row in enumerate(self._rows(area))]

    def update(self) -> None:
        self._frames += 1
        if self._typing:
            self._typing.update()

    def close(self) -> None:
        if self._typing:
            self._typing.close()
        self._typing = None

    def draw(self, canvas: Canvas, area: Box) -> None:
        question, count = self._question, len(self._block.question)
        room = sheet(canvas, area, self._block.title or "Questions")
        canvas.text(f"{self._number + 1} of {count}", room.cut_bottom(14)[1], theme.SMALL, RIGHT)
        canvas.fitted(question.text, room.cut_top(96)[0], QUESTION)
        if self._typing:
            canvas.panel(box := text_box(area, self._typing), theme.BACKGROUND)
            self._typing.draw(canvas, box.inset(theme.PADDING))
        ends = {0: question.low, len(question.answers) - 1: question.high}
        rtl = line_of(question.text, QUESTION.face).rtl
        for n, row in enumerate(self._rows(area)):
            canvas.panel(row, theme.AGENT_DIM if n == self._chosen else theme.BACKGROUND, radius=6)
            words = question.choices[n] if question.choices else ends.get(n, "")
            draw_choice(canvas, row.inset(8, 0), str(n + 1), words, rtl=rtl)

    def _rows(self, area: Box) -> list[Box]:
        count, room = len(self._question.answers), answer_room(area)
        return room.cut_top(count * (ROW + 4))[0].rows(count, gap=4) if count else []

    def _show(self, number: int) -> None:
        self.close()
        self._number, self._question = number, self._block.question[number]
        self._shown_at, self._frames = time.monotonic(), 0
        given = self._enrolment.state.answers.get((self._enrolment.state.step, number))
        before, answers = given and given.answer, self._question.answers
        self._chosen = answers.index(before) if before in answers else None
        draft = self._enrolment.draft(number)
        keep = partial(self._enrolment.keep_draft, number)
        if not answers:
            width = WIDTH - 2 * theme.PADDING
            self._typing = Typing(self._window, width, draft or before or "", keep)

    def _move(self, rows: int) -> None:
        unchosen = -1 if rows > 0 else 0
        row = unchosen if self._chosen is None else self._chosen
        self._chosen = (row + rows) % len(self._question.answers)

    def _click(self, n: int, _: Point) -> None:
        self._chosen = n

    def _back(self) -> None:
        self._show(self._number - 1)

    def _confirm(self) -> None:
        if self._typing:
            self._answer(self._typing.text.strip() or None)
        elif self._chosen is not None:
            self._answer(self._question.answers[self._chosen])

    def _answer(self, answer: str | None) -> None:
        if self._typing:
            self._typing.keep()  # now, so that no draft is left after the answer
        seconds = time.monotonic() - self._shown_at
        self._enrolment.answer(self._number, self._question.text, answer, seconds)
        if self._number + 1 < len(self._block.question):
            self._show(self._number + 1)
        else:
            self._done()
