"""The consoles on which a learner practises, here or in a helper process. No torch is loaded."""

from collections.abc import Sequence

import msgspec

from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.system.processes import Helper, reply, requests

Actions = Sequence[int | None]
"""An action for each console. None plays nothing, and asks for the whole frame stack."""


class EnvsConfig(msgspec.Struct, frozen=True):
    game: str
    seed: int
    firsts: list[int]
    """The number of each console's first start."""
    stride: int
    """By how much that number grows from one game to the next."""


class EnvStep(msgspec.Struct, frozen=True, array_like=True):
    frames: list[bytes]
    """The newest frame, or the whole stack of a new game."""
    reward: int = 0
    life_lost: bool = False
    over: bool = False


class VectorEnv:
    """Each begins a new game when its last one ends."""

    def __init__(self, config: EnvsConfig) -> None:
        self._config, self._numbers = config, list(config.firsts)
        emulators = [Emulator(cartridge(config.game)) for _ in config.firsts]
        self._episodes = [self._begin(n, emulator) for n, emulator in enumerate(emulators)]
        self._moves: Actions = ()

    def send(self, moves: Actions) -> None:
        self._moves = moves

    def receive(self) -> list[EnvStep]:
        return [self._step(env, move) for env, move in enumerate(self._moves)]

    def _step(self, env: int, move: int | None) -> EnvStep:
        episode = self._episodes[env]
        if move is None:
            return EnvStep(stack_of(episode))
        reward = episode.step(move)
        if not episode.over:
            return EnvStep([episode.frames[-1].tobytes()], reward, episode.life_lost)
        self._numbers[env] += self._config.stride
        self._episodes[env] = self._begin(env, episode.deck.emulator)
        return EnvStep(stack_of(self._episodes[env]), reward, episode.life_lost, over=True)

    def _begin(self, env: int, emulator: Emulator) -> PixelEnv:
        start = Start(Purpose.TRAINING, self._config.seed, self._numbers[env])
        return PixelEnv(emulator, start.opening(emulator))


def stack_of(episode: PixelEnv) -> list[bytes]:
    return [frame.tobytes() for frame in episode.frames]


class SubprocessVectorEnv:
    """`VectorEnv` in a process of their own, which plays between `send` and `receive`."""

    def __init__(self, config: EnvsConfig) -> None:
        self._helper = Helper(__name__)
        self._helper.send(config)

    def send(self, moves: Actions) -> None:
        self._helper.send(moves)

    def receive(self) -> list[EnvStep]:
        return self._helper.receive(list[EnvStep])


def serve() -> None:
    for envs in map(VectorEnv, requests(EnvsConfig)):
        for moves in requests(list[int | None]):
            envs.send(moves)
            reply(envs.receive())


if __name__ == "__main__":
    serve()
