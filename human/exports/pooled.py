"""The part of a report that pools sessions: those of one block under one condition."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median, stdev

from rirl.agents.atari.games import title
from rirl.human.exports import figures
from rirl.human.exports.page import Part, Picture
from rirl.human.exports.tables import AnswerClock
from rirl.human.lesson import Lesson
from rirl.human.listing import Listing
from rirl.human.log import read_log
from rirl.human.participation import Participation
from rirl.human.sessions import finished_parts
from rirl.human.viewing import Viewing

MOST_ANSWERS = 9
TEACHING = "Teaching", "Sessions", "Tasks", "Corrections", "Error", "Median seconds a task"


class Pool:
    def __init__(self, listings: Sequence[Listing]) -> None:
        self._listings, self._several = listings, len({x.study for x in listings}) > 1
        self._taught: dict[str, list[figures.Course]] = defaultdict(list)
        self._watched: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._answers: dict[tuple[int, int, str], tuple[str, list[str]]] = {}
        for listing in listings:
            if not listing.practice:
                self._add(listing)

    def parts(self) -> Iterator[Part]:
        words = ["Practice is left out. ± is a standard error over sessions."]
        people = [listing for listing in self._listings if listing.kind == "participant"]
        if unfinished := sum(listing.unfinished for listing in people):
            words += [f"{unfinished} of {len(people)} participants have not finished."]
        if any(listing.simulated for listing in people):
            words += ["Simulated participants answer questions at random."]
        yield Part("Pooled", " ".join(words), level=2)
        if taught := dict(sorted(self._taught.items())):
            caption = (
                "Means over sessions, as far as all of them went. "
                "The error is the estimate's mean distance from the role's weights."
            )
            table = [TEACHING, *(teaching_row(*group) for group in taught.items())]
            yield Part(table=table, pictures=[Picture.of(figures.courses(taught), caption)])
        if watched := sorted(self._watched.items()):
            counts = [(x, len(y), *map(mean_words, zip(*y, strict=True))) for x, y in watched]
            yield Part(table=[("Watching", "Sessions", "Flags", "Takeovers"), *counts])
        if answers := sorted(self._answers.items()):
            given = [(key[2], text, len(x), answer_words(x)) for key, (text, x) in answers]
            yield Part(table=[("Questions", "Question", "Answers", "Summary"), *given])

    def _group(self, listing: Listing, *words: str) -> str:
        named = listing.study * self._several, *words, "simulated" * listing.simulated
        return ", ".join(filter(None, named))

    def _add(self, listing: Listing) -> None:
        group = self._group(listing, listing.block or title(listing.world), listing.condition)
        flags = takeovers = 0
        for _, part in finished_parts(Path(listing.path)):
            match part:
                case Lesson(setup=setup) if part.rounds:
                    course = figures.Course.of(part, answer_seconds(listing))
                    name = group if listing.study else f"{group}, {setup.learner}"
                    self._taught[name].append(course)
                case Viewing():
                    flags, takeovers = flags + len(part.flags), takeovers + len(part.corrections)
                case Participation():
                    self._add_answers(listing, part)
        if listing.kind == "watching":
            self._watched[group].append((flags, takeovers))

    def _add_answers(self, listing: Listing, participation: Participation) -> None:
        for given in participation.answers.values():
            step = participation.setup.steps[given.step]
            if not step.practice:
                key = step.block, given.place, self._group(listing, step.label, step.condition)
                _, answers = self._answers.setdefault(key, (given.question, []))
                answers += [] if given.answer is None else [given.answer]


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
    error = f" ± {stdev(values) / len(values) ** 0.5:.2f}" if len(values) > 1 else ""
    return f"{fmean(values):.2f}{error}"


def answer_words(answers: list[str]) -> str:
    if answers and all(re.fullmatch(r"[+-]?[0-9]+", answer) for answer in answers):
        return mean_words([float(answer) for answer in answers])
    counts = [f"{answer} ({count})" for answer, count in Counter(answers).most_common()]
    rest = len(counts) - MOST_ANSWERS
    more = f"; and {rest} more, under each participant" if rest > 0 else ""
    return "; ".join(counts[:MOST_ANSWERS]) + more
