"""What a study file holds, and the steps that it gives each participant."""

from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

ShortText = Annotated[str, Meta(min_length=1, max_length=200)]
Choice = Annotated[str, Meta(min_length=1, max_length=80)]
Text = Annotated[str, Meta(min_length=1, max_length=20_000)]
Minutes = Annotated[float, Meta(gt=0, le=600)]
StudySeed = Annotated[int, Meta(ge=0, le=2**32)]


class Question(Struct, frozen=True):
    """With neither `choices` nor `scale`, the answer is typed."""

    text: ShortText
    choices: Annotated[tuple[Choice, ...], Meta(max_length=9)] = ()
    scale: Annotated[int, Meta(ge=2, le=9)] | None = None
    low: str = ""
    high: str = ""

    @property
    def answers(self) -> tuple[str, ...]:
        return self.choices or tuple(str(n + 1) for n in range(self.scale or 0))


def block_kind(class_name: str) -> str:
    return class_name.removesuffix("Block").lower()


class BaseBlock(Struct, frozen=True, kw_only=True, tag_field="kind", tag=block_kind):
    title: str = ""
    practice: bool = False
    each_condition: bool = False
    """Such blocks that follow each other are repeated together, once for each condition."""

    @property
    def kind(self) -> str:
        return block_kind(type(self).__name__)


class InstructionsBlock(BaseBlock, frozen=True, kw_only=True):
    text: Text


class QuestionsBlock(BaseBlock, frozen=True, kw_only=True):
    question: Annotated[tuple[Question, ...], Meta(min_length=1, max_length=50)]


class TeachBlock(BaseBlock, frozen=True, kw_only=True):
    world: str = "freeway"
    tasks: int = 10
    minutes: Minutes | None = None
    learner: str | None = None
    role: str | None = None
    epsilon: float | None = None
    ask: bool = False
    seed: StudySeed | None = None


class PlayBlock(BaseBlock, frozen=True, kw_only=True):
    game: str
    minutes: Minutes
    games: Annotated[int, Meta(ge=1)] | None = None
    """It ends early once so many are kept."""


class WatchBlock(BaseBlock, frozen=True, kw_only=True):
    policies: Annotated[tuple[str, ...], Meta(min_length=1, max_length=2)]
    minutes: Minutes
    attack: str | None = None
    strength: float | None = None
    game: str | None = None
    seed: StudySeed | None = None


Block = InstructionsBlock | QuestionsBlock | TeachBlock | PlayBlock | WatchBlock


class Condition(Struct, frozen=True):
    """What it sets replaces the same key of a block that is run under it."""

    name: ShortText
    learner: str | None = None
    role: str | None = None
    epsilon: float | None = None
    ask: bool | None = None
    attack: str | None = None
    strength: float | None = None

    def applied_to(self, block: Block) -> Block:
        given = {key: value for key, value in asdict(self).items() if value is not None}
        return replace(block, **{k: v for k, v in given.items() if k in block.__struct_fields__})


@dataclass(frozen=True)
class StudyStep:
    block: Block
    number: int
    """Of the block in the file, from 1."""
    condition: str
    seed: int
    """The same for every participant at this place, whichever condition they meet there."""


class Design(Struct, frozen=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    consent: Text
    block: Annotated[tuple[Block, ...], Meta(min_length=1, max_length=100)]
    condition: Annotated[tuple[Condition, ...], Meta(max_length=12)] = ()
    compare: Literal["within", "between"] = "within"
    """Whether each participant meets every condition, or one."""
    debrief: Text = "That was all. Thank you for taking part."
    hide_belief: bool = True
    slow_motion: bool = False
    seed: StudySeed = 0

    def conditions_for(self, slot: int) -> list[Condition]:
        """Each run of participants uses every order once, in a seeded sequence."""
        count = len(self.condition)
        if not count:
            return []
        orders = balanced_square(count) if self.compare == "within" else [[n] for n in range(count)]
        cycle, place = divmod(slot, len(orders))
        row = np.random.default_rng([self.seed, cycle]).permutation(len(orders))[place]
        return [self.condition[n] for n in orders[row]]

    def steps(self, conditions: list[Condition]) -> list[StudyStep]:
        steps: list[StudyStep] = []
        throughout = conditions[0].name if conditions and self.compare == "between" else ""
        for repeated, run in groupby(enumerate(self.block, 1), lambda x: x[1].each_condition):
            together = list(run)
            for condition in conditions if repeated else [Condition(throughout)]:
                for number, block in together:
                    seed = getattr(block, "seed", None)
                    seed = 1000 * self.seed + len(steps) if seed is None else seed
                    steps.append(
                        StudyStep(condition.applied_to(block), number, condition.name, seed)
                    )
        return steps


def balanced_square(count: int) -> list[list[int]]:
    """Williams's orders: each condition is equally often in each place, and after each other."""
    first = [(n + 1) // 2 if n % 2 else -(n // 2) for n in range(count)]
    rows = [[(n + shift) % count for n in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows
