"""The description of any game as a teaching world: its features, roles and errands."""

from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from rirl import assets
from rirl.agents.atari.games import known_games, title
from rirl.agents.atari.written import WRITTEN
from rirl.agents.play.features import kind_of
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.worlds import Errand, Feature, Role, Vector, World

VERSION = 1
EPSILON = 0.1
ROLES = (
    ("Champion", "score, and stay alive.", {"score": 1.0, "lives": -0.8}),
    ("Pacifist", "never fire, and stay alive.", {"firing": -1.0, "lives": -0.8}),
    ("Idler", "move the joystick seldom.", {"joystick": -1.0, "lives": -0.5}),
    ("Spoilsport", "avoid winning points.", {"score": -1.0}),
)
ERRANDS = (
    ("A plain round: points pay.", {"score": 0.5, "lives": -0.3}),
    ("A record attempt: points pay well.", {"score": 1.0}),
    ("Last life: losing it costs.", {"lives": -1.0, "score": 0.3}),
    ("Short of ammunition: firing costs.", {"firing": -0.5, "score": 0.4}),
    ("A show: firing pays.", {"firing": 0.5, "score": 0.2}),
    ("A worn joystick: each change costs.", {"joystick": -0.5, "score": 0.4}),
    ("A warm-up: each change pays.", {"joystick": 0.5, "score": 0.2}),
)
"""Each is offered only where the first feature that it names is there."""


def check_restores(game: str) -> None:
    if not known_games()[game].restores:
        raise InputError(
            f"rirl cannot plan in {title(game)}: after a snapshot is restored, the emulator plays "
            "this game on differently. It can still be recorded, imitated and attacked"
        )


@cache
def surveyed_features() -> dict[str, tuple[Feature, ...]]:
    """For a lesson that starts from no reward. `benchmarks/survey_teaching.py` found them."""
    file = (assets.FOLDER / "features.json").read_bytes()
    return msgspec.json.decode(file, type=dict[str, tuple[Feature, ...]])


def play_world(game: str, features: Sequence[Feature] | None = None) -> World:
    check_restores(game)
    features = tuple(features or surveyed_features()[game])
    keys = [feature.key for feature in features]

    def vector(weights: dict[str, float]) -> Vector:
        return tuple(weights.get(key, 0.0) for key in keys)

    roles = [
        Role(name.lower(), name, brief, vector(weights))
        for name, brief, weights in ROLES
        if next(iter(weights)) in keys
    ]
    errands = [Errand(brief, vector(x)) for brief, x in ERRANDS if next(iter(x)) in keys]
    errands += [
        Errand(f"A request: {feature.name} {verb}.", vector({feature.key: price}))
        for feature in features
        if kind_of(feature) == "written" or not feature.name.startswith("Tally ")
        if kind_of(feature) in ("written", "tally")
        for verb, price in (("pays", 0.5), ("costs", -0.5))
    ]
    return World(
        game,
        title(game),
        VERSION,
        features,
        (*written_roles(game, features), *roles),
        tuple(errands) or (Errand("Free play: nothing pays or costs.", vector({})),),
        EPSILON,
        "Features found in the game itself",
        family="play",
    )


def written_roles(game: str, features: Sequence[Feature]) -> list[Role]:
    """The built-in world's roles, with the same taste for a unit of each feature that is here."""
    if game not in WRITTEN:
        return []
    world, roles = WRITTEN[game].world, []
    for role in world.roles:
        per_unit = {f.key: w / f.scale for f, w in zip(world.features, role.weights, strict=True)}
        weights = np.array([per_unit.get(feature.key, 0) * feature.scale for feature in features])
        if weights.any():
            scaled = tuple((weights / np.abs(weights).max()).round(2).tolist())
            roles.append(msgspec.structs.replace(role, weights=scaled))
    return roles
