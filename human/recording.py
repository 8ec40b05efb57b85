"""A session in which a person records games, and the demonstrations that any session holds."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from rirl.agents.atari.emulator import cartridge
from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.tapes import Stretch
from rirl.human import events
from rirl.human.episodes import episodes_in
from rirl.human.log import SessionLog, new_path
from rirl.human.participation import blocks_of, owner_of
from rirl.human.sessions import read_session, reopen, session_paths
from rirl.human.takes import Takes
from rirl.human.versions import versions


class Recording:
    def __init__(self, log: SessionLog, takes: Takes) -> None:
        self.log, self.takes = log, takes

    @classmethod
    def begin(
        cls,
        game: str,
        mode: int | None = None,
        path: Path | None = None,
        source: Literal["person", "simulated"] = "person",
    ) -> Self:
        setup = events.Record(cartridge(game, mode), source, versions())
        return cls(SessionLog.create(path or new_path(setup.cartridge.game), setup), Takes(setup))

    @classmethod
    def resume(cls, path: Path) -> Self:
        return cls(*reopen(path, Takes))

    def play(self, stretch: Stretch) -> None:
        self.takes.apply(events.Played(stretch))
        self.log.append_soon(events.Played(stretch))

    def end(self, *, kept: bool) -> None:
        self.log.append(events.Ended(kept))
        self.takes.apply(events.Ended(kept))

    def close(self) -> None:
        self.log.close()
        if not self.takes.played:
            self.log.path.unlink(missing_ok=True)


def demonstrations_in(path: Path) -> list[Demonstration]:
    """A session's recorded games, its takeovers, or the demonstrations that its teacher kept."""
    blocks = (episodes_in(each) for each in (path, *blocks_of(path)))
    return [
        Demonstration(x.tape, x.first_frame) for block in blocks for x in block if not x.by_agent
    ]


def recorded_games(game: str) -> list[Demonstration]:
    """Every game of this title in the data folder's recordings, oldest first."""
    games: list[Demonstration] = []
    named = (path for path in session_paths() if f"-{game}-" in path.name and not owner_of(path))
    for path in sorted(named):
        with suppress(StorageError):  # the list of sessions names a damaged one
            session = read_session(path)
            if isinstance(session, Takes) and session.setup.cartridge.game == game:
                games += map(Demonstration, session.tapes)
    return games
