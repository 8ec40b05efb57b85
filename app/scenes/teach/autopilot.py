"""A simulated teacher that works the teaching screen at a pace an audience can follow."""

from rirl.agents.remote.messages import PlanJob
from rirl.app.scenes.teach.compare import Comparing
from rirl.app.scenes.teach.demonstrate import Demonstrating
from rirl.app.scenes.teach.desk import Desk
from rirl.app.scenes.teach.judge import Judging
from rirl.app.scenes.teach.stage import Stage
from rirl.app.ui import theme
from rirl.app.ui.live import BEAT
from rirl.app.ui.scene import Command
from rirl.human.simulated import THOROUGH, Decision, decide, takeover

FAST = 4.0


class Autopilot:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def job(self) -> PlanJob:
        """The teacher's own search of the current task."""
        return self._desk.job(len(self._desk.lesson.rounds), self._desk.lesson.truth, THOROUGH)

    def command(self) -> Command:
        window = self._desk.window

        def toggle() -> None:
            window.speed = 1.0 if window.speed == FAST else FAST

        return Command(("f", "pad y"), "Normal speed" if window.speed == FAST else "Fast", toggle)

    def act(self, stage: Stage) -> None:
        desk, attempt = self._desk, self._desk.lesson.attempt
        own = desk.offer(self.job())
        if isinstance(stage, Demonstrating) and own is None:
            stage.live.countdown = BEAT  # resumed: hold on until the teacher has its plan again
        watched = stage.playback is not None and stage.playback.laps > 0 and stage.playback.playing
        if attempt is None or own is None:
            return
        if isinstance(stage, Demonstrating) and stage.live.countdown:
            self._steer(stage, decide(desk.lesson.setup, attempt.offer, own))
        elif isinstance(stage, Judging | Comparing) and watched:
            self._answer(stage, decide(desk.lesson.setup, attempt.offer, own))

    def _answer(self, stage: Stage, decision: Decision) -> None:
        teaching, say = self._desk.teaching, self._desk.window.say
        if decision.better is None:
            teaching.judge("accepted", decision.loss)
            say("The simulated teacher accepted that plan.", theme.GOOD)
        elif isinstance(stage, Judging):
            teaching.flag(takeover(teaching.attempt.offer.proposal, decision.better).start)
            say("The simulated teacher flags a mistake, and takes over.", theme.TEACHER)
        else:
            teaching.judge("corrected", decision.loss)

    def _steer(self, stage: Demonstrating, decision: Decision) -> None:
        assert decision.better is not None
        assert decision.better.tape is not None
        live, inputs = stage.live, decision.better.tape.play.inputs
        live.player = lambda: inputs[live.deck.position]
        live.countdown = min(live.countdown, round(BEAT / self._desk.window.speed))
