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
from rirl.agents.specs.arrays import Bytes
from rirl.agents.specs.errors import RirlError
from rirl.agents.system.processes import Helper, cores, reply, requests

MOST_CORES = 4
"""A search has a few dozen moves to try at a time, so more would mostly wait."""
Move = tuple[Snapshot, int]
MoveResult = tuple[Bytes, Snapshot]
"""The RAM after each frame, and the state at the end."""
Packed = list[tuple[bytes, bytes]]


class MoveBatch(Struct, frozen=True):
    game: str
    frames: int
    moves: list[tuple[bytes, int]]


def play_here(emulator: Emulator, moves: Sequence[Move], frames: int) -> list[MoveResult]:
    outcomes = []
    for snapshot, action in moves:
        emulator.restore(snapshot)
        ram = []
        for _ in range(frames):
            emulator.act(action)
            ram.append(emulator.ram())
        outcomes.append((np.array(ram), emulator.snapshot()))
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

    def play(self, emulator: Emulator, moves: Sequence[Move], frames: int) -> list[MoveResult]:
        helpers = self._take() if len(moves) > 1 else []
        cuts = np.linspace(0, len(moves), len(helpers) + 2).round().astype(int)
        own, *shares = (moves[first:last] for first, last in pairwise(cuts))
        for helper, share in zip(helpers, shares, strict=True):
            packed = [(snapshot.serialize(), action) for snapshot, action in share]
            helper.send(MoveBatch(emulator.cartridge.game, frames, packed))
        outcomes = play_here(emulator, own, frames)
        for helper, share in zip(helpers, shares, strict=True):
            try:
                outcomes += [unpacked(*each, frames) for each in helper.receive(Packed)]
                self.idle.append(helper)
            except RirlError:
                outcomes += play_here(emulator, share, frames)
        return outcomes

    def _take(self) -> list[Helper]:
        taken = []
        with suppress(IndexError):  # another thread may be taking them too
            while True:
                taken.append(self.idle.pop())
        return taken

    def _await(self, helper: Helper, game: str) -> None:
        helper.send(MoveBatch(game, 0, []))
        with suppress(RirlError):
            helper.receive(Packed)
            self.idle.append(helper)


def unpacked(ram: bytes, state: bytes, frames: int) -> MoveResult:
    return np.frombuffer(ram, np.uint8).reshape(frames, -1), Snapshot(state)


def serve() -> None:
    # A snapshot holds its game mode, so one console serves them all.
    console = cache(lambda game: Emulator(cartridge(game)))
    for batch in requests(MoveBatch):
        moves = [(Snapshot(state), action) for state, action in batch.moves]
        outcomes = play_here(console(batch.game), moves, batch.frames)
        reply([(ram.tobytes(), snapshot.serialize()) for ram, snapshot in outcomes])


SPARE_CORES = SpareCores()

if __name__ == "__main__":
    serve()
