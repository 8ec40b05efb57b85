"""The agent plays by an inferred reward, beside the game that it was inferred from."""

from rirl.agents.atari.deck import Deck
from rirl.agents.atari.emulator import Emulator
from rirl.agents.atari.games import frame_rate, title
from rirl.agents.play.features import plan_frames
from rirl.agents.play.rewards import Reward
from rirl.agents.play.world import play_world
from rirl.agents.specs.tapes import NOOP, Tape
from rirl.app.scenes.lobby import teach
from rirl.app.scenes.teach.planned_game import PlannedGame
from rirl.app.ui import theme, timeline, widgets
from rirl.app.ui.canvas import RIGHT, Canvas
from rirl.app.ui.films import TapeFilm
from rirl.app.ui.layout import Box
from rirl.app.ui.playback import Playback
from rirl.app.ui.scene import Command, Scene, Target
from rirl.app.ui.window import Window
from rirl.human.sessions.demonstrations import starts_in
from rirl.human.teach.settings import TeachSettings

PANES = ("You", theme.TEACHER), ("The agent, by that reward", theme.AGENT)
OPENING_FRAMES = 8
"""Both games share these."""
LEAD_SECONDS = 3
"""Of the flagged task, so many lie before the flag: people flag after they have seen it."""


class BesideScene(Scene):
    title = "Beside your game"
    help = (
        "The agent plays from the same start as you did. It tries out its moves in the emulator, "
        "and takes those that the reward pays most. If it does something that you would not, flag "
        "that: a lesson begins with those seconds, and you show it better."
    )

    def __init__(self, window: Window, reward: Reward, own: Tape) -> None:
        self._window, self._reward, self._own = window, reward, own
        world = play_world(reward.world, reward.features)
        weights = tuple(reward.weights_of(world.features).tolist())
        opening = Tape(own.cartridge, own.play.until(min(OPENING_FRAMES, own.play.end)))
        self.game = PlannedGame(window.worker, world, weights, opening)
        self._decks = Deck.holding(own, Emulator(own.cartridge)), self.game.deck
        self.playback = Playback(window, [TapeFilm(deck) for deck in self._decks], 0, loop=False)

    @property
    def subtitle(self) -> str:
        return title(self._reward.world)

    def commands(self) -> list[Command]:
        return [
            Command(("f", "pad x"), "Flag that, and teach it", self._flag),
            *self.playback.commands(),
            Command(("escape", "pad b"), "Back", self._window.back),
        ]

    def targets(self, area: Box) -> list[Target]:
        return [timeline.scrubber(area.cut_bottom(timeline.HEIGHT)[1], self.playback)]

    def update(self) -> None:
        playback, game = self.playback, self.game
        game.keep_ahead_of(playback.frame)
        if game.lacks(playback.frame):  # a scrub stops where the agent has got to
            playback.frame = game.deck.length
        playback.update(waiting=game.lacks(playback.frame))

    def pause(self) -> None:
        self.playback.playing = False

    def draw(self, canvas: Canvas, area: Box) -> None:
        panes, bar = area.cut_bottom(timeline.HEIGHT)
        frame, ended = self.playback.frame, (True, self.game.over)
        for n, (box, deck) in enumerate(zip(panes.columns(2), self._decks, strict=True)):
            picture = self.playback.draw(canvas, widgets.card(canvas, box, *PANES[n]), film=n)
            score = f"score {deck.score_at(frame):,}"
            canvas.text(score, widgets.card_layout(box)[0], theme.HEADING, RIGHT)
            if ended[n] and frame >= deck.length:
                widgets.banner(canvas, picture, "This game has ended")
        timeline.draw_timeline(canvas, bar, self.playback)

    def _flag(self) -> None:
        game, played = self._reward.world, self.game.deck
        frame = min(self.playback.frame, played.length)
        first = max(OPENING_FRAMES, frame - LEAD_SECONDS * frame_rate(game))
        deck = played.branch(played.tape())
        deck.seek(deck.length if (end := first + plan_frames(game)) > deck.length else first)
        while deck.length < end:
            deck.record(NOOP)
        flagged = Tape(self._own.cartridge, deck.stretch().until(end))
        settings = TeachSettings(
            world=game,
            start_from=self._reward,
            recording=starts_in([self._own]),
            flagged=(flagged,),
        )
        teach(self._window, settings, ask_role=False)
