"""A learned reward, and its file."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np

from rirl.agents.irl import Ellipsoid
from rirl.agents.irl.tasks import checked
from rirl.agents.specs.arrays import Floats
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Feature, Vector, World
from rirl.agents.system.decoding import decode_json
from rirl.agents.system.files import whole

MAX_BYTES = 2**20
REWARD_FORMAT = 2


def is_reward_file(file: bytes) -> bool:
    """No file of a network begins as JSON does. `Reward.parse` names what is wrong with it."""
    return file[:200].removeprefix(BOM_UTF8).lstrip().startswith(b"{") and b"\0" not in file[:8]


class RewardVersion(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)] = 1


class Reward(msgspec.Struct, frozen=True, kw_only=True):
    """Play is worth each weight times its feature's total, divided by that feature's scale."""

    format: int = REWARD_FORMAT
    world: str
    world_version: int
    weights: dict[str, float]
    factor: tuple[Vector, ...]
    """With `weights` as its centre, the ellipsoid that a later session starts from."""
    features: tuple[Feature, ...] = ()
    """Format 1 has none: they are its world's."""
    intervals: dict[str, tuple[float, float]] = {}
    """For each weight. Those of the default learner are 90% intervals."""
    warning: str = ""
    """Why some of the evidence told nothing, if it did not."""

    @classmethod
    def of(cls, world: World, region: Ellipsoid, belief: Ellipsoid, warning: str = "") -> Self:
        keys, widths = [feature.key for feature in world.features], belief.half_widths
        ends = zip(
            (belief.centre - widths).tolist(), (belief.centre + widths).tolist(), strict=True
        )
        return cls(
            world=world.key,
            world_version=world.version,
            weights=dict(zip(keys, region.centre.tolist(), strict=True)),
            factor=tuple(map(tuple, region.factor.tolist())),
            features=world.features,
            intervals=dict(zip(keys, ends, strict=True)),
            warning=warning,
        )

    @classmethod
    def parse(cls, file: bytes, name: str) -> Self:
        if len(file) > MAX_BYTES:
            raise InputError(f"{name} is no reward file: it is over {MAX_BYTES >> 20} MB")
        text = file.removeprefix(BOM_UTF8)
        try:
            if (found := decode_json(text, RewardVersion).format) > REWARD_FORMAT:
                raise InputError(f"{name} has reward format {found}; it needs a newer rirl")
            reward = decode_json(text, cls)
        except msgspec.DecodeError as error:
            raise InputError(f"{name} is no reward file: {error}") from error
        if reward.features and sorted(f.key for f in reward.features) != sorted(reward.weights):
            raise InputError(f"{name} must have one weight for each of its features")
        if not all(1e-9 < feature.scale < 1e12 for feature in reward.features):
            raise InputError(f"the scale of each feature in {name} must be above 0")
        if not reward.weights:
            raise InputError(f"{name} holds no weights")
        # An interval says nothing of a weight that was edited out of it.
        fitting = {
            key: (low, high)
            for key, (low, high) in reward.intervals.items()
            if low <= reward.weights.get(key, np.nan) <= high
        }
        return msgspec.structs.replace(reward, intervals=fitting)

    @property
    def blank(self) -> bool:
        """Whether it prefers nothing to anything else."""
        return all(abs(weight) < 1e-6 for weight in self.weights.values())

    def check_playable(self) -> None:
        if self.blank:
            raise InputError(f"every weight of this reward is 0. {self.warning}".strip())

    @property
    def from_play(self) -> bool:
        """Whether it defines its own features, and so needs no world's code."""
        return any(feature.signal for feature in self.features)

    def matters(self, key: str) -> bool:
        """Whether a weight's interval leaves out 0."""
        low, high = self.intervals.get(key, (0, 0))
        return low > 0 or high < 0

    def to_bytes(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    def save(self, path: str | Path) -> None:
        with whole(Path(path)) as draft:
            draft.write_bytes(self.to_bytes())

    def weights_of(self, features: Sequence[Feature]) -> Floats:
        keys = [feature.key for feature in features]
        if sorted(keys) != sorted(self.weights):
            raise self._misfit()
        weights = checked("the reward's weights", [self.weights[x] for x in keys], (len(keys),))
        if np.abs(weights).max() > 10:
            raise InputError("the reward's weights must lie near [-1, 1]")
        return weights

    def region_in(self, world: World) -> Ellipsoid:
        """Any world with the same features will do: a lesson carries from map to map."""
        if world.version != self.world_version or self.from_play != (world.family == "play"):
            raise self._misfit()
        centre = self.weights_of(world.features)
        return Ellipsoid(centre, checked("the reward's factor", self.factor, (len(centre), None)))

    def _misfit(self) -> InputError:
        return InputError(f"the reward was learned in {self.world}, which has other features")
