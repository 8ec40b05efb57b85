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


def movements_of(actions: Sequence[int], known: Sequence[int]) -> tuple[int, ...]:
    """A number for each of `actions`, which those share that differ only in the fire button.

    Directions that none of the game's `known` actions has do not count either.
    """
    directions = frozenset[str]().union(*(CLOSED[action] for action in known)) - {"fire"}
    return tuple(CLOSED.index(CLOSED[action] & directions) for action in actions)


def scored_actions(count: int, known: Sequence[int]) -> Sequence[int]:
    """What a policy's `count` scores stand for: the game's `known` actions, or else all 18."""
    return known if count == len(known) else range(len(JOYSTICK))


def moves_differ(actions: Sequence[int], known: Sequence[int]) -> bool:
    """Whether `actions` hold more than one movement, which is what makes a change a flip."""
    return len(set(movements_of(actions, known))) > 1
