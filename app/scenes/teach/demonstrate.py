"""The teacher plays on from the flagged state, to the frame where the proposal ends."""

from rirl.agents.specs.plans import TapeOffer
from rirl.agents.specs.tapes import FRAME_RATE, Tape
from rirl.app.scenes.teach.desk import Desk, single_layout
from rirl.app.scenes.teach.stage import Stage
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.live import LivePlay
from rirl.app.ui.scene import Command, Target
from rirl.human.store.recorder import Recorder


class Demonstrating(Stage):
    help = (
        "After the countdown you play on from the flagged moment until the task's time is up. "
        "Steer with the arrow keys, the gamepad, or by holding the mouse button away from "
        "the middle of the picture. Afterwards you see both plans side by side, and nothing is "
        "learned until you keep yours."
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        attempt = desk.teaching.attempt
        assert attempt.flag is not None
        assert isinstance(attempt.offer, TapeOffer)
        self._offer, self._flag = attempt.offer, attempt.flag
        self._end = attempt.offer.proposal.tape.play.end
        deck = desk.load(Tape(attempt.offer.proposal.tape.cartridge, attempt.demonstration()))
        deck.seek(deck.length)
        self.live = LivePlay(desk.window, Recorder(deck, self.teaching.play), self.teaching.log)
        self.live.paused = bool(attempt.played)  # resumed: wait until the person is ready

    def answers(self) -> list[Command]:
        earlier = max(self._offer.first_frame, self._flag - FRAME_RATE // 2)
        sooner = Command(("backspace", "pad lb"), "Start earlier", lambda: self._again(earlier))
        return [
            Command(("r", "pad x"), "Retry", lambda: self._again(self._flag)),
            *([sooner] if earlier < self._flag else []),
            Command(("escape", "pad b"), "Discard", self._discard),
        ]

    def commands(self) -> list[Command]:
        label = "Go on" if self.live.paused else "Pause"
        toggle = Command(("p", "space", "pad start"), label, self.live.toggle)
        return [toggle, self.desk.window.slow_motion()]

    def claim(self, key: str) -> bool:
        return not self.live.paused and self.live.steers(key)

    def targets(self, area: Box) -> list[Target]:
        return [self.live.mouse(single_layout(area)[1])]

    def update(self) -> None:
        if self.live.deck.position < self._end:
            self.live.update()
        elif not self.live.paused:
            self.live.pause()
            self.teaching.show()

    def pause(self) -> None:
        self.live.pause()

    def close(self) -> None:
        self.live.pause()

    def draw(self, canvas: Canvas, area: Box) -> None:
        brief, picture, bar, side = single_layout(area)
        self.desk.draw_brief(canvas, brief, self._offer)
        frame = self.live.draw(canvas, picture, self.desk.demonstrator)
        if self.live.paused:
            widgets.banner(canvas, frame, "Paused", "Press P to go on.")
        canvas.panel(bar)
        words, track = bar.inset(20, 12).cut_bottom(8)
        self.live.draw_legend(canvas, words.cut_right(120)[0].columns(5))
        left = self._end - self.live.deck.position
        canvas.text(f"{left / self.live.frame_rate:.1f} s left", words, theme.QUIET, RIGHT)
        widgets.progress_bar(canvas, track, 1 - left / (self._end - self._flag), theme.TEACHER)
        self.desk.belief.draw(canvas, side)

    def _again(self, frame: int) -> None:
        self.live.pause()
        self.teaching.flag(frame)

    def _discard(self) -> None:
        self.live.pause()
        self.teaching.discard()
