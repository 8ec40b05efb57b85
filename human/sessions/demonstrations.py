"""The play in sessions that an agent can learn from."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rirl.agents.atari.emulator import cartridge
from rirl.agents.atari.games import frame_rate
from rirl.agents.play.opinions import read_opinions
from rirl.agents.specs.errors import StorageError
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.tapes import Tape
from rirl.human import events
from rirl.human.record.state import RecordState
from rirl.human.sessions.episodes import episodes_in
from rirl.human.store.folder import blocks_of, owner_of, session_paths
from rirl.human.store.state import opening_event, read_state
from rirl.human.teach.settings import TeachSettings

SHORTEST_SECONDS, LONGEST_SECONDS = 20, 180


def persons_play(paths: Iterable[Path]) -> list[Demonstration]:
    """The sessions' recorded games, takeovers, and the demonstrations that their teachers kept."""
    episodes = (episode for path in paths for episode in episodes_in(path))
    return [Demonstration(x.tape, x.first_frame) for x in episodes if not x.by_agent]


def demonstrations_in(path: Path) -> list[Demonstration]:
    """A participant's are in their blocks."""
    return persons_play((path, *blocks_of(path)))


def recordings_of(game: str) -> Iterator[RecordState]:
    """The data folder's recordings of this title, the newest first. Participants' are left out."""
    named = (path for path in session_paths() if f"-{game}-" in path.name and not owner_of(path))
    for path in sorted(named, reverse=True):
        with suppress(StorageError):  # the list of sessions names a damaged one
            setup = opening_event(path)
            if isinstance(setup, events.Record) and setup.cartridge.game == game:
                yield read_state(path, RecordState)


def recorded_games(game: str) -> list[Demonstration]:
    """Oldest first."""
    return [Demonstration(x) for state in [*recordings_of(game)][::-1] for x in state.tapes]


def recorded_tapes(path: Path) -> list[Tape]:
    """None of a session that is no recording."""
    is_recording = isinstance(opening_event(path), events.Record)
    return list(read_state(path, RecordState).tapes) if is_recording else []


def starts_in(tapes: Iterable[Tape]) -> Tape | None:
    """The beginning of the first game that is long enough to start tasks along."""
    for tape in tapes:
        rate, loaded = frame_rate(tape.cartridge.game), tape.cartridge
        playable = loaded == cartridge(loaded.game, loaded.mode, loaded.boot)
        if playable and tape.play.end >= SHORTEST_SECONDS * rate:
            return Tape(loaded, tape.play.until(min(tape.play.end, LONGEST_SECONDS * rate)))
    return None


def personalised(settings: TeachSettings) -> TeachSettings:
    """With starts from the person's newest game of that title, and their names for its features."""
    if (world := settings.describe_world()).family != "play":
        return settings
    tapes = (tape for state in recordings_of(world.key) for tape in state.tapes[::-1])
    own = settings.recording or starts_in(tape for tape in tapes if tape.cartridge.mode is None)
    return replace(settings, recording=own, opinions=read_opinions(world.key))
