"""The state of a session of recorded games, as a function of its events."""

from rirl.agents.specs.tapes import Stretch, Tape, spliced
from rirl.human import events
from rirl.human.store.state import SessionState


class RecordState(SessionState):
    opening, kind = events.Record, "recording"

    def __init__(self, setup: events.Record) -> None:
        self.setup = setup
        self.kept: list[Tape] = []
        self.open: list[Stretch] = []
        """The game that is neither kept nor discarded yet."""
        self.played = False

    @property
    def unfinished(self) -> Tape:
        return Tape(self.setup.cartridge, spliced(self.open))

    @property
    def tapes(self) -> list[Tape]:
        """Every game that was not discarded: one that a crash cut short counts as kept."""
        return [*self.kept, self.unfinished] if self.open else self.kept

    @property
    def lengths(self) -> list[int]:
        return [*(tape.play.end for tape in self.kept), *(last.end for last in self.open[-1:])]

    def games_before(self, event: events.Event) -> int:
        return 0 if self.open else len(self.kept)

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Played(stretch) if stretch.start <= (self.open[-1].end if self.open else 0):
                self.open.append(stretch)
                self.played = True
            case events.Ended(kept):
                if kept and self.open:
                    self.kept.append(self.unfinished)
                self.open = []
            case _:
                raise events.impossible(event, "in a recording")
