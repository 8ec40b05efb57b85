"""Two agents play from one start while a person attacks them, flags failures and takes over."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from secrets import randbelow

from rirl.agents.atari.games import title
from rirl.agents.policies import repairs
from rirl.agents.specs.attacks import NO_ATTACK, Attack
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.objectives import Objective
from rirl.agents.specs.players import PolicySpec
from rirl.agents.specs.tapes import Stretch
from rirl.app.scenes.exporting import export_command, save_clip
from rirl.app.scenes.note import NoteScene
from rirl.app.scenes.train import open_training
from rirl.app.scenes.watch.attack_panel import AttackPanel
from rirl.app.scenes.watch.live import LiveWatch
from rirl.app.scenes.watch.repairing import repair_menu
from rirl.app.scenes.watch.revising import Revising
from rirl.app.scenes.watch.reward_card import RewardCard
from rirl.app.scenes.watch.suggestions import Suggestions
from rirl.app.scenes.watch.takeover import TakeoverScene
from rirl.app.scenes.watch.view import WatchView, layout
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene, Target, for_experts
from rirl.app.ui.window import Window
from rirl.human import events
from rirl.human.store.log import SessionLog
from rirl.human.watch.state import Flag
from rirl.human.watch.writer import WatchWriter
from rirl.human.words import counted

Opening = tuple[Stretch, int, Attack | None]
"""A flagged state, the number of its start, and the attack that was on."""

HELP = (
    "A number picks an attack, and the same number again its next variant. S keeps one on "
    "while you pick another. The bars are each "
    "agent's scores for its actions. Flags, takeovers and repairs are for the outlined pane. "
    "Each flag and takeover revises the reward, whose weights and totals B shows, and R lets the "
    "agent practise on it. Changing the attack after a rewind records over the rest."
)
PARTICIPANT_HELP = "Both agents play from the same start. Your keys are for the outlined one."
PARTICIPANT_KEYS = (
    ("F", "Flag a mistake"),
    ("N", "Note what happened"),
    ("Enter", "Take over"),
    ("Space", "Pause or go on"),
    ("Tab", "The other agent"),
    ("G", "The next game"),
)


def watch(
    window: Window,
    players: Sequence[PolicySpec],
    attack: Attack = NO_ATTACK,
    seed: int | None = None,
    flagged: Iterable[Opening] = (),
    reward: Objective | None = None,
) -> "WatchScene":
    watching = WatchWriter.begin(players, randbelow(10**6) if seed is None else seed, None, reward)
    window.open(scene := WatchScene(window, LiveWatch(window, watching, players, attack), flagged))
    return scene


class WatchScene(Scene):
    title = "Watch"

    def __init__(self, window: Window, live: LiveWatch, flagged: Iterable[Opening] = ()) -> None:
        """`flagged` are played first."""
        self._window, self.live, self._flagged = window, live, deque(flagged)
        self._panel = AttackPanel(live.attacks)
        self.suggestions = Suggestions(window, live)
        self.revising = revising = Revising(window.worker, live)
        reward, setup = None if window.participant else revising.reward, live.viewing.setup
        self.card = reward and RewardCard(reward, setup.cartridge)
        self._card_wanted: bool | None = None
        """None until the person has said, and then the card shows once there is a reward."""
        self._repair_wanted = False
        self._next_game()

    @property
    def subtitle(self) -> str:
        viewing = self.live.viewing
        both = viewing.setup.seats[0].attacked and not self._window.participant
        same = "same start, same attack" if both else "same start"
        kept = counted(len(viewing.kept), "takeover") if viewing.kept else ""
        left = f"{counted(len(self._flagged), 'flagged state')} to go" if self._flagged else ""
        return "  ·  ".join(filter(None, (title(viewing.setup.cartridge.game), same, kept, left)))

    @property
    def help(self) -> str:
        return PARTICIPANT_HELP if self._window.participant else HELP

    @property
    def status(self) -> str:
        busy = "revising its reward" if self.card and self.revising.busy else ""
        saved = "NOT SAVED" if self.live.watching.log.failure else ""
        return "  ·  ".join(
            filter(None, (self.suggestions.status, busy, saved, self.live.feed.device))
        )

    @property
    def log(self) -> SessionLog:
        return self.live.watching.log

    @property
    def idle(self) -> bool:
        timeline = self.live.timeline
        return timeline.playback.playing and not any(track.moments for track in timeline.tracks)

    @property
    def _objected(self) -> bool:
        return bool(self.live.viewing.flags or self.live.viewing.kept)

    @property
    def shows_reward(self) -> bool:
        usual = bool(self.live.viewing.setup.reward) or self._objected
        return bool(self.card) and (usual if self._card_wanted is None else self._card_wanted)

    @property
    def _view(self) -> WatchView:
        return WatchView(self.live.timeline, blind=self._window.blind)

    def commands(self) -> list[Command]:
        live, window = self.live, self._window
        playing, over = live.timeline.playback.playing, live.over
        attacks = [replace(c, in_footer=c.in_footer and playing) for c in self._panel.commands()]
        card = "Chart its predictions" if self.shows_reward else "Show the reward and its totals"
        view, *moves = (replace(c, in_footer=False) for c in self._view.commands())
        return [
            Command(("space", "pad start"), "Pause" if playing else "Play", live.toggle, not over),
            *for_experts(attacks),
            Command(("f", "pad x"), "Flag", self._flag),
            Command(("enter", "pad a"), "Take over", self._take_over, not playing and not over),
            Command(("n",), "Note", self._note, not playing),
            replace(view, in_footer=playing, expert=True),
            Command(("right", "pad right"), "A step on", live.step, False, True),
            *moves,
            Command(("g",), "Next game", self._next_game, not playing),
            Command(("q",), "Next failure", self.suggestions.ask, expert=True),
            Command(("r", "pad y"), "Repair", self._ask_to_repair, expert=True),
            *([Command(("b",), card, self._switch_card, False, expert=True)] if self.card else []),
            Command(("c",), "Save a clip", self._clip, False, expert=True),
            export_command(window, live.watching.log, in_footer=False),
            Command(("escape", "pad b"), "Leave", window.back),
        ]

    def targets(self, area: Box) -> list[Target]:
        attacks = [] if self._window.participant else self._panel.targets(layout(area)[2])
        return [*self._view.targets(area), *attacks]

    def update(self) -> None:
        self.suggestions.update()
        self.live.update()
        wanted, self._repair_wanted = self._repair_wanted, False
        self.revising.update()  # if it fails, no menu opens on the old reward
        self._repair_wanted = wanted
        if self.card and self.revising.reward and self.shows_reward:
            timeline = self.live.timeline
            self.card.update(
                self.revising.reward, timeline.decks, playing=timeline.playback.playing
            )
        if self._repair_wanted and not self.revising.busy:
            self._repair_wanted = False
            self._repair()

    def pause(self) -> None:
        self.live.timeline.playback.playing = False
        self.live.watching.save()

    def close(self) -> None:
        self.live.feed.drop()
        self.suggestions.cancel()
        self.revising.cancel()
        self.live.watching.close()

    def draw(self, canvas: Canvas, area: Box) -> None:
        view, (panes, below, side) = self._view, layout(area)
        view.draw(canvas, area, prediction=not self.shows_reward)
        if self.card and self.shows_reward:
            heading = "The taught reward" if self.live.viewing.setup.reward else "The score alone"
            heading = "What it believes you value" if self._objected else heading
            self.card.draw(canvas, below[1], heading, self.live.timeline.playback.frame)
        if self._window.participant:
            widgets.key_list(canvas, widgets.card(canvas, side, "What to do"), PARTICIPANT_KEYS)
        else:
            view.draw_change(canvas, self._panel.draw(canvas, side))
        if self.idle:
            for pane in panes:
                widgets.banner(canvas, pane.inset(theme.PADDING), "Loading…")

    def _next_game(self) -> None:
        opening, number, attack = self._flagged.popleft() if self._flagged else (None, 0, None)
        self.live.begin(opening, number)
        self.live.attacks.choose(attack or self.live.attacks.attack)

    def _noted(self, frame: int) -> events.Noted:
        timeline = self.live.timeline
        now = timeline.now(timeline.focus)
        attack = now[1] if now else self.live.attack_on(timeline.focus).setting
        frame = min(frame, timeline.tracks[timeline.focus].end)
        return events.Noted(timeline.focus, frame, "", attack, erased=False)

    def _flag(self) -> None:
        timeline = self.live.timeline
        self.live.watching.add(self._noted(timeline.playback.frame))
        timeline.playback.seek(self.live.viewing.flags[-1].rewound)
        self._window.say("Flagged, and rewound. Arrows adjust; Enter takes over.", theme.TEACHER)

    def _note(self) -> None:
        """For the flag that was just made, or else for this moment."""
        live, frame = self.live, self.live.timeline.playback.frame
        noted = self._noted(frame)
        for flag in live.viewing.flags[-1:]:
            here = (flag.game, flag.pane) == (len(live.viewing.games), live.timeline.focus)
            if here and 0 <= flag.frame - frame <= 2 * repairs.lead_frames(live.players[0].game):
                noted = events.Noted(flag.pane, flag.frame, flag.note, flag.attack)

        def save(text: str) -> None:
            live.watching.add(events.Noted(noted.pane, noted.frame, text, noted.attack, not text))

        self._window.open(NoteScene(self._window, self, noted.note, save))

    def _clip(self) -> None:
        self.live.watching.save()
        self.log.flush()
        game, playback = len(self.live.viewing.games), self.live.timeline.playback
        save_clip(self._window, self.log.path, game, playback.frame, playback.frame_rate)

    def _take_over(self) -> None:
        timeline = self.live.timeline
        track = timeline.tracks[timeline.focus]
        if track.over and timeline.playback.frame >= track.end:
            raise InputError("this game is over; rewind first, with Backspace")
        self._window.open(TakeoverScene(self._window, self.live))

    def _switch_card(self) -> None:
        self._card_wanted = not self.shows_reward

    def _ask_to_repair(self) -> None:
        """The menu opens once the last flag or takeover has been learned from."""
        self.revising.retry()
        self._repair_wanted = True

    def _repair(self) -> None:
        live, window, viewing = self.live, self._window, self.live.viewing
        player, attack, reward = (
            live.players[live.timeline.focus],
            live.attacks.attack,
            self.revising.reward,
        )

        def compare(repaired: PolicySpec) -> None:
            flagged = map(self._opening_for, viewing.flags)
            watch(window, [player, repaired], attack, viewing.setup.seed, flagged)

        open_training(window, lambda: repair_menu(window, viewing, player, attack, reward, compare))

    def _opening_for(self, flag: Flag) -> Opening:
        start = self.live.viewing.games[flag.game - 1].start
        return flag.tape.play.until(flag.rewound), start, self.live.attacks.find(flag.attack)
