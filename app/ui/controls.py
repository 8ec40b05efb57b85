"""Keys and gamepads as named presses, and the Atari joystick that they add up to."""

from collections.abc import Sequence

import pygame
from pygame._sdl2 import controller

from rirl.agents.specs.joystick import CLOSED, SWITCHES, nearest_action
from rirl.app.ui.preferences import Preferences

PAD_BUTTONS = {
    pygame.CONTROLLER_BUTTON_A: "pad a",
    pygame.CONTROLLER_BUTTON_B: "pad b",
    pygame.CONTROLLER_BUTTON_X: "pad x",
    pygame.CONTROLLER_BUTTON_Y: "pad y",
    pygame.CONTROLLER_BUTTON_BACK: "pad back",
    pygame.CONTROLLER_BUTTON_START: "pad start",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "pad lb",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "pad rb",
    pygame.CONTROLLER_BUTTON_LEFTSTICK: "pad ls",
    pygame.CONTROLLER_BUTTON_RIGHTSTICK: "pad rs",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "pad up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "pad down",
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "pad left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "pad right",
}
PAD_AXES = {
    pygame.CONTROLLER_AXIS_LEFTX: ("pad left", "pad right"),
    pygame.CONTROLLER_AXIS_LEFTY: ("pad up", "pad down"),
}
DEAD_ZONE = 16_000
ALIASES = {"return": "enter", "/": "?", "f1": "?"}
OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
CAPS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "delete": "Del",
    "backspace": "Bksp",
}
TURNED = {"pong": {"up": "right", "down": "left"}}
"""Games in which a switch moves the player another way: what is meant, and the switch for it."""


def cap(name: str) -> str:
    """What is printed on a key or a button."""
    bare = name.removeprefix("pad ")
    return CAPS.get(bare, bare.upper() if len(bare) <= 2 else bare.title())


class Controls:
    def __init__(self, preferences: Preferences) -> None:
        self.held: list[str] = []
        """Oldest first."""
        self.using_pad = False
        self._preferences = preferences
        self._tapped: list[str] = []
        self._pads: list[controller.Controller] = []
        controller.init()

    def translate(self, event: pygame.Event) -> str | None:
        """Keep track of `event`, and return the name of what it newly pressed, if anything."""
        match event.type:
            case pygame.KEYDOWN | pygame.KEYUP:
                name = pygame.key.name(event.key, use_compat=False).lower()
                name = ALIASES.get(name.removeprefix("keypad "), name.removeprefix("keypad "))
                pressed = self.switch(name, event.type == pygame.KEYDOWN)
                return "?" if pressed and getattr(event, "unicode", "") == "?" else pressed
            case pygame.CONTROLLERBUTTONDOWN | pygame.CONTROLLERBUTTONUP:
                name = PAD_BUTTONS.get(event.button, "pad other")
                return self.switch(name, event.type == pygame.CONTROLLERBUTTONDOWN)
            case pygame.CONTROLLERAXISMOTION if event.axis in PAD_AXES:
                less, more = PAD_AXES[event.axis]
                pressed = self.switch(less, event.value < -DEAD_ZONE)
                return self.switch(more, event.value > DEAD_ZONE) or pressed
            case pygame.CONTROLLERDEVICEADDED:
                self._pads.append(controller.Controller(event.device_index))
            case pygame.CONTROLLERDEVICEREMOVED | pygame.WINDOWFOCUSLOST:
                self.held.clear()
        return None

    def switch(self, name: str, down: bool) -> str | None:
        """Return `name` if this presses it."""
        if down == (name in self.held):
            return None
        if not down:
            self.held.remove(name)
            return None
        self.held.append(name)
        self._tapped = [*self._tapped[-8:], name]
        self.using_pad = name.startswith("pad ")
        return name

    def holding(self, direction: str) -> bool:
        return direction in self.held or f"pad {direction}" in self.held

    def key_for(self, switch: str) -> str:
        return self._preferences.keys.get(switch, "space" if switch == "fire" else switch)

    def names_for(self, switch: str) -> tuple[str, ...]:
        pad = "pad a" if switch == "fire" else f"pad {switch}"
        return self.key_for(switch), pad, f"mouse {switch}"

    def joystick(self, game: str, actions: Sequence[int]) -> int:
        """This frame's ALE action. A tap between two frames counts, and the later opposite wins."""
        meant: set[str] = set()
        for name in [*(tap for tap in self._tapped if tap not in self.held), *self.held]:
            for switch in SWITCHES:
                if name in self.names_for(switch):
                    meant = meant - {OPPOSITE.get(switch, "")} | {switch}
        self.forget_taps()
        turned = TURNED.get(game, {})
        return nearest_action({turned.get(switch, switch) for switch in meant}, actions)

    def forget_taps(self) -> None:
        self._tapped.clear()


def switches_of(game: str, actions: Sequence[int]) -> list[str]:
    """The directions, and fire, that do something in a game."""
    meaning = {switch: meant for meant, switch in TURNED.get(game, {}).items()}
    used = {meaning.get(switch, switch) for action in actions for switch in CLOSED[action]}
    return [switch for switch in SWITCHES if switch in used]
