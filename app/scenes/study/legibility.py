"""Checks that the window can draw all that a participant is to read. It needs no display."""

from collections.abc import Iterator
from unicodedata import name

from rirl.agents.specs.errors import InputError
from rirl.app.ui import theme
from rirl.app.ui.fonts import first_missing
from rirl.human.studies.design import Design, InstructionsBlock, QuestionsBlock
from rirl.human.studies.study import Study


def check_legible(study: Study) -> None:
    for place, text in wording(study.design):
        face = theme.BOLD if place.endswith("title") else theme.LARGE.face
        if (index := first_missing(text, face)) is not None:
            found = text[index]
            code = f"U+{ord(found):04X} {name(found, '')}".strip()
            line, column = text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)
            raise InputError(
                f"{study.path.name}: {place}, line {line}, character {column}: "
                f"the window has no font for {found!r} ({code})"
            )


def wording(design: Design) -> Iterator[tuple[str, str]]:
    """Each text, after its place in the file."""
    yield "consent", design.consent
    for number, block in enumerate(design.block, 1):
        yield f"block {number}, title", block.title
        if isinstance(block, InstructionsBlock):
            yield f"block {number}, text", block.text
        for count, question in enumerate(
            block.question if isinstance(block, QuestionsBlock) else (), 1
        ):
            texts = {"text": question.text, "low": question.low, "high": question.high}
            texts |= {f"choice {n}": choice for n, choice in enumerate(question.choices, 1)}
            for key, text in texts.items():
                yield f"block {number}, question {count}, {key}", text
    yield "debrief", design.debrief
