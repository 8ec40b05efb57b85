"""A game that the worker's planner plays, a little ahead of the picture."""

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import PlayedOn, PlayOnJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.tapes import FRAME_RATE, Tape
from rirl.agents.specs.worlds import Vector, World

AHEAD = 5 * FRAME_RATE


class PlannedGame:
    def __init__(self, worker: Worker, world: World, weights: Vector, opening: Tape) -> None:
        self.deck = Deck.holding(opening, shared_emulator(opening.cartridge))
        self.over = False
        self._worker, self._world, self._weights = worker, world, weights
        self._ticket: Ticket | None = None

    def keep_ahead_of(self, frame: int) -> None:
        """A failure ends the game, and is raised once."""
        if (ticket := self._ticket) and not ticket.open:
            self._ticket = None
            if not isinstance(ticket.result, PlayedOn):
                self.over = True
                raise RirlError(ticket.failure)
            self.deck.append(ticket.result.stretch)
            self.over = ticket.result.over
        if not self._ticket and not self.over and self.deck.length - frame < AHEAD:
            job = PlayOnJob(self.deck.tape(), self._weights, self._world)
            self._ticket = self._worker.submit(job)

    def lacks(self, frame: int) -> bool:
        """Whether the frame after this one is yet to come."""
        return not self.over and frame >= self.deck.length
