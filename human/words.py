"""Numbers as people read them."""

from rirl.agents.specs.tapes import FRAME_RATE


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def minutes(frames: int, frame_rate: int = FRAME_RATE) -> str:
    return "{}:{:02}".format(*divmod(frames // frame_rate, 60))
