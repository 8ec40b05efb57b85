"""Replays and scrubs recorded games, a person's or a policy's."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from secrets import randbelow

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import shared_emulator
from rirl.agents.atari.games import frame_rate, title
from rirl.agents.atari.starts import Purpose, Start
from rirl.agents.remote.casting import player_named
from rirl.agents.remote.messages import GamesPlayed, PlayJob
from rirl.agents.specs.errors import InputError, RirlError
from rirl.agents.specs.plans import Mark
from rirl.app.scenes.exporting import save_clip
from rirl.app.ui import theme, timeline, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.controls import switches_of
from rirl.app.ui.films import TapeFilm
from rirl.app.ui.layout import Box
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.window import Window
from rirl.human.sessions.episodes import Episode, episodes_in
from rirl.human.words import minutes

MOST_MARKS = 100
LISTED = 14
LEAD_IN_SECONDS = 2
SHOW_SECONDS = 3 * 60


def turns(games: int, turn: Callable[[int], None]) -> list[Command]:
    """The keys that go from game to game, if there are several."""
    commands = [
        Command(("down", "pad down"), "Next game", partial(turn, 1)),
        Command(("up", "pad up"), "Game before", partial(turn, -1), in_footer=False),
    ]
    return commands if games > 1 else []


class ReplayScene(Scene):
    title = "Replay"
    help = (
        "The frames are made again from the recorded joystick inputs. Dots on the timeline are "
        "points won and squares are points lost. A first jump far ahead takes a moment."
    )

    def __init__(
        self,
        window: Window,
        name: str,
        games: Sequence[Episode],
        extra: Sequence[Command] = (),
    ) -> None:
        self._window, self._name, self._games, self._extra = window, name, games, extra
        self._frame_rate = frame_rate(games[0].tape.cartridge.game)
        self._rows = [self._row(game) for game in games]
        self._show(0)

    @property
    def subtitle(self) -> str:
        return f"{title(self._games[0].tape.cartridge.game)}  ·  {self._name}"

    def commands(self) -> list[Command]:
        return [
            *self.playback.commands(),
            *turns(len(self._games), lambda way: self._show(self._number + way)),
            *self._extra,
            Command(("escape", "pad b"), "Back", self._window.back),
        ]

    def targets(self, area: Box) -> list[Target]:
        picture, bar, _ = timeline.player_layout(area)
        toggle = Target(picture.fitted(), lambda _: self.playback.toggle())
        return [toggle, timeline.scrubber(bar, self.playback)]

    def update(self) -> None:
        self.playback.update()

    def pause(self) -> None:
        self.playback.playing = False

    def draw(self, canvas: Canvas, area: Box) -> None:
        picture, bar, side = timeline.player_layout(area)
        playback, deck = self.playback, self.deck
        playback.draw(canvas, picture)
        timeline.draw_timeline(canvas, bar, playback, self._marks)
        now, games = side.cut_top(124)
        points = deck.score_at(playback.frame)
        actions = deck.inputs[max(0, playback.frame - 1) : max(1, playback.frame)]
        held = switches_of(deck.emulator.cartridge.game, actions)
        lines = [("Score", f"{points:,}"), ("Joystick", ", ".join(held) or "centred")]
        widgets.pairs(canvas, widgets.card(canvas, now, "Now"), lines, theme.AGENT)
        first = max(0, self._number - LISTED + 1)
        lines = [
            (f"{'›' if n == self._number else ''} {name}", score)
            for n, (name, score) in enumerate(self._rows[first : first + LISTED], first)
        ]
        widgets.pairs(canvas, widgets.card(canvas, games, "Games"), lines, theme.MUTED)

    def _row(self, game: Episode) -> tuple[str, str]:
        name, play = game.name.replace("-", " ").capitalize(), game.tape.play
        return f"{name}  ·  {minutes(play.end, self._frame_rate)}", f"{play.score:,}"

    def _show(self, number: int) -> None:
        self._number = number % len(self._games)
        game = self.game = self._games[self._number]
        flagged = not game.by_agent and game.first_frame > 0
        first = max(0, game.first_frame - flagged * LEAD_IN_SECONDS * self._frame_rate)
        deck = self.deck = Deck.holding(game.tape, shared_emulator(game.tape.cartridge))
        self.playback = Playback(self._window, [TapeFilm(deck)], first, loop=False)
        rewards = deck.rewards[:: 1 + len(deck.rewards) // MOST_MARKS]
        self._marks = [Mark(frame, "", "good" if won > 0 else "bad") for frame, won in rewards]
        self._marks += [Mark(game.first_frame, "flag")] * flagged


def replay_session(window: Window, path: Path) -> ReplayScene:
    """A recording's games, or a lesson's corrections, each from just before its flag."""
    if not (games := [episode for episode in episodes_in(path) if not episode.by_agent]):
        raise InputError("this session holds no Atari play to replay")

    def clip() -> None:
        playback = scene.playback
        save_clip(window, path, scene.game.number, playback.frame, playback.frame_rate)

    scene = ReplayScene(window, path.stem, games, [Command(("c",), "Save a clip", clip)])
    return scene


class PolicyShow(Scene):
    """Waits while the worker lets a policy play, and then shows the game."""

    title = "Replay"
    help = "The policy is playing up to three minutes from a new start, faster than real time."

    def __init__(self, window: Window, name: str) -> None:
        self._window, self._name = window, name
        start = Start(Purpose.EVALUATION, randbelow(10**6), 0)
        player = player_named(name)
        job = PlayJob(player, (start,), max_frames=SHOW_SECONDS * frame_rate(player.game))
        self._ticket = window.worker.submit(job)

    def commands(self) -> list[Command]:
        return [Command(("escape", "pad b"), "Back", self._window.back)]

    def update(self) -> None:
        window = self._window
        if isinstance(self._ticket.result, GamesPlayed):
            again = Command(("n", "pad x"), "New game", partial(show_again, window, self._name))
            shown = self._ticket.result.games[0].shown
            games = [Episode(1, "game-1", True, shown.tape, shown.first_frame)]
            window.replace(ReplayScene(window, self._name, games, [again]))
        elif self._ticket.failure:
            window.back()
            raise RirlError(self._ticket.failure)

    def close(self) -> None:
        self._window.worker.cancel(self._ticket)

    def draw(self, canvas: Canvas, area: Box) -> None:
        widgets.banner(canvas, widgets.screen(canvas, area, None), f"{self._name} is playing…")


def show_again(window: Window, name: str) -> None:
    window.replace(PolicyShow(window, name))
