"""A learned reward as a file: to start a later session from, or to train other agents on."""

from pathlib import Path
from typing import Annotated, Any, Self, SupportsFloat

import gymnasium
import msgspec
import numpy as np

from rirl.agents.atari.environment import AtariEnv
from rirl.agents.atari.rules import CONTEXT
from rirl.agents.catalog import GAMES
from rirl.agents.irl.tasks import checked
from rirl.agents.specs.arrays import Bytes, Floats
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.files import read_text, whole
from rirl.agents.specs.worlds import Vector, World
from rirl.human.events import Belief
from rirl.human.lesson import Lesson
from rirl.human.log import is_sqlite
from rirl.human.sessions import find_session, read_session

MAX_BYTES = 2**20
REWARD_FORMAT = 1


class Versioned(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)] = 1


class Reward(msgspec.Struct, frozen=True, kw_only=True):
    format: int = REWARD_FORMAT
    world: str
    world_version: int
    weights: dict[str, float]
    factor: tuple[Vector, ...]
    """With `weights` as its centre, the ellipsoid that a later session starts from."""

    @classmethod
    def learned_in(cls, lesson: Lesson) -> Self:
        world, region = lesson.setup.world, Belief.of(lesson.trained_learner().region)
        weights = {f.key: weight for f, weight in zip(world.features, region.centre, strict=True)}
        return cls(
            world=world.key, world_version=world.version, weights=weights, factor=region.factor
        )

    @classmethod
    def load(cls, name: str | Path) -> Self:
        """`name` is a reward file, or a teaching session."""
        path = Path(name)
        if not path.is_file() or is_sqlite(path):
            session = read_session(find_session(str(name)))
            if not isinstance(session, Lesson):
                raise InputError(f"session {name!r} is no teaching session")
            return cls.learned_in(session)
        try:
            text = read_text(path, MAX_BYTES)
            if (found := msgspec.json.decode(text, type=Versioned).format) > REWARD_FORMAT:
                raise InputError(f"{name} has reward format {found}; it needs a newer rirl")
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{name} is no reward file: {error}") from error

    def save(self, path: Path) -> None:
        with whole(path) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    def region_in(self, world: World) -> Belief:
        """Any world with the same features will do: a lesson carries from map to map."""
        keys = [feature.key for feature in world.features]
        if sorted(keys) != sorted(self.weights) or world.version != self.world_version:
            raise InputError(f"the reward was learned in {self.world}, which has other features")
        centre = checked("the reward's weights", [self.weights[key] for key in keys], (len(keys),))
        checked("the reward's factor", self.factor, (len(keys), None))
        if np.abs(centre).max() > 10:
            raise InputError("the reward's weights must lie near [-1, 1]")
        return Belief(tuple(centre.tolist()), self.factor)


class LearnedReward(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Pays the learned weights for a step's features, plus `game_weight` times the game's reward.

    `env` is rirl's `AtariEnv`, or ALE's with `frameskip=1`: the features need every frame's RAM.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], reward: Reward | str | Path, game_weight: float = 0.0
    ) -> None:
        super().__init__(env)
        learned, base = reward if isinstance(reward, Reward) else Reward.load(reward), env.unwrapped
        own = base.emulator.cartridge.game if isinstance(base, AtariEnv) else None
        game = own or getattr(base, "_game", None)
        if game != learned.world or game not in GAMES:
            raise InputError(
                f"the reward was learned in {learned.world}, and this is {game or 'no Atari game'}"
            )
        if not isinstance(base, AtariEnv) and getattr(base, "_frameskip", None) != 1:
            raise InputError(
                "make ALE's environment with frameskip=1, and skip frames outside this wrapper"
            )
        self._rules, self._game_weight = GAMES[game].rules, game_weight
        self._weights = learned.region_in(self._rules.world).centre
        self._context: list[Bytes] = []
        self._move, self._frames = np.zeros(len(self._weights)), 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._context = (self._ram()[:1] * CONTEXT + self._ram())[-CONTEXT:]
        self._frames = 0
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, paid, terminated, truncated, info = self.env.step(action)
        ram = self._context + self._ram()
        signals, self._context = self._rules.stacked_signals(np.array(ram)), ram[-CONTEXT:]
        gained = np.sum([self._gain(frame) for frame in signals], axis=0)
        features = {
            f.key: float(x) for f, x in zip(self._rules.world.features, gained, strict=True)
        }
        reward = float(np.dot(self._weights, gained)) + self._game_weight * float(paid)
        info = info | {"features": features, "game_reward": paid}
        return observation, reward, terminated, truncated, info

    def _gain(self, signals: Floats) -> Floats:
        """What one frame adds to its move's features, which are clipped as in teaching."""
        before = self._move if self._frames % self._rules.move_frames else 0 * signals
        self._move, self._frames = before + signals, self._frames + 1
        return np.clip(self._move, -1, 1) - np.clip(before, -1, 1)

    def _ram(self) -> list[Bytes]:
        base: Any = self.env.unwrapped
        return base.ram_trace if isinstance(base, AtariEnv) else [base.ale.getRAM()]
