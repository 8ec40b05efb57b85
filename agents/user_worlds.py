"""A user's own world: loading it, and naming what is wrong with it before anyone teaches in it."""

import re
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache

import numpy as np
from msgspec import convert, to_builtins

from rirl.agents.atari.games import known_games
from rirl.agents.atari.rules import CONTEXT, Rules
from rirl.agents.atari.world import AtariWorld
from rirl.agents.irl.sources import TaskSource
from rirl.agents.play.world import check_restores
from rirl.agents.specs.errors import InputError, unknown
from rirl.agents.specs.worlds import Code, World
from rirl.agents.system.plugins import VISITORS, blaming
from rirl.agents.system.user_code import loaded


def users_world(code: Code) -> TaskSource:
    """`code` names `Rules` or a `TaskSource`, or a function or class that makes one."""
    return kept_world(code, len(VISITORS))  # a lasting worker loads it anew for each command


@lru_cache(maxsize=8)
def kept_world(code: Code, visit: int) -> TaskSource:
    found = loaded(code)
    with blaming(code.name):
        found = found() if callable(found) else found
        source = AtariWorld(found) if isinstance(found, Rules) else found
        if not isinstance(source, TaskSource):
            raise InputError(f"{code.name} is no world: it must be Rules, or have world and task")
        check_description(convert(to_builtins(source.world), World), code.name)
        if isinstance(source, AtariWorld):
            check_rules(source.rules, code.name)
        elif source.world.family == "atari":
            raise InputError(f'{code.name} has no Rules, so its World needs family="bandit"')
    return source


def blaming_world(world: World | str) -> AbstractContextManager[None]:
    """Around anything that runs a world's code, which may be a user's."""
    plugin = None if isinstance(world, str) else world.plugin
    return blaming(plugin.name) if plugin else nullcontext()


def check_description(world: World, name: str) -> None:
    keys = [feature.key for feature in world.features]
    vectors = [*(x.weights for x in world.roles), *(x.reward for x in world.errands)]
    if not re.fullmatch(r"[a-z0-9_]{1,40}", world.key):
        raise InputError(f"the key of {name} must be a short word of a to z, digits and _")
    if len(set(keys)) < len(keys) or not keys:
        raise InputError(f"{name} needs features, each with a key of its own")
    if any(len(vector) != len(keys) for vector in vectors):
        raise InputError(f"each role and errand of {name} needs one number for each feature")


def check_rules(rules: Rules, name: str) -> None:
    game = rules.world.key
    if game not in known_games():
        raise unknown("game", game, known_games())
    check_restores(game)
    if not rules.world.errands:
        raise InputError(f"{name} needs at least one errand")
    signals = rules.signals(np.zeros((2, CONTEXT + 3, 128), np.int64))
    for key in (*(feature.key for feature in rules.world.features), *rules.marks):
        if key not in signals or np.shape(signals[key]) != (2, 3):
            raise InputError(
                f"the signals of {name} need {key!r}, with one value for each frame of NOW"
            )
