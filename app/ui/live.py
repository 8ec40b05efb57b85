"""A person at the joystick: the countdown, play at true speed, pauses and the controls' legend."""

import math
from collections.abc import Callable

import pygame

from rirl.agents.atari.games import frame_rate
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.app.ui import theme, widgets
from rirl.app.ui.canvas import CENTRE, Canvas
from rirl.app.ui.controls import cap, switches_of
from rirl.app.ui.display import FrameClock
from rirl.app.ui.films import surface_of
from rirl.app.ui.layout import Box, Point
from rirl.app.ui.scene import Target
from rirl.app.ui.window import Window
from rirl.human.store.log import SessionLog
from rirl.human.store.recorder import Recorder

BEAT = 2 * FRAME_RATE // 3
COUNTDOWN = 3 * BEAT
MOUSE_DEAD_ZONE = 0.12
SIDES = {"pong": "You are the paddle on the right.", "freeway": "You are the chicken on the left."}


class LivePlay:
    def __init__(self, window: Window, recorder: Recorder, log: SessionLog) -> None:
        self.deck = recorder.deck
        self.countdown, self.paused = COUNTDOWN, False
        self.picture: pygame.Surface = surface_of(self.deck)
        self.player: Callable[[], int] = self._joystick
        self._window, self._recorder, self._log = window, recorder, log
        self._game = self.deck.emulator.cartridge.game
        self._switches = switches_of(self._game, self.deck.emulator.actions)
        self.frame_rate = frame_rate(self._game)
        self._clock = FrameClock(self.frame_rate)

    @property
    def running(self) -> bool:
        return not self.paused and not self.countdown

    def pause(self) -> None:
        self.paused = True
        self._recorder.flush()

    def go_on(self) -> None:
        self._log.flush()  # raises while the disk is still full
        self.paused, self.countdown = False, COUNTDOWN
        self.picture = surface_of(self.deck)

    def toggle(self) -> None:
        (self.go_on if self.paused else self.pause)()

    def steers(self, key: str) -> bool:
        return any(key in self._window.controls.names_for(switch) for switch in self._switches)

    def update(self) -> None:
        if self._log.failure and not self.paused:
            self.pause()
            raise self._log.failure
        if not self.running:
            self.countdown -= not self.paused
            self._window.controls.forget_taps()
            return
        if self._clock.due(self._window.speed):
            self._recorder.press(self.player())
            self.picture = surface_of(self.deck)
            self._window.sound(self.deck.emulator.audio(), self.frame_rate)

    def mouse(self, box: Box) -> Target:
        """Holding the button away from the picture's middle pushes the joystick that way."""
        frame = box.fitted()

        def push(point: Point) -> None:
            across = (point[0] - frame.x) / frame.width - 0.5
            down = (point[1] - frame.y) / frame.height - 0.5
            for name, lean in (("left", -across), ("right", across), ("up", -down), ("down", down)):
                self._window.controls.switch(f"mouse {name}", lean > MOUSE_DEAD_ZONE)

        return Target(frame, push, drags=True)

    def draw(self, canvas: Canvas, box: Box, label: str) -> Box:
        frame = widgets.screen(canvas, box, self.picture)
        widgets.corner_label(canvas, frame, label, theme.TEACHER, low=True)
        if self.countdown and not self.paused:
            badge = frame.cut_bottom(84)[1].centred(80, 80)
            canvas.dot(badge.at(0.5, 0.5), 40, theme.BACKGROUND)
            number = str(math.ceil(self.countdown / BEAT))
            canvas.text(number, badge, theme.HUGE.coloured(theme.TEACHER), CENTRE)
            widgets.corner_label(canvas, frame, SIDES.get(self._game, ""), theme.TEACHER)
        return frame

    def draw_legend(self, canvas: Canvas, cells: list[Box]) -> None:
        """The key for each switch that the game uses, lit while it is held."""
        controls = self._window.controls
        for switch, cell in zip(self._switches, cells, strict=False):
            names = controls.names_for(switch)
            colour = theme.AGENT_DIM if set(names) & set(controls.held) else theme.RAISED
            rest = widgets.keycap(canvas, cap(names[controls.using_pad]), cell, colour)
            canvas.text(switch.title(), rest)

    def _joystick(self) -> int:
        return self._window.controls.joystick(self._game, self.deck.emulator.actions)
