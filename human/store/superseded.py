"""Text that a person took back: earlier states of a note, and answers that were replaced."""

from collections.abc import Iterable

from msgspec.structs import replace

from rirl.human.events import Answered, Begun, Event, Noted

ERASING_SECONDS = 1.0
"""While a note changes, it is saved more often than this."""


def blanked(event: Event) -> Event:
    match event:
        case Noted():
            return replace(event, note="")
        case Answered() if event.answer:
            return replace(event, answer="")
    return event


def revisions(rows: Iterable[tuple[int, float, Event]]) -> dict[int, Event]:
    """By number, the events that must change so that only the text that stands is left.

    `rows` are a log's (number, time, event), with at least its `begun`, `noted` and `answered`.
    """
    revised: dict[int, Event] = {}
    answers: dict[tuple[int, int], tuple[int, Answered]] = {}
    flag: tuple[int, int] | None = None
    notes: list[tuple[int, float, Noted]] = []  # the newest flag's texts since it last had none
    for number, time, event in rows:
        match event:
            case Begun():
                flag = None
            case Answered(step, place):
                earlier, given = answers.get((step, place), (0, None))
                if given and given.answer:
                    revised[earlier] = blanked(given)
                answers[step, place] = number, event
            case Noted(pane, frame, text):
                notes, flag = notes if flag == (pane, frame) else [], (pane, frame)
                if notes and not text and event.erased is None and was_being_erased(notes, time):
                    revised[number] = event = replace(event, erased=True)
                if notes and (text or event.erased):
                    revised[notes[-1][0]] = blanked(notes[-1][2])
                notes = [] if event.erased else notes[-1:] + [(number, time, event)] * bool(text)
    return revised


def was_being_erased(notes: list[tuple[int, float, Noted]], now: float) -> bool:
    """Logs without `erased` hold an empty note both for that, and for a second press of Flag."""
    before, (_, saved, last) = notes[0][2].note, notes[-1]
    shrinking = before != last.note and before.startswith(last.note)
    return (shrinking and now - saved < ERASING_SECONDS) or len(last.note) == 1
