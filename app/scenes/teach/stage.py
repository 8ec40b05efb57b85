"""One phase of teaching, as it looks on screen."""

from rirl.app.scenes.teach.desk import Desk
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Scene


class Stage(Scene):
    playback: Playback | None = None
    picking = False
    """Whether the teacher wants to see the alternatives."""

    def __init__(self, desk: Desk) -> None:
        self.desk, self.teaching = desk, desk.teaching
        self.settling = 0
        """Frames for which keys are ignored, as they were meant for the stage before."""

    def answers(self) -> list[Command]:
        """The commands that are the teacher's to give. A simulated one needs no keys."""
        return []

    def commands(self) -> list[Command]:
        return self.playback.commands() if self.playback else []

    def update(self) -> None:
        if self.playback:
            self.playback.update()
            self.settling = max(0, self.settling - self.playback.started)

    def pause(self) -> None:
        if self.playback:
            self.playback.playing = False

    def retry(self) -> list[Command]:
        again = Command(("enter", "pad a"), "Try again", lambda: self.desk.order([]))
        return [again] if self.desk.failure else []

    def undo(self, *, in_footer: bool = True) -> list[Command]:
        def withdraw() -> None:
            self.teaching.undo()
            self.desk.window.say("Your last answer is withdrawn. Here is that task again.")

        command = Command(("u", "pad lb"), "Undo", withdraw, in_footer)
        return [command] if self.desk.lesson.rounds else []
