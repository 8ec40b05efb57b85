"""The short moves that a search tries, played on this core and on spare ones."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from threading import Thread

import numpy as np
from msgspec import Struct

from rirl.agents.atari.emulator import Emulator, Snapshot, cartridge
from rirl.agents.atari.traces import FRAME, Trace, traced
from rirl.agents.specs.errors import RirlError
from rirl.agents.system.processes import Helper, cores, reply, requests

MOST_CORES = 4
"""A search has a few dozen moves to try at a time, so more would mostly wait."""
Move = tuple[Snapshot, bytes]
"""A state, and the action of each frame to play from it."""
MoveResult = tuple[Trace, Snapshot]
Packed = list[tuple[bytes, bytes]]


class MoveBatch(Struct, frozen=True):
    game: str
    moves: Packed


def play_here(emulator: Emulator, moves: Sequence[Move]) -> list[MoveResult]:
    outcomes = []
    for snapshot, inputs in moves:
        emulator.restore(snapshot)
        outcomes.append((traced(emulator, inputs), emulator.snapshot()))
    return outcomes


class SpareCores:
    """A helper joins in once it has started, and is left out if it dies or is interrupted."""

    def __init__(self) -> None:
        self.idle = deque[Helper]()
        self._hired = False

    def hire(self, game: str, processes: int | None = None) -> None:
        """From now on, this process's searches use them. The plans stay the same."""
        for _ in range(0 if self._hired else min(processes or cores(), MOST_CORES) - 1):
            Thread(target=self._await, args=[Helper(__name__), game], daemon=True).start()
        self._hired = True

    def play(self, emulator: Emulator, moves: Sequence[Move]) -> list[MoveResult]:
        helpers = self._take() if len(moves) > 1 else []
        cuts = np.linspace(0, len(moves), len(helpers) + 2).round().astype(int)
        own, *shares = (moves[first:last] for first, last in pairwise(cuts))
        for helper, share in zip(helpers, shares, strict=True):
            packed = [(snapshot.serialize(), inputs) for snapshot, inputs in share]
            helper.send(MoveBatch(emulator.cartridge.game, packed))
        outcomes = play_here(emulator, own)
        for helper, share in zip(helpers, shares, strict=True):
            try:
                outcomes += [unpacked(*each) for each in helper.receive(Packed)]
                self.idle.append(helper)
            except RirlError:
                outcomes += play_here(emulator, share)
        return outcomes

    def _take(self) -> list[Helper]:
        taken = []
        with suppress(IndexError):  # another thread may be taking them too
            while True:
                taken.append(self.idle.pop())
        return taken

    def _await(self, helper: Helper, game: str) -> None:
        helper.send(MoveBatch(game, []))
        with suppress(RirlError):
            helper.receive(Packed)
            self.idle.append(helper)


def unpacked(trace: bytes, state: bytes) -> MoveResult:
    return np.frombuffer(trace, FRAME), Snapshot(state)


def serve() -> None:
    # A snapshot holds its game mode, so one console serves them all.
    console = cache(lambda game: Emulator(cartridge(game)))
    for batch in requests(MoveBatch):
        moves = [(Snapshot(state), inputs) for state, inputs in batch.moves]
        outcomes = play_here(console(batch.game), moves)
        reply([(trace.tobytes(), snapshot.serialize()) for trace, snapshot in outcomes])


SPARE_CORES = SpareCores()

if __name__ == "__main__":
    serve()
