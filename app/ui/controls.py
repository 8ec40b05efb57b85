"""Keys and gamepads as named presses, and the Atari joystick that they add up to."""

from collections.abc import Callable, Sequence

import pygame
from pygame._sdl2 import controller

from rirl.agents.specs.joystick import CLOSED, SWITCHES, nearest_action
from rirl.app.ui.keyboard import key_name, other_sign, printed_name, stored_name
from rirl.app.ui.preferences import Preferences

InputSource = tuple[int | str, int | str]
"""A device, and one of its keys, buttons or axes."""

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
        self.using_pad = False
        self.character = ""
        """What the layout has on the last key pressed, in its own script."""
        self._preferences = preferences
        self._holders: dict[InputSource, str] = {}
        self._tapped: list[str] = []
        self._pads: list[controller.Controller] = []
        controller.init()

    @property
    def held(self) -> list[str]:
        """Oldest first. A name is held until every key, button and stick that holds it lets go."""
        return list(self._holders.values())

    @property
    def steering(self) -> set[str]:
        return {name for switch in SWITCHES for name in self.names_for(switch)}

    def translate(
        self, event: pygame.Event, answered: Callable[[str], bool] = lambda _: False
    ) -> str | None:
        """Keep track of `event`, and return the name of what it newly pressed, if anything.

        A key with two signs on it stands for the second only if that is `answered` by a command.
        """
        pad = getattr(event, "instance_id", 0)
        match event.type:
            case pygame.KEYDOWN | pygame.KEYUP:
                position = getattr(event, "scancode", 0)
                source = "keyboard", position or event.key
                if event.type == pygame.KEYUP:
                    return self._hold(source, None)
                name, self.character = key_name(event.key, position), printed_name(event.key)
                sign = other_sign(event, name)
                return self._hold(source, sign if sign and answered(sign) else name)
            case pygame.CONTROLLERBUTTONDOWN:
                return self._hold((pad, event.button), PAD_BUTTONS.get(event.button, "pad other"))
            case pygame.CONTROLLERBUTTONUP:
                return self._hold((pad, event.button), None)
            case pygame.CONTROLLERAXISMOTION if event.axis in PAD_AXES:
                way = PAD_AXES[event.axis][event.value > 0]
                pushed = abs(event.value) > DEAD_ZONE
                return self._hold((pad, f"axis {event.axis}"), way if pushed else None)
            case pygame.CONTROLLERDEVICEADDED:
                self._pads.append(controller.Controller(event.device_index))
            case pygame.CONTROLLERDEVICEREMOVED:
                self._holders = {x: name for x, name in self._holders.items() if x[0] != pad}
            case pygame.WINDOWFOCUSLOST:
                self._holders.clear()
        return None

    def switch(self, name: str, down: bool) -> None:
        """Hold or release one of the mouse's directions, or its fire."""
        self._hold(("mouse", name), name if down else None)

    def _hold(self, source: InputSource, name: str | None) -> str | None:
        """Return `name` if `source` was not holding it yet. With no name, it lets go."""
        if self._holders.get(source) == name:
            return None
        self._holders.pop(source, None)
        if name:
            self._holders[source] = name
            self._tapped = [*self._tapped[-8:], name]
            self.using_pad = name.startswith("pad ")
        return name

    def key_for(self, switch: str) -> str:
        return self._preferences.keys.get(switch, "space" if switch == "fire" else switch)

    def names_for(self, switch: str) -> tuple[str, ...]:
        pad = "pad a" if switch == "fire" else f"pad {switch}"
        return stored_name(self.key_for(switch)), pad, f"mouse {switch}"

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
