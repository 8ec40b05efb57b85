"""Numbers and lists as people read them."""

from collections.abc import Sequence

from rirl.agents.specs.tapes import FRAME_RATE


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def minutes(frames: int, frame_rate: int = FRAME_RATE) -> str:
    return "{}:{:02}".format(*divmod(frames // frame_rate, 60))
