"""Leads one participant through a study, from consent to thanks."""

from functools import partial

import pygame

from rirl.app.scenes.study.blocks import BlockTimer, briefing, open_block
from rirl.app.scenes.study.pages import Pages
from rirl.app.scenes.study.questionnaire import Questionnaire
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.window import Window
from rirl.human.studies import design
from rirl.human.studies.clock import StudyClock
from rirl.human.studies.study import Study
from rirl.human.studies.writer import StudyWriter

ENTER = ("enter", "pad a")


class StudyScene(Scene):
    title = "Study"
    help = "Everything is saved as you go. You may stop at any time: just tell the experimenter."

    def __init__(
        self, window: Window, study: Study, participant: str, enrolment: StudyWriter | None
    ) -> None:
        """Nothing is stored of a participant without an `enrolment` until they consent."""
        self._window, self._study, self._participant = window, study, participant
        self.enrolment = enrolment
        self._timer: BlockTimer | None = None
        window.participant, window.blind = True, study.design.hide_belief
        window.allows_slow_motion = study.design.slow_motion
        answers = [
            Command(("y", "pad x"), "I agree", self._enrol),
            Command(("n", "pad b"), "I do not agree", window.quit),
        ]
        self.screen: Scene = Pages("Consent", study.design.consent, answers)
        if enrolment:
            words = f"This goes on where participant {enrolment.state.setup.participant} stopped."
            self.screen = Pages("Welcome back", words, [Command(ENTER, "Go on", self._show_step)])

    @property
    def subtitle(self) -> str:
        if not self.enrolment or self.enrolment.state.finished:
            return ""
        return f"part {self.enrolment.state.step + 1} of {len(self.enrolment.steps)}"

    def commands(self) -> list[Command]:
        return self.screen.commands()

    def targets(self, area: Box) -> list[Target]:
        return self.screen.targets(area)

    def claim(self, key: str) -> bool:
        return self.screen.claim(key)

    def handle(self, event: pygame.Event) -> None:
        self.screen.handle(event)

    def update(self) -> None:
        self.screen.update()

    def draw(self, canvas: Canvas, area: Box) -> None:
        self.screen.draw(canvas, area)

    def uncover(self) -> None:
        """The block has closed: it is over, or the participant has stepped out of it."""
        timer, self._timer = self._timer, None
        self._window.chores.pop("clock", None)
        self._window.speed, self._window.notice = 1.0, None
        if timer and self.enrolment:
            timer.clock.save()
            if timer.clock.timed_out:  # keys meant for the block must answer no question
                self.enrolment.complete()
                go_on = Command(ENTER, "Go on", self._show_step)
                self.screen = Pages("Time is up", "That part is over, and saved.", [go_on])
            else:
                (self._complete if timer.over else self._show_step)()

    def close(self) -> None:
        self.screen.close()
        if self.enrolment:
            self.enrolment.log.close()

    def _enrol(self) -> None:
        self.enrolment = StudyWriter.begin(self._study, self._participant)
        self._show_step()

    def _complete(self) -> None:
        assert self.enrolment is not None
        if isinstance(self.enrolment.step.block, design.InstructionsBlock | design.QuestionsBlock):
            self._page_clock.finish_page()
        self.enrolment.complete()
        self.screen.close()
        self._show_step()

    def _show_step(self) -> None:
        enrolment = self.enrolment
        assert enrolment is not None
        if enrolment.state.finished:
            end = Command(("escape", "pad b"), "Close", self._window.quit)
            self.screen = Pages("Thank you", self._study.design.debrief, [end])
            return
        self._page_clock = StudyClock(enrolment)
        match block := enrolment.step.block:
            case design.InstructionsBlock(text=text):
                go_on = Command(ENTER, "Go on", self._complete)
                self.screen = Pages(block.title or "Instructions", text, [go_on])
            case design.QuestionsBlock():
                self.screen = Questionnaire(self._window, enrolment, block, self._complete)
            case _:
                practice = " This is practice, and does not count." * block.practice
                words = f"{briefing(block)}{practice}\n\n? shows help, and stops the clock."
                begin = Command(
                    ENTER, "Go on" if enrolment.spent else "Begin", partial(self._open, enrolment)
                )
                heading = "Paused" if enrolment.spent else block.title or "Ready?"
                self.screen = Pages(heading, words, [begin])

    def _open(self, enrolment: StudyWriter) -> None:
        scene, done = open_block(self._window, enrolment)
        self._timer = BlockTimer(self._window, StudyClock(enrolment), done)
        self._window.chores["clock"] = self._timer
        self._window.open(scene)
