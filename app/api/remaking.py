"""The command that remakes a policy, as its card holds it."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from inspect import signature
from pathlib import Path

from rirl.agents.play.rewards import Reward
from rirl.agents.specs.attack_names import with_sources
from rirl.app.api.attacks import DirectionsResult, is_live_attack, name_of
from rirl.app.api.policy import Policy
from rirl.human.analysis import Session


def remaking_command(
    function: Callable[..., object], beginning: Sequence[object], /, **options: object
) -> str:
    """With those `options` that differ from the defaults of `function`, in the order given."""
    words = ["rirl", function.__name__, *map(word_for, beginning)]
    parameters = signature(function).parameters
    for name, value in options.items():
        if value is None or value == parameters[name].default:
            continue
        option = f"--{name.replace('_', '-')}"
        if name == "attack" and isinstance(value, str):  # a strength's slash is no folder's
            words += [option, with_sources(value, word_for)]
            continue
        for each in value if isinstance(value, list) else [value]:
            words += [option] if each is True else [option, word_for(each)]
    return shlex.join(words)


def word_for(value: object) -> str:
    """Folders are left out, as they name the user. A live object leaves a blank to fill in."""
    if isinstance(value, Policy):
        return f"<{value.name}>" if value.live else word_for(value.source)
    if isinstance(value, Reward):
        return "<reward>"
    if isinstance(value, Session):
        return value.path.stem
    if isinstance(value, DirectionsResult):
        return f"direction:<{value.policy}>"
    if is_live_attack(value):
        return f"<{name_of(value)}>"
    if not isinstance(value, str | os.PathLike):
        return str(value)
    # A prefix such as `py:` stays. A drive's letter is too short to be one.
    return re.sub(r"^((?:[\w-]{2,}:)*)(.*)", lambda m: m[1] + Path(m[2]).name, os.fspath(value))
