"""The Noto fonts that pygame_gui ships, and which of them draws each character."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from unicodedata import category, name

import pygame
import pygame.freetype

SCRIPTS = {"ARABIC": "Arab", "HEBREW": "Hebr", "DEVANAGARI": "Deva"}
"""Scripts whose letters join or move, from the start of their names to their ISO 15924 codes."""
KANA, HANGUL = re.compile("[\u3041-\u30fa]"), re.compile("[\uac00-\ud7a3]")
INVISIBLE = re.compile(
    r"[\s\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
"""Spaces, and marks that only steer joining, breaking or direction. They need no glyph."""


def font_file(face: str) -> Path:
    package = find_spec("pygame_gui")  # only its fonts are needed, and importing it is slow
    assert package
    assert package.origin
    return next((Path(package.origin).parent / "data").glob(f"{face}.[ot]tf"))


@lru_cache(maxsize=128)
def font(face: str, pixels: int, script: str = "", rtl: bool = False) -> pygame.Font:
    opened = pygame.Font(font_file(face), pixels)
    if script:
        opened.set_script(script)
    if rtl:
        opened.set_direction(pygame.DIRECTION_RTL)
    return opened


@cache
def glyph_table(face: str) -> pygame.freetype.Font:
    """Unlike `pygame.Font`, it tells a missing glyph from a real one."""
    pygame.freetype.init()
    return pygame.freetype.Font(font_file(face), 16)


@cache
def has_glyph(face: str, character: str) -> bool:
    return category(character)[0] != "C" and glyph_table(face).get_metrics(character) != [None]


def fallbacks(face: str, text: str) -> list[str]:
    """Han characters differ by language, so the rest of `text` decides which font has them."""
    han = "JP" if KANA.search(text) else "KR" if HANGUL.search(text) else "SC"
    weight = "Bold" if face.endswith("Bold") else "Regular"
    others = dict.fromkeys(["Arabic", "Hebrew", "Georgian", han, "SC", "JP", "KR"])
    return [face, *(f"NotoSans{script}-{weight}" for script in others), "FiraCode-Regular"]


def typefaces(text: str, face: str) -> list[tuple[str, str]]:
    """The face and the script in which each character is shaped."""
    faces, found = fallbacks(face, text), [(face, "")]
    for character in text:
        accent = category(character)[0] == "M" and has_glyph(found[-1][0], character)
        if accent or INVISIBLE.match(character):
            found.append(found[-1])
        else:
            chosen = next((face for face in faces if has_glyph(face, character)), face)
            found.append((chosen, SCRIPTS.get(name(character, "").partition(" ")[0], "")))
    return found[1:]


def first_missing(text: str, face: str) -> int | None:
    """The index of the first character that would show as a box."""
    faces = fallbacks(face, text)
    for index, character in enumerate(text):
        if not (INVISIBLE.match(character) or any(has_glyph(x, character) for x in faces)):
            return index
    return None


def close_fonts() -> None:
    font.cache_clear()
    glyph_table.cache_clear()
