"""A logged watch, shown again as it was."""

from contextlib import suppress
from pathlib import Path

from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.games import title
from rirl.agents.atari.starts import FRAME_SKIP
from rirl.agents.remote.casting import player_named
from rirl.agents.specs.attacks import NO_ATTACK
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.players import PolicySpec
from rirl.app.scenes.exporting import save_clip
from rirl.app.scenes.replay import turns
from rirl.app.scenes.watch.attack_choice import AttackChoice
from rirl.app.scenes.watch.live import LiveWatch
from rirl.app.scenes.watch.observations import ObservationCache
from rirl.app.scenes.watch.scene import WatchScene
from rirl.app.scenes.watch.timeline import WatchTimeline
from rirl.app.scenes.watch.view import WatchView, layout
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import Canvas
from rirl.app.ui.layout import Box
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.window import Window
from rirl.human import events
from rirl.human.watch.writer import WatchedGames, WatchWriter
from rirl.human.words import minutes


def seated_players(setup: events.Watch) -> list[PolicySpec | None]:
    """Each pane's policy, if one of that name is still the same."""
    players: list[PolicySpec | None] = [None] * len(setup.seats)
    for n, seat in enumerate(setup.seats):
        with suppress(InputError):
            player = player_named(seat.name, setup.cartridge.game, seat.pipeline)
            players[n] = player if player.digest == seat.digest else None
    return players


def watch_on(window: Window, path: Path) -> None:
    watching = WatchWriter.resume(path)
    players = [player for player in seated_players(watching.state.setup) if player]
    if len(players) < len(watching.state.setup.seats):
        watching.close()
        raise InputError("this session's policies are not among the named ones; it can be replayed")
    window.open(WatchScene(window, LiveWatch(window, watching, players, NO_ATTACK)))


class WatchReplay(Scene):
    title = "Replay"
    help = (
        "Both games are made again from their inputs. While paused, the worker also remakes what "
        "each agent saw, if its policy and the attack are bundled or saved by name."
    )

    def __init__(self, window: Window, path: Path) -> None:
        self._window, self._games = window, WatchedGames(path)
        self._attacks = AttackChoice(NO_ATTACK)
        setup = self._games.setup
        self._emulators = [Emulator(setup.cartridge) for _ in setup.seats]
        self._observations = ObservationCache(window.worker, seated_players(setup))
        self._show(0)

    @property
    def subtitle(self) -> str:
        game = title(self._games.setup.cartridge.game)
        return f"{game}  ·  game {self._game + 1} of {len(self._games)}"

    def commands(self) -> list[Command]:
        playback = self.timeline.playback

        def clip() -> None:
            save_clip(
                self._window, self._games.path, self._game + 1, playback.frame, playback.frame_rate
            )

        def step() -> None:
            playback.seek(playback.frame + FRAME_SKIP)

        return [
            playback.commands()[0],
            Command(("right", "pad right"), "A step on", step, False, True),
            *self._view.commands(),
            *turns(len(self._games), lambda way: self._show(self._game + way)),
            Command(("c",), "Save a clip", clip),
            Command(("escape", "pad b"), "Back", self._window.back),
        ]

    def targets(self, area: Box) -> list[Target]:
        return self._view.targets(area)

    def update(self) -> None:
        self.timeline.playback.update()
        if not self.timeline.playback.playing:
            self.timeline.fetch_observations(self._attacks)

    def pause(self) -> None:
        self.timeline.playback.playing = False

    def draw(self, canvas: Canvas, area: Box) -> None:
        timeline, side = self.timeline, layout(area)[2]
        self._view.draw(canvas, area)
        words, change = widgets.card(canvas, side, "Perturbation").cut_bottom(300)
        now = timeline.now(timeline.focus)
        room = canvas.paragraph(str(now[1]) if now else "", words, theme.Style(15))
        flags, first, rate = (
            self._viewing.flags[:8],
            timeline.playback.first,
            timeline.playback.frame_rate,
        )
        lines = [(x.note or "Flag", minutes(x.frame - first, rate)) for x in flags]
        widgets.pairs(canvas, room, lines, theme.WARNING)
        self._view.draw_change(canvas, change)

    def _show(self, game: int) -> None:
        game %= len(self._games)
        self._game, self._viewing = game, self._games[game]
        self.timeline = WatchTimeline(
            self._window, self._viewing, self._emulators, self._observations
        )
        self._view = WatchView(self.timeline, blind=self._window.blind)
