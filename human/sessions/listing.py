"""A session in one line, for lists and tables."""

from collections import Counter, deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from rirl.agents.atari.games import frame_rate
from rirl.agents.specs.errors import StorageError
from rirl.human import events
from rirl.human.record.state import RecordState
from rirl.human.sessions.kinds import AnyState, finished_parts
from rirl.human.store.folder import owner_of
from rirl.human.store.log import LockedError, blaming, read_log
from rirl.human.store.state import GLANCE_SECONDS, opening_event
from rirl.human.studies.state import StudyState
from rirl.human.teach.state import Phase, TeachState
from rirl.human.watch.state import WatchState
from rirl.human.words import counted


class Listing(Struct):
    """A session in one line."""

    session: str
    path: str
    kind: str = "damaged"
    """`teaching`, `simulated`, `recording`, `watching`, `participant`, `locked` or `damaged`."""
    world: str = ""
    started: str = ""
    summary: str = ""
    unfinished: bool = False
    simulated: bool = False
    late_frames: int = 0
    study: str = ""
    participant: str = ""
    step: int | None = None
    """Of the study, from 1, if the session is one of a participant's blocks."""
    condition: str = ""
    practice: bool = False
    block: str = ""
    """The study file's block, by its number and title."""

    @property
    def begun(self) -> str:
        """`started`, to the minute."""
        return self.started[:16].replace("T", " ")


def describe(path: Path) -> Listing:
    """Never fails, and does not wait long: what cannot be read is `locked` or `damaged`."""
    try:
        opening_event(path, GLANCE_SECONDS)
        return listing_of(path)
    except StorageError as error:
        kind = "locked" if isinstance(error, LockedError) else "damaged"
        return Listing(path.stem, str(path), kind, summary=str(error))


def listing_of(path: Path) -> Listing:
    listing = Listing(path.stem, str(path))
    deque(described_parts(listing), maxlen=0)
    return listing


def described_parts(listing: Listing) -> Iterator[tuple[int, AnyState]]:
    """The `finished_parts` of a listing's session. Once they are all read, it is filled in."""
    path, late, totals = Path(listing.path), list[int](), Counter[str]()
    with blaming(path):
        for first, part in finished_parts(path, late=late):
            summarise(listing, part, totals)
            yield first, part
        began = datetime.fromtimestamp(next(read_log(path)).time).astimezone()
        listing.started, listing.late_frames = began.isoformat(timespec="seconds"), sum(late)
    if owner := owner_of(path):
        try:
            place_in_study(listing, opening_event(owner[0]), owner[1])
        except LockedError:
            raise
        except StorageError:  # the participant's own line names that
            return


def place_in_study(listing: Listing, setup: events.Event, step: int) -> None:
    if isinstance(setup, events.Enrolled) and 0 <= step < len(setup.steps):
        listing.study, listing.participant, listing.step = setup.study, setup.participant, step + 1
        outline = setup.steps[step]
        listing.condition, listing.practice = outline.condition, outline.practice
        listing.simulated, listing.block = setup.simulated, outline.label


def summarise(listing: Listing, part: AnyState, totals: Counter[str]) -> None:
    """Bring `listing` up to date with one more part. `totals` counts over the parts."""
    listing.kind = part.kind
    match part:
        case RecordState():
            totals.update(games=len(part.lengths), frames=sum(part.lengths))
            minutes = round(totals["frames"] / frame_rate(part.setup.cartridge.game) / 60, 2)
            listing.summary = f"{counted(totals['games'], 'game')}, {minutes:g} min"
            listing.world, listing.unfinished = part.setup.cartridge.game, bool(part.open)
        case WatchState():
            totals.update(flag=len(part.flags), takeover=len(part.corrections))
            names = " and ".join(dict.fromkeys(seat.name for seat in part.setup.seats))
            listing.summary = ", ".join([names, *(counted(n, noun) for noun, n in totals.items())])
            listing.world = part.setup.cartridge.game
        case StudyState(setup=setup):
            listing.summary = f"{part.step} of {counted(len(setup.steps), 'step')} of {setup.study}"
            listing.study, listing.participant = setup.study, setup.participant
            listing.simulated, listing.unfinished = setup.simulated, not part.finished
            listing.condition = setup.steps[0].condition * (setup.design["compare"] == "between")
        case TeachState():
            done, world = f"{len(part.rounds)} of {counted(part.tasks, 'task')}", part.setup.world
            place = f", on {world.title}" if world.key == "grid" and world.maps else ""
            listing.summary = f"{done}, {counted(part.corrections, 'correction')}{place}"
            listing.simulated = part.setup.teacher == "simulated"
            listing.kind = "simulated" if listing.simulated else listing.kind
            listing.world, listing.unfinished = world.key, part.phase is not Phase.FINISHED
