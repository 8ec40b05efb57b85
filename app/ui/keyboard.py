"""Names for keys that hold on every keyboard layout.

Text input is off outside text boxes, so that no input method swallows a player's keys. SDL then
tells only where a key is, and what it types without Shift.
"""

from string import ascii_lowercase

import pygame

ALIASES = {"return": "enter", "/": "?", "pageup": "page up", "pagedown": "page down"}
LETTERS = dict(enumerate(ascii_lowercase, pygame.KSCAN_A))
DIGITS = dict(enumerate("1234567890", pygame.KSCAN_1))
"""By scancode: what an American keyboard has in each position."""
QUESTION_MARKS = {
    ("ß", pygame.KSCAN_MINUS),  # German
    ("'", pygame.KSCAN_MINUS),  # Spanish, Italian, Portuguese, Swiss
    ("+", pygame.KSCAN_MINUS),  # Nordic
    ("*", pygame.KSCAN_MINUS),  # Turkish
    (",", pygame.KSCAN_M),  # French, Belgian
    (",", pygame.KSCAN_COMMA),  # Czech, Slovak, Hungarian
}
"""The keys that type one with Shift."""
POSITIONS = pygame.key.ScancodeWrapper(range(512))  # type: ignore[arg-type]
"""Pygame looks a key up in this by its scancode, so it gives back the scancode."""


def position_of(character: str) -> int:
    """The scancode of the key that types it in the layout now in use, or 0 if none does."""
    return int(POSITIONS[ord(character)])


def printed_name(key: int) -> str:
    return pygame.key.name(key, use_compat=False).lower().removeprefix("keypad ")


def key_name(key: int, position: int) -> str:
    """Its own name, unless the layout lacks the Latin letter or digit of its position."""
    name, american = printed_name(key), LETTERS.get(position) or DIGITS.get(position)
    latin = name.isascii() and name.isalnum()
    if american and len(name) <= 1 and not latin and not position_of(american):
        return american
    return ALIASES.get(name, name)


def stored_name(name: str) -> str:
    """The `key_name` of a key that the preferences may call by its `printed_name`."""
    if len(name) == 1 and (position := position_of(name)):
        return key_name(ord(name), position)
    return ALIASES.get(name, name)


def other_sign(event: pygame.Event, name: str) -> str | None:
    """The `?` or `-` that a press types, where its key goes by another name."""
    if getattr(event, "unicode", "") == "?":
        return "?"
    if getattr(event, "mod", 0) & pygame.KMOD_SHIFT:
        russian = name == "7" and position_of(".") == pygame.KSCAN_SLASH
        return "?" if russian or (name, event.scancode) in QUESTION_MARKS else None
    # SDL calls a French top row by its digits, though these need Shift.
    return "-" if name == "6" and not position_of("-") else None
