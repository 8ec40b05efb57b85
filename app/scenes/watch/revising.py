"""Keeps a watch's reward up to date with its flags and takeovers, through the worker."""

from collections import deque

from rirl.agents.atari.games import known_games
from rirl.agents.play.opinions import read_opinions
from rirl.agents.play.revision import revised
from rirl.agents.play.rewards import Reward
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import Inferred, Pane, RevisionJob, WatchJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.tapes import joined
from rirl.app.scenes.watch.live import LiveWatch
from rirl.app.scenes.watch.observations import SPARE_PANES
from rirl.human import events
from rirl.human.watch.objections import objections_in
from rirl.human.watch.state import Correction


class Revising:
    def __init__(self, worker: Worker, live: LiveWatch) -> None:
        self._worker, self._live, setup = worker, live, live.viewing.setup
        self._game = setup.cartridge.game
        self._said = read_opinions(self._game)
        self.reward: Reward | None = None
        """None in a game that has no features."""
        if known_games()[self._game].restores:
            self.reward = revised(self._game, setup.reward, (), self._said)
        self._contrasts: deque[tuple[Ticket, Correction]] = deque()
        self._ticket: Ticket | None = None
        self._newest = live.viewing.kept[-1].shown if live.viewing.kept else None
        self._flags = 0
        self._stale, self._failed = bool(self._newest), False

    @property
    def busy(self) -> bool:
        return bool(self.reward and (self._stale or self._contrasts or self._ticket))

    def update(self) -> None:
        if not self.reward:
            return
        viewing = self._live.viewing
        if viewing.kept and viewing.kept[-1].shown is not self._newest:
            self._newest, self._stale = viewing.kept[-1].shown, True
            self._ask_what_it_would_have_done(viewing.kept[-1])
        self._stale |= len(viewing.flags) != self._flags
        self._flags = len(viewing.flags)
        if self._contrasts and not self._contrasts[0][0].open:
            self._contrast(*self._contrasts.popleft())
        if self._ticket and not self._ticket.open:
            self._collect(self._ticket)
        if self._stale and not (self._contrasts or self._ticket):
            job = RevisionJob(self._game, viewing.setup.reward, objections_in(viewing), self._said)
            self._ticket, self._stale = self._worker.submit(job), False

    def retry(self) -> None:
        """If the last revision failed."""
        self._stale |= self._failed

    def cancel(self) -> None:
        for ticket in filter(None, (*(ticket for ticket, _ in self._contrasts), self._ticket)):
            self._worker.cancel(ticket)

    def _ask_what_it_would_have_done(self, made: Correction) -> None:
        live, play = self._live, made.shown.tape.play
        if made.rival.end < play.end:
            before = play.inputs[: made.shown.first_frame] + made.rival.inputs
            player, attack = live.players[made.pane], live.attack_on(made.pane)
            pane = Pane(made.pane + SPARE_PANES, player, attack, before)
            job = WatchJob((pane,), live.timeline.start, play.end)
            self._contrasts.append((self._worker.submit(job), made))

    def _contrast(self, ticket: Ticket, made: Correction) -> None:
        if ticket.result is None:
            raise RirlError(f"the agent's own play over that takeover is missing: {ticket.failure}")
        # A worker that was restarted sends some steps again.
        steps = {step.stretch.start: step.stretch for step in ticket.sights}
        self._live.watching.add(events.Contrasted(made.pane, joined([made.rival, *steps.values()])))

    def _collect(self, ticket: Ticket) -> None:
        self._ticket, self._failed = None, ticket.result is None
        if not isinstance(ticket.result, Inferred):
            raise RirlError(f"the reward was not revised: {ticket.failure}")
        self.reward = ticket.result.reward
