"""The games that ALE ships: their names, and what is known of each."""

import re
import tomllib
from functools import cache

import msgspec
from ale_py import roms

from rirl import assets
from rirl.agents.specs.errors import unknown
from rirl.agents.specs.tapes import FRAME_RATE


class Traits(msgspec.Struct, frozen=True):
    """How a game behaves in the emulator, as `benchmarks/survey_games.py` measured it."""

    restores: bool
    """Whether play after a snapshot is restored equals straight play."""
    opening: int
    """The most agent steps of random play that a varied start takes."""
    frame_rate: int


@cache
def known_games() -> dict[str, Traits]:
    table = tomllib.loads((assets.FOLDER / "games.toml").read_text(encoding="utf-8"))
    return msgspec.convert(table, dict[str, Traits])


def game_id(name: str) -> str:
    """Return `pong` for any of `pong`, `Pong`, `ALE/Pong-v5` and `PongNoFrameskip-v4`."""
    bare = re.sub(r"^ale[/:]|(noframeskip|deterministic)?-v\d+$", "", name.strip().lower())
    letters = re.sub(r"[^a-z0-9]", "", bare)
    for game in known_games():
        if game.replace("_", "") == letters:
            return game
    raise unknown("game", name, known_games())


def frame_rate(game: str) -> int:
    """Frames in a second of play: 50 for a PAL cartridge, and 60 for any other game or world."""
    return known_games()[game].frame_rate if game in known_games() else FRAME_RATE


def title(game: str) -> str:
    return game.replace("_", " ").title().replace("Ms Pacman", "Ms. Pac-Man")


def rom_path(game: str) -> str:
    # ALE ends the process on a path that is no ROM, so only known games get this far.
    return str(roms.get_rom_path(game_id(game)))
