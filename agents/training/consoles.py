"""The consoles on which a learner practises, here or in a helper process. No torch is loaded."""

from collections.abc import Sequence

import msgspec

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.deep.pipeline import Episode
from rirl.agents.specs.processes import Helper, reply, requests

Moves = Sequence[int | None]
"""An action for each console. None plays nothing, and asks for the whole frame stack."""


class Seating(msgspec.Struct, frozen=True):
    game: str
    seed: int
    firsts: list[int]
    """The number of each console's first start."""
    stride: int
    """By how much that number grows from one game to the next."""


class Outcome(msgspec.Struct, frozen=True, array_like=True):
    frames: list[bytes]
    """The newest frame, or the whole stack of a new game."""
    reward: int = 0
    life_lost: bool = False
    over: bool = False


class Consoles:
    """Each begins a new game when its last one ends."""

    def __init__(self, seating: Seating) -> None:
        self._seating, self._numbers = seating, list(seating.firsts)
        emulators = [Emulator(cartridge(seating.game)) for _ in seating.firsts]
        self._episodes = [self._begin(n, emulator) for n, emulator in enumerate(emulators)]
        self._moves: Moves = ()

    def send(self, moves: Moves) -> None:
        self._moves = moves

    def receive(self) -> list[Outcome]:
        return [self._step(console, move) for console, move in enumerate(self._moves)]

    def _step(self, console: int, move: int | None) -> Outcome:
        episode = self._episodes[console]
        if move is None:
            return Outcome(stack_of(episode))
        reward = episode.step(move)
        if not episode.over:
            return Outcome([episode.frames[-1].tobytes()], reward, episode.life_lost)
        self._numbers[console] += self._seating.stride
        self._episodes[console] = self._begin(console, episode.deck.emulator)
        return Outcome(stack_of(self._episodes[console]), reward, episode.life_lost, over=True)

    def _begin(self, console: int, emulator: Emulator) -> Episode:
        start = Start(Purpose.TRAINING, self._seating.seed, self._numbers[console])
        return Episode(emulator, start.opening(emulator))


def stack_of(episode: Episode) -> list[bytes]:
    return [frame.tobytes() for frame in episode.frames]


class HelperConsoles:
    """`Consoles` in a process of their own, which plays between `send` and `receive`."""

    def __init__(self, seating: Seating) -> None:
        self._helper = Helper(__name__)
        self._helper.send(seating)

    def send(self, moves: Moves) -> None:
        self._helper.send(moves)

    def receive(self) -> list[Outcome]:
        return self._helper.receive(list[Outcome])


def serve() -> None:
    for consoles in map(Consoles, requests(Seating)):
        for moves in requests(list[int | None]):
            consoles.send(moves)
            reply(consoles.receive())


if __name__ == "__main__":
    serve()
