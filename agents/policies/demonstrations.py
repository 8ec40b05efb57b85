"""Which demonstrations can be learned from."""

from collections.abc import Sequence

from rirl.agents.atari.games import frame_rate
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration

FEWEST_SECONDS = 60
MOST_HOURS = 16
"""Their frames then take 6 GB."""


def check_demonstrations(demonstrations: Sequence[Demonstration], game: str) -> None:
    if others := {demonstration.tape.cartridge.game for demonstration in demonstrations} - {game}:
        raise InputError(f"the demonstrations are of {min(others)}, not of {game}")
    seconds = sum(demonstration.frames for demonstration in demonstrations) / frame_rate(game)
    if seconds < FEWEST_SECONDS:
        raise InputError(
            f"too few demonstrations: {int(seconds)} s of play, "
            f"and training needs at least {FEWEST_SECONDS} s"
        )
    if seconds > MOST_HOURS * 3600:
        raise InputError(f"too many demonstrations: the limit is {MOST_HOURS} hours of play")
