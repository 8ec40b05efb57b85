"""Where the agent most needs help: a queue of the moments before its failures."""

from collections import deque

from rirl.agents.remote.client import Ticket
from rirl.agents.remote.messages import Failures, FailuresJob
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.policies import Failure
from rirl.app.scenes.watch.live import LiveWatch
from rirl.app.ui import theme
from rirl.app.ui.window import Window

GAMES = 8
LENGTH = 12


class Suggestions:
    def __init__(self, window: Window, live: LiveWatch) -> None:
        self.queue = deque[Failure]()
        self._window, self._live = window, live
        self._ticket: Ticket | None = None
        self._asked_at = self._progress()
        self._subject: tuple[PolicySpec, Attack] | None = None

    @property
    def status(self) -> str:
        return "looking for failures" if self._ticket else ""

    def ask(self) -> None:
        """Show the next failure of the outlined agent under this attack, once there is one."""
        live, subject = self._live, self._current()
        if self._subject != subject:
            self.cancel()
        self._subject, self._asked_at = subject, self._progress()
        if self.queue:
            self._show(self.queue.popleft())
        elif not self._ticket:
            begins = tuple(live.fresh_start() for _ in range(GAMES))
            self._ticket = self._window.worker.submit(FailuresJob(*subject, begins, LENGTH))

    def cancel(self) -> None:
        if self._ticket:
            self._window.worker.cancel(self._ticket)
        self._ticket = None
        self.queue.clear()

    def update(self) -> None:
        if self._subject != self._current():
            self.cancel()
        if not (ticket := self._ticket) or ticket.open:
            return
        self._ticket = None
        if not isinstance(ticket.result, Failures):
            raise RirlError(ticket.failure)
        self.queue.extend(ticket.result.found)
        if self.queue and self._asked_at == self._progress():
            self._show(self.queue.popleft())
        elif self.queue:
            self._window.say("Q now shows the first failure that was found.", theme.TEACHER)
        else:
            self._window.say(f"It did not fail in {GAMES} short games. Try a stronger attack.")

    def _current(self) -> tuple[PolicySpec, Attack]:
        pane = self._live.timeline.focus
        return self._live.players[pane], self._live.attack_on(pane)

    def _progress(self) -> tuple[int, ...]:
        """Changes when the person has turned to something else."""
        viewing = self._live.viewing
        return len(viewing.games), len(viewing.flags), len(viewing.kept)

    def _show(self, failure: Failure) -> None:
        self._live.begin(failure.shown.tape.play.until(failure.shown.first_frame), failure.start)
        self._live.timeline.playback.playing = False
        left = f"{len(self.queue)} more in the queue."
        under = f"Under {attack.name} it" if (attack := self._current()[1]).strength else "It"
        words = f"{under} fails just after this: Space shows it, Enter takes over. {left}"
        self._window.say(words, theme.TEACHER)
