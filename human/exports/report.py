"""One HTML page: all the sessions pooled, and then each participant and each session."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rirl.agents.atari.games import frame_rate, title
from rirl.human.comparison import differences
from rirl.human.exports import Request, figures
from rirl.human.exports.page import Part, Picture, write_page
from rirl.human.exports.pooled import Pool
from rirl.human.lesson import Attempt, Lesson
from rirl.human.listing import Listing, listing_of
from rirl.human.log import blaming
from rirl.human.participation import Participation
from rirl.human.sessions import finished_parts
from rirl.human.viewing import Viewing

MOST_PICTURES = 12
"""Of flagged moments, for each session. The tables list them all."""


def write(request: Request, out: Path) -> None:
    listings = [listing_of(path) for path in request.sessions]
    studies = {listing.study for listing in listings}
    heading = studies.pop() if len(studies) == 1 and all(studies) else "rirl sessions"
    write_page(out, heading, parts(listings))


def parts(listings: list[Listing]) -> Iterator[Part]:
    if len(listings) > 1:
        yield from Pool(listings).parts()
    for listing in listings:
        practice = "practice" * listing.practice
        words = title(listing.world), listing.kind, listing.condition, practice
        person = listing.kind == "participant"
        heading = listing.participant if person else ", ".join(filter(None, words))
        about = f"{listing.summary}. Session {listing.session}, begun {listing.begun}."
        yield Part(heading, about, level=3 if listing.step else 2)
        with blaming(path := Path(listing.path)):
            yield from session_parts(path)


def session_parts(path: Path) -> Iterator[Part]:
    pictures = MOST_PICTURES
    for first, part in finished_parts(path):
        match part:
            case Lesson():
                yield from lesson_parts(part)
            case Viewing() if part.flags:
                yield viewing_part(part, first, pictures)
                pictures = max(0, pictures - len(part.flags))
            case Participation() if part.answers:
                yield answers_part(part)


def answers_part(participation: Participation) -> Part:
    table = [("Block", "Condition", "Question", "Answer")]
    for given in participation.answers.values():
        step = participation.setup.steps[given.step]
        table.append((step.label, step.condition, given.question, given.answer or ""))
    return Part(table=table)


def lesson_parts(lesson: Lesson) -> Iterator[Part]:
    yield Part(pictures=[Picture.of(figures.beliefs(lesson), figures.BELIEFS_CAPTION)])
    corrected = [done.attempt for done in lesson.rounds if done.attempt.shown]
    table = [correction_row(lesson, attempt) for attempt in corrected]
    flagged = (picture for x in corrected if (picture := figures.flagged_plan(x)))
    if table:
        header = "Task", "Brief", "Correction", "Against the agent's plan"
        yield Part(table=[header, *table], pictures=islice(flagged, MOST_PICTURES))


def correction_row(lesson: Lesson, attempt: Attempt) -> tuple[object, ...]:
    assert attempt.shown is not None
    offer, how = attempt.offer, "picked a plan" if attempt.flag is None else "demonstrated"
    changes = differences(lesson.setup.world.features, offer.proposal, attempt.shown.plan)
    return offer.number + 1, offer.errand.brief, how, "; ".join(map(": ".join, changes))


def viewing_part(viewing: Viewing, game: int, pictures: int) -> Part:
    table, shown = [], []
    for n, flag in enumerate(viewing.flags):
        seconds = f"{flag.frame / frame_rate(flag.cartridge.game):.1f}"
        table.append((game, viewing.setup.seats[flag.pane].name, seconds, flag.attack, flag.note))
        if n < pictures:
            caption = f"Game {game} at {seconds} s. {flag.note}"
            shown.append(figures.screen(flag.tape, flag.frame, caption))
    return Part(table=[("Game", "Policy", "Second", "Attack", "Note"), *table], pictures=shown)
