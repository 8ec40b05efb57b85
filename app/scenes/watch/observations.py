"""What the policies saw. The log holds no pictures: old ones are made again by the worker."""

from collections.abc import Sequence

from rirl.agents.atari.starts import Start
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import Pane, WatchJob
from rirl.agents.specs.attacks import Attack
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.steps import LiveStep, StepRecord

KEPT = 2000
SPARE_PANES = 2
"""Added to a pane's number, so that the worker's running games stay where they are."""


class ObservationCache:
    def __init__(self, worker: Worker, players: Sequence[PolicySpec | None]) -> None:
        self._worker, self._players = worker, players
        self._steps: dict[tuple[int, StepRecord], LiveStep | None] = {}
        self._asked: tuple[Ticket, int, StepRecord] | None = None

    def of(self, pane: int, moment: StepRecord) -> LiveStep | None:
        return self._steps.get((pane, moment))

    def keep(self, pane: int, moment: StepRecord, step: LiveStep | None) -> None:
        self._steps[pane, moment] = step
        if len(self._steps) > KEPT:
            del self._steps[next(iter(self._steps))]

    def fetch(
        self, pane: int, moment: StepRecord, attack: Attack, start: Start, inputs: bytearray
    ) -> None:
        """Work towards having this moment's pictures, one request at a time."""
        if self._asked and not self._asked[0].open:
            ticket, asked_pane, asked_moment = self._asked
            self.keep(asked_pane, asked_moment, next(iter(ticket.sights), None))
            self._asked = None
        player = self._players[pane]
        if player and not self._asked and (pane, moment) not in self._steps:
            wanted = Pane(pane + SPARE_PANES, player, attack, bytes(inputs[: moment.frame]))
            ticket = self._worker.submit(WatchJob((wanted,), start, moment.frame + 1))
            self._asked = ticket, pane, moment
