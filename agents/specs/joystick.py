"""A joystick position as a set of switches, and the nearest position that a game knows."""

from collections.abc import Collection, Sequence

from rirl.agents.specs.tapes import JOYSTICK

SWITCHES = ("up", "down", "left", "right", "fire")
CLOSED = tuple(frozenset(s for s in SWITCHES if s.upper() in name) for name in JOYSTICK)
"""The switches that each ALE action closes."""


def nearest_action(switches: Collection[str], actions: Sequence[int]) -> int:
    """The one of `actions` that closes the most of `switches` and no other. Moving beats firing."""
    possible = [action for action in actions if CLOSED[action] <= frozenset(switches)]
    return max(
        possible, key=lambda a: (len(CLOSED[a]), "fire" not in CLOSED[a]), default=actions[0]
    )
