"""The play in sessions that an agent can learn from."""

from contextlib import suppress
from pathlib import Path

from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.policies import Demonstration
from rirl.human.record.state import RecordState
from rirl.human.sessions.episodes import episodes_in
from rirl.human.sessions.kinds import read_session
from rirl.human.store.folder import blocks_of, owner_of, session_paths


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
            if isinstance(session, RecordState) and session.setup.cartridge.game == game:
                games += map(Demonstration, session.tapes)
    return games
