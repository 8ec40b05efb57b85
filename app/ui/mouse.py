"""The mouse: clicks, drags and hovering on targets, and its right button as fire."""

from collections.abc import Iterable

import pygame

from rirl.app.ui.controls import OPPOSITE, Controls
from rirl.app.ui.layout import Point
from rirl.app.ui.scene import Target

EVENTS = pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP, pygame.MOUSEMOTION


class Mouse:
    def __init__(self, controls: Controls) -> None:
        self._controls = controls
        self._dragged: Target | None = None

    def handle(self, event: pygame.Event, point: Point, targets: Iterable[Target]) -> None:
        target = next((target for target in targets if target.box.holds(point)), None)
        down = event.type == pygame.MOUSEBUTTONDOWN
        if event.type == pygame.MOUSEMOTION:
            if self._dragged:
                self._dragged.press(point)
            elif target and target.hover:
                target.hover()
        elif event.button == pygame.BUTTON_RIGHT:
            self._controls.switch("mouse fire", down)
        elif event.button == pygame.BUTTON_LEFT:
            self._dragged = target if down and target and target.drags else None
            for direction in OPPOSITE:
                self._controls.switch(f"mouse {direction}", False)
            if down and target:
                target.press(point)
