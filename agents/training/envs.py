"""The consoles on which a learner practises, here or in a helper process. No torch is loaded."""

from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator, cartridge
from rirl.agents.atari.starts import FRAME_SKIP, Purpose, Start
from rirl.agents.deep.pipeline import PixelEnv
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.steps import Press
from rirl.agents.system.processes import Helper, reply, requests
from rirl.agents.training.payment import Payment, Prices

Presses = Sequence[Press | None]
"""One for each console. None plays nothing, and asks for the whole frame stack."""

VISIT_FRAMES = 1200
"""A game from a given state is cut off after this, so that it stays near that state."""
VISITING = 4
"""One console in so many begins its games at given states, if there are any."""


class Origins(msgspec.Struct, frozen=True):
    plays: tuple[Demonstration, ...] = ()
    """Games may begin at any frame of these."""
    visits: int = 0
    """How many games of a visiting console do so. Its later ones begin as usual."""


NO_ORIGINS = Origins()


class EnvsConfig(msgspec.Struct, frozen=True):
    game: str
    seed: int
    firsts: list[int]
    """The number of each console's first start."""
    stride: int
    """By how much that number grows from one game to the next."""
    prices: Prices | None = None
    origins: Origins = NO_ORIGINS


class EnvStep(msgspec.Struct, array_like=True):
    frames: list[bytes]
    """The newest frame, or the whole stack of a new game."""
    reward: float = 0.0
    ended: bool = False
    """Whether nothing after this step counts towards its return."""
    over: bool = False
    """Whether a new game has begun. Without `ended`, the old one was cut off."""


class VectorEnv:
    """Each begins a new game when its last one ends."""

    def __init__(self, config: EnvsConfig) -> None:
        self._config, self._numbers = config, list(config.firsts)
        self._payment = Payment(config.game, config.prices)
        self._emulator = cache(lambda env, loaded: Emulator(loaded))
        self._decks: dict[int, Deck] = {}
        self._episodes = [self._begin(env) for env in range(len(config.firsts))]
        self._moves: Presses = ()

    def send(self, moves: Presses) -> None:
        self._moves = moves

    def receive(self) -> list[EnvStep]:
        moves = {env: move for env, move in enumerate(self._moves) if move}
        episodes = [self._episodes[env] for env in moves]
        points = [self._episodes[env].step(*move) for env, move in moves.items()]
        rewards = dict(zip(moves, self._payment.rewards(episodes, points), strict=True))
        return [
            self._outcome(env, rewards[env]) if env in moves else EnvStep(stack_of(episode))
            for env, episode in enumerate(self._episodes)
        ]

    def _outcome(self, env: int, reward: float) -> EnvStep:
        episode = self._episodes[env]
        ended = self._payment.ends_return(episode)
        if not episode.over:
            return EnvStep([episode.frames[-1].tobytes()], reward, ended)
        self._numbers[env] += self._config.stride
        self._episodes[env] = self._begin(env)
        return EnvStep(stack_of(self._episodes[env]), reward, ended, over=True)

    def _begin(self, env: int) -> PixelEnv:
        config, number = self._config, self._numbers[env]
        played, column = divmod(number, config.stride)
        if played < config.origins.visits and column % VISITING == min(VISITING, config.stride) - 1:
            return self._visit(env, np.random.default_rng([config.seed, number]))
        emulator = self._emulator(env, cartridge(config.game))
        opening = Start(Purpose.TRAINING, config.seed, number).opening(emulator)
        return PixelEnv(emulator, opening, traced=self._payment.traced)

    def _visit(self, env: int, rng: np.random.Generator) -> PixelEnv:
        """Begin at a random frame of the origins."""
        origins = self._config.origins.plays
        lengths = np.array([origin.frames for origin in origins])
        chosen = int(rng.choice(len(origins), p=lengths / lengths.sum()))
        tape, first = origins[chosen].tape, origins[chosen].first_frame
        frame = max(FRAME_SKIP, int(rng.integers(first, tape.play.end)))
        emulator = self._emulator(env, tape.cartridge)
        if chosen not in self._decks:
            self._decks[chosen] = Deck.holding(tape, self._emulator(None, tape.cartridge))
        (deck := self._decks[chosen]).seek(frame)  # it leaves snapshots on its way
        opening, traced = deck.inputs[:frame], self._payment.traced
        return PixelEnv(emulator, opening, frame + VISIT_FRAMES, traced=traced, along=deck)


def stack_of(episode: PixelEnv) -> list[bytes]:
    return [frame.tobytes() for frame in episode.frames]


class SubprocessVectorEnv:
    """`VectorEnv` in a process of their own, which plays between `send` and `receive`."""

    def __init__(self, config: EnvsConfig) -> None:
        self._helper = Helper(__name__)
        self._helper.send(config)

    def send(self, moves: Presses) -> None:
        self._helper.send(moves)

    def receive(self) -> list[EnvStep]:
        return self._helper.receive(list[EnvStep])


def serve() -> None:
    for envs in map(VectorEnv, requests(EnvsConfig)):
        for moves in requests(list[Press | None]):
            envs.send(moves)
            reply(envs.receive())


if __name__ == "__main__":
    serve()
