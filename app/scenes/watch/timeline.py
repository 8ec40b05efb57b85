"""One watched game: its tapes, and the frame and pane that the person is looking at."""

from collections.abc import Sequence
from functools import cache

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.starts import FRAME_SKIP, Purpose, Start
from rirl.agents.specs.attacks import AttackSpec
from rirl.agents.specs.joystick import moves_differ, scored_actions
from rirl.agents.specs.methods import method_spec
from rirl.agents.specs.steps import LiveStep, StepRecord
from rirl.app.scenes.watch.attack_choice import AttackChoice
from rirl.app.scenes.watch.observations import ObservationCache
from rirl.app.ui.controls import switches_of
from rirl.app.ui.films import TapeFilm
from rirl.app.ui.playback import Playback
from rirl.app.ui.window import Window
from rirl.human import events
from rirl.human.watch.state import Flag, WatchState


def pane_headings(seats: Sequence[events.Seat]) -> list[str]:
    notes = [method_spec(seat.method).title for seat in seats]
    notes = notes if seats[0].attacked else ["clean", "attacked"]
    pairs = zip(seats, notes, strict=True)
    return ["  ·  ".join(filter(None, (seat.name, note))) for seat, note in pairs]


@cache
def names_of(game: str, actions: tuple[int, ...]) -> tuple[str, ...]:
    return tuple("+".join(switches_of(game, [action])) or "none" for action in actions)


class WatchTimeline:
    def __init__(
        self,
        window: Window,
        state: WatchState,
        emulators: Sequence[Emulator],
        observations: ObservationCache,
    ) -> None:
        self._state, self._number, self._observations = state, len(state.games), observations
        self.tracks, begun = state.tracks, state.games[-1]
        self.start = Start(Purpose.CORRECTION, state.setup.seed, begun.start)
        self.decks = [Deck.holding(t.tape, e) for t, e in zip(self.tracks, emulators, strict=True)]
        films = [TapeFilm(deck) for deck in self.decks]
        self.playback = Playback(window, films, begun.opening.end, loop=False)
        self.focus = 1
        """The pane that flags, takeovers and the side panel are about."""
        self.agents_view = False
        self.headings = pane_headings(state.setup.seats)
        self._known = emulators[0].actions

    @property
    def flags(self) -> list[Flag]:
        return [flag for flag in self._state.flags if flag.game == self._number]

    def now(self, pane: int) -> tuple[StepRecord, AttackSpec] | None:
        """The step at the cursor, unless a person played it."""
        track, frame = self.tracks[pane], min(self.playback.frame, self.tracks[pane].end)
        index = track.index_at(frame)
        if index is None or frame - track.moments[index].frame > 4 * FRAME_SKIP:
            return None
        return track.moments[index], track.attacks[index]

    def action_names(self, moment: StepRecord) -> tuple[str, ...]:
        actions = scored_actions(len(moment.scores), self._known)
        return names_of(self._state.setup.cartridge.game, tuple(actions))

    def flipped(self, moment: StepRecord) -> bool:
        """Whether an attack made the agent move another way."""
        actions = scored_actions(len(moment.scores), self._known)
        return moves_differ([actions[moment.meant], actions[moment.taken]], self._known)

    def observation(self, pane: int) -> LiveStep | None:
        """What the policy saw at the cursor, if that is at hand."""
        return self._observations.of(pane, now[0]) if (now := self.now(pane)) else None

    def fetch_observations(self, attacks: AttackChoice) -> None:
        for pane, deck in enumerate(self.decks):
            if (now := self.now(pane)) and (attack := attacks.find(now[1])):
                self._observations.fetch(pane, now[0], attack, self.start, deck.inputs)

    def switch_view(self) -> None:
        self.agents_view = not self.agents_view

    def switch_focus(self) -> None:
        self.focus = 1 - self.focus
