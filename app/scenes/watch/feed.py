"""Steps from the worker, asked for a little ahead so that play never waits for the link."""

from collections import deque
from collections.abc import Sequence

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.starts import Start
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import Pane, Watched, WatchJob
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.steps import LiveStep
from rirl.agents.specs.tapes import FRAME_RATE

AHEAD = FRAME_RATE
"""With fewer frames in hand, it asks for this many more."""


class Feed:
    def __init__(self, worker: Worker, players: Sequence[PolicySpec]) -> None:
        self.device = ""
        self._worker, self._players = worker, players
        self._queues = [deque[LiveStep]() for _ in players]
        self._ticket: Ticket | None = None

    def take(self, pane: int) -> LiveStep | None:
        return self._queues[pane].popleft() if self._queues[pane] else None

    def drop(self) -> None:
        """What was played ahead no longer follows from the tapes, or from the attack."""
        if self._ticket:
            self._worker.cancel(self._ticket)
        self._ticket = None
        for queue in self._queues:
            queue.clear()

    def top_up(self, start: Start, live: dict[int, tuple[Deck, Attack]], frame: int) -> None:
        """`live` holds the panes whose games go on."""
        if ticket := self._ticket:
            self._collect(ticket, live)
            if ticket.open:
                return
            self._ticket = None
            if not isinstance(ticket.result, Watched):
                raise RirlError(ticket.failure)
            self.device = ticket.result.device
        due = [n for n in live if not (self._queues[n] and self._queues[n][-1].over)]
        if any(self._end(n, live[n][0]) < frame + AHEAD for n in due):
            panes = tuple(self._pane(n, *live[n]) for n in due)
            self._ticket = self._worker.submit(WatchJob(panes, start, frame + 2 * AHEAD))

    def _collect(self, ticket: Ticket, live: dict[int, tuple[Deck, Attack]]) -> None:
        while ticket.sights:
            step = ticket.sights.popleft()
            # A worker that was restarted sends some steps again.
            pane, frame = step.pane, step.moment.frame
            if pane in live and frame == self._end(pane, live[pane][0]):
                self._queues[step.pane].append(step)

    def _end(self, pane: int, deck: Deck) -> int:
        return self._queues[pane][-1].stretch.end if self._queues[pane] else deck.length

    def _pane(self, n: int, deck: Deck, attack: Attack) -> Pane:
        inputs = b"".join([deck.inputs, *(step.stretch.inputs for step in self._queues[n])])
        return Pane(n, self._players[n], attack, inputs)
