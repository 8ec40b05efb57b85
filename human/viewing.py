"""The state of a session in which a person watches agents, as a function of its events."""

from bisect import bisect_left, bisect_right
from copy import copy
from dataclasses import dataclass, field, replace
from operator import attrgetter

from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.specs.attacks import Setting
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.repairs import lead_frames
from rirl.agents.specs.steps import Moment
from rirl.agents.specs.tapes import Cartridge, Stretch, Tape, spliced
from rirl.human import events

BY_FRAME = attrgetter("frame")


class Track:
    """One pane's game."""

    def __init__(self, cartridge: Cartridge, opening: Stretch) -> None:
        self.cartridge, self.stretches = cartridge, [opening]
        self.moments: list[Moment] = []
        self.attacks: list[Setting] = []
        self.credits: list[float] = []
        """For each moment: its attack, and the sum of the credits up to it."""
        self.over = False

    @property
    def end(self) -> int:
        return self.stretches[-1].end

    @property
    def tape(self) -> Tape:
        return Tape(self.cartridge, spliced(self.stretches))

    def index_at(self, frame: int) -> int | None:
        """Of the last moment that began before `frame`."""
        return index - 1 if (index := bisect_left(self.moments, frame, key=BY_FRAME)) else None

    def predicted(self, index: int) -> float:
        """The rewards that the policy has predicted for its steps before this one."""
        moment = self.moments[index]
        return self.credits[index] - moment.scores[moment.taken]

    def step_start(self, frame: int) -> int:
        """Where the step began that is under way at `frame`, unless a person played that frame."""
        index = self.index_at(frame + 1)
        began = frame if index is None else self.moments[index].frame
        return began if frame - began < FRAME_SKIP else frame

    def boundary(self, frame: int) -> int:
        """Where the step that is under way at `frame` ends."""
        later = bisect_right(self.moments, frame - 1, key=BY_FRAME)
        return self.moments[later].frame if later < len(self.moments) else self.end

    def record(self, stretch: Stretch) -> None:
        """One that starts early records over the rest."""
        if stretch.start > self.end:
            raise InputError("its play has a gap")
        kept = bisect_left(self.moments, stretch.start, key=BY_FRAME)
        del self.moments[kept:], self.attacks[kept:], self.credits[kept:]
        self.over &= stretch.start == self.end
        self.stretches.append(stretch)

    def copy(self) -> "Track":
        twin = copy(self)
        twin.stretches, twin.moments = self.stretches[:], self.moments[:]
        twin.attacks, twin.credits = self.attacks[:], self.credits[:]
        return twin

    def cut(self, frame: int) -> None:
        self.record(Stretch(frame, (), (), ()))

    def add(self, stepped: events.Stepped) -> None:
        self.record(stepped.stretch)
        self.over = stepped.over
        for moment in stepped.moments:
            self.moments.append(moment)
            self.attacks.append(stepped.attack)
            self.credits.append((self.credits or [0])[-1] + (moment.credit or 0))


@dataclass(frozen=True)
class Flag:
    game: int
    pane: int
    frame: int
    note: str
    attack: Setting
    tape: Tape
    """The game as it was then. It may have been recorded over since."""

    @property
    def before_failure(self) -> int:
        """The frame to take over from. People flag a moment after the point is lost."""
        lead = lead_frames(self.tape.cartridge.game)
        lost = [at for at, reward in self.tape.play.rewards if reward < 0]
        return max((at for at in lost if 0 <= self.frame - at < lead), default=self.frame) - lead


@dataclass(frozen=True)
class Correction:
    game: int
    pane: int
    attack: Setting
    shown: Demonstration

    def beside(self, newer: "Correction") -> "Correction | None":
        """What is left of it, if `newer` plays the same moments again."""
        old, new, first = self.shown.tape.play, newer.shown.tape.play, newer.shown.first_frame
        overlaps = first < old.end and self.shown.first_frame < new.end
        if not (overlaps and self.game == newer.game and old.shared_frames(new) >= first):
            return self
        if first <= self.shown.first_frame:
            return None
        shorter = Tape(self.shown.tape.cartridge, old.until(first))
        return replace(self, shown=Demonstration(shorter, self.shown.first_frame))


@dataclass
class Showing:
    """One game in every pane, from the same opening."""

    begun: events.Begun
    tracks: list[Track]


@dataclass
class Viewing:
    setup: events.Watch
    games: list[Showing] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    kept: list[Correction] = field(default_factory=list)
    takeover: events.TookOver | None = None
    _untouched: list[Track] = field(default_factory=list)
    """The tracks before the takeover, for if it is discarded."""

    @property
    def tracks(self) -> list[Track]:
        return self.games[-1].tracks if self.games else []

    @property
    def corrections(self) -> list[Correction]:
        """A takeover that a crash cut short counts as kept."""
        taken = self.takeover
        if not taken or self.tracks[taken.pane].end == taken.frame:
            return self.kept
        shown = Demonstration(self.tracks[taken.pane].tape, taken.frame)
        newest = Correction(len(self.games), taken.pane, taken.attack, shown)
        return [*filter(None, (older.beside(newest) for older in self.kept)), newest]

    def games_before(self, event: events.Event) -> int:
        """How many games are finished, if `event` begins another."""
        return len(self.games) if isinstance(event, events.Begun) else 0

    def apply(self, event: events.Event) -> None:
        tracks, taken = self.tracks, self.takeover
        if not 0 <= getattr(event, "pane", 0) < len(self.setup.seats):
            raise InputError("it names a pane that is not there")
        match event:
            case events.Begun(_, opening) if opening.start == 0:
                self.kept, self.takeover = self.corrections, None
                fresh = [Track(self.setup.cartridge, opening) for _ in self.setup.seats]
                self.games.append(Showing(event, fresh))
            case events.Stepped(pane) if tracks and not taken:
                tracks[pane].add(event)
            case events.Cut(frame) if tracks and not taken:
                self._cut(frame)
            case events.Noted(pane, frame, note, attack) if tracks:
                self._flag(Flag(len(self.games), pane, frame, note, attack, tracks[pane].tape))
            case events.TookOver(pane, frame) if tracks and not taken:
                self._untouched = [track.copy() for track in tracks]
                self._cut(frame)
                tracks[pane].cut(frame)
                self.takeover = event
            case events.Played(stretch) if taken and stretch.start >= taken.frame:
                tracks[taken.pane].record(stretch)
            case events.HandedBack(kept, over) if taken:
                if kept:
                    self.kept, tracks[taken.pane].over = self.corrections, over
                else:
                    tracks[:] = self._untouched
                self.takeover = None
            case _:
                raise events.impossible(event, "here")

    def _cut(self, frame: int) -> None:
        for track in self.tracks:
            track.cut(track.boundary(frame))

    def _flag(self, flag: Flag) -> None:
        """A second event for the newest flag's moment gives it its note."""
        last = self.flags[-1] if self.flags else None
        if last and (last.game, last.pane, last.frame) == (flag.game, flag.pane, flag.frame):
            self.flags[-1] = replace(last, note=flag.note or last.note)
        else:
            self.flags.append(flag)
