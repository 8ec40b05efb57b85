"""One HTML page: all the sessions pooled, and then each participant and each session."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean, median

import numpy as np

from rirl.agents.atari.games import title
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.human.comparison import differences
from rirl.human.exports import Request, figures
from rirl.human.exports.page import Part, Picture, write_page
from rirl.human.exports.tables import AnswerClock
from rirl.human.lesson import Lesson
from rirl.human.log import read_log
from rirl.human.participation import Participation
from rirl.human.sessions import Listing, describe, finished_parts
from rirl.human.viewing import Viewing

MOST_PICTURES = 12
"""Of flagged moments, for each session. The tables list them all."""


def write(request: Request, out: Path) -> None:
    listings = [describe(path) for path in request.sessions]
    studies = {listing.study for listing in listings}
    heading = studies.pop() if len(studies) == 1 and all(studies) else "rirl sessions"
    write_page(out, heading, parts(listings))


def parts(listings: list[Listing]) -> Iterator[Part]:
    if len(listings) > 1:
        yield from pooled([listing for listing in listings if not listing.practice])
    for listing in listings:
        words = [
            title(listing.world),
            listing.kind,
            listing.condition,
            "practice" * listing.practice,
        ]
        heading = (
            listing.participant if listing.kind == "participant" else ", ".join(filter(None, words))
        )
        about = f"{listing.summary}. Session {listing.session}, begun {listing.started}."
        yield Part(heading, about, level=3 if listing.step else 2)
        pictures = MOST_PICTURES
        for first, part in finished_parts(Path(listing.path)):
            match part:
                case Lesson():
                    yield from lesson_parts(part)
                case Viewing() if part.flags:
                    yield viewing_part(part, first, pictures)
                    pictures = max(0, pictures - len(part.flags))
                case Participation() if part.answers:
                    header = "Step", "Condition", "Question", "Answer"
                    answers = [
                        (x.step + 1, part.setup.steps[x.step].condition, x.question, x.answer or "")
                        for x in part.answers.values()
                    ]
                    yield Part(table=[header, *answers])


def lesson_parts(lesson: Lesson) -> Iterator[Part]:
    yield Part(pictures=[Picture.of(figures.beliefs(lesson), figures.BELIEFS_CAPTION)])
    features = lesson.setup.world.features
    corrected = [done.attempt for done in lesson.rounds if done.attempt.shown]
    table = [
        (
            x.offer.number + 1,
            x.offer.errand.brief,
            "picked a plan" if x.flag is None else "demonstrated",
            "; ".join(
                f"{name}: {change}"
                for name, change in differences(features, x.offer.proposal, x.shown.plan)
            ),
        )
        for x in corrected
        if x.shown
    ]
    flagged = (picture for x in corrected if (picture := figures.flagged_plan(x)))
    if table:
        header = "Task", "Brief", "Correction", "Against the agent's plan"
        yield Part(table=[header, *table], pictures=islice(flagged, MOST_PICTURES))


def viewing_part(viewing: Viewing, first: int, pictures: int) -> Part:
    table, shown = [], []
    for n, flag in enumerate(viewing.flags):
        game, seconds = flag.game + first - 1, f"{flag.frame / FRAME_RATE:.1f}"
        table.append((game, viewing.setup.seats[flag.pane].name, seconds, flag.attack, flag.note))
        if n < pictures:
            shown.append(
                figures.screen(flag.tape, flag.frame, f"Game {game} at {seconds} s. {flag.note}")
            )
    return Part(table=[("Game", "Policy", "Second", "Attack", "Note"), *table], pictures=shown)


def pooled(listings: list[Listing]) -> Iterator[Part]:
    taught: dict[str, list[figures.Course]] = defaultdict(list)
    watched: dict[str, list[tuple[int, int]]] = defaultdict(list)
    answers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for listing in listings:
        group = ", ".join(
            filter(None, (title(listing.world), listing.condition, "simulated" * listing.simulated))
        )
        marks = np.zeros(2, int)
        for _, part in finished_parts(Path(listing.path)):
            match part:
                case Lesson() if part.rounds:
                    taught[group].append(figures.Course.of(part, answer_seconds(listing)))
                case Viewing():
                    marks += len(part.flags), len(part.corrections)
                case Participation():
                    for x in part.answers.values():
                        if x.answer is not None and not part.setup.steps[x.step].practice:
                            answers[x.question, part.setup.steps[x.step].condition].append(x.answer)
        if listing.kind == "watching":
            watched[group].append((marks[0], marks[1]))
    simulated = " Simulated participants answer questions at random." * any(
        x.simulated and x.study for x in listings
    )
    yield Part(
        "Pooled", f"Practice is left out. ± is a standard error over sessions.{simulated}", level=2
    )
    if taught:
        header = "Teaching", "Sessions", "Tasks", "Corrections", "Final error", "Seconds a task"
        table = [teaching_row(group, courses) for group, courses in taught.items()]
        caption = "Means over sessions. The error is the estimate's mean distance from the role."
        yield Part(table=[header, *table], pictures=[Picture.of(figures.courses(taught), caption)])
    if watched:
        counts = [(x, len(y), *map(mean_words, zip(*y, strict=True))) for x, y in watched.items()]
        yield Part(table=[("Watching", "Sessions", "Flags", "Takeovers"), *counts])
    if answers:
        given = [(*key, len(found), answer_words(found)) for key, found in sorted(answers.items())]
        yield Part(table=[("Question", "Condition", "Answers", "Summary"), *given])


def answer_seconds(listing: Listing) -> float:
    clock = AnswerClock()
    for entry in read_log(Path(listing.path)):
        clock.hear(entry)
    return median(seconds for seconds, _ in clock.times.values())


def teaching_row(group: str, courses: list[figures.Course]) -> tuple[object, ...]:
    errors = [course.errors[-1] for course in courses if course.errors]
    return (
        group,
        len(courses),
        mean_words([len(course.corrections) - 1 for course in courses]),
        mean_words([course.corrections[-1] for course in courses]),
        mean_words(errors) if errors else "no role",
        mean_words([course.seconds for course in courses]),
    )


def mean_words(values: Sequence[float]) -> str:
    error = f" ± {np.std(values, ddof=1) / len(values) ** 0.5:.2f}" if len(values) > 1 else ""
    return f"{fmean(values):.2f}{error}"


def answer_words(answers: list[str]) -> str:
    if all(len(answer) == 1 and answer in "123456789" for answer in answers):
        return mean_words([int(answer) for answer in answers])
    return "; ".join(f"{answer} ({count})" for answer, count in Counter(answers).most_common(9))
