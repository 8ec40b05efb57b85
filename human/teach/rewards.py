"""A learned reward as a file: to start a later session from, or to train other agents on."""

from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np

from rirl.agents.irl.tasks import checked
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Vector, World
from rirl.agents.system.files import read_text, whole
from rirl.human.events import Belief
from rirl.human.store.folder import find_session
from rirl.human.store.log import is_sqlite
from rirl.human.store.state import read_state
from rirl.human.teach.state import TeachState

MAX_BYTES = 2**20
REWARD_FORMAT = 1


class RewardVersion(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)] = 1


class Reward(msgspec.Struct, frozen=True, kw_only=True):
    format: int = REWARD_FORMAT
    world: str
    world_version: int
    weights: dict[str, float]
    factor: tuple[Vector, ...]
    """With `weights` as its centre, the ellipsoid that a later session starts from."""

    @classmethod
    def learned_in(cls, lesson: TeachState) -> Self:
        world, region = lesson.setup.world, lesson.belief
        if not lesson.learner.code:  # a user's learner is known only by its logged belief
            region = Belief.of(lesson.trained_learner().region)
        weights = {f.key: weight for f, weight in zip(world.features, region.centre, strict=True)}
        return cls(
            world=world.key, world_version=world.version, weights=weights, factor=region.factor
        )

    @classmethod
    def load(cls, name: str | Path) -> Self:
        """`name` is a reward file, or a teaching session."""
        path = Path(name)
        if not path.is_file() or is_sqlite(path):
            return cls.learned_in(read_state(find_session(str(name)), TeachState))
        try:
            text = read_text(path, MAX_BYTES)
            if (found := msgspec.json.decode(text, type=RewardVersion).format) > REWARD_FORMAT:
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
