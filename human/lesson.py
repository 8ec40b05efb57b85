"""The state of a teaching session, as a function of its events."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Self

from rirl.agents.irl import BanditTask, Learner, make_learner
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.tapes import Stretch, Tape
from rirl.agents.specs.worlds import Offer, Vector
from rirl.human import events
from rirl.human.events import Belief, Event, Shown, Verdict


class Phase(Enum):
    PLANNING = "waiting for a proposal"
    JUDGING = "judging a proposal"
    DEMONSTRATING = "demonstrating"
    COMPARING = "comparing two plans"
    FINISHED = "finished"


ALLOWED: dict[type, tuple[Phase, ...]] = {
    events.Proposed: (Phase.PLANNING,),
    events.Flagged: (Phase.JUDGING, Phase.DEMONSTRATING, Phase.COMPARING),
    events.Played: (Phase.DEMONSTRATING,),
    events.Shown: (Phase.JUDGING, Phase.DEMONSTRATING),
    events.Discarded: (Phase.DEMONSTRATING, Phase.COMPARING),
    events.Judged: (Phase.JUDGING, Phase.COMPARING),
    events.Undone: (Phase.PLANNING, Phase.JUDGING, Phase.FINISHED),
    events.Resized: (Phase.PLANNING, Phase.JUDGING, Phase.FINISHED),
    events.Summarised: (Phase.FINISHED,),
}


@dataclass
class Attempt:
    """A task that is open, and what the teacher has done about it so far."""

    offer: Offer
    flag: int | None = None
    played: list[Stretch] = field(default_factory=list)
    shown: Shown | None = None

    def demonstration(self) -> Tape:
        """The proposal up to the flag, and the teacher's play after it."""
        tape = self.offer.proposal.tape
        assert tape is not None
        assert self.flag is not None
        cut = Stretch(self.flag, (), (), ())
        return Tape.spliced(tape.cartridge, [tape.play, cut, *self.played])

    def teach(self, learner: Learner, verdict: Verdict) -> None:
        """Give `learner` the evidence that `verdict` on this attempt amounts to."""
        arms = [plan.features for plan in self.offer.plans]
        if verdict == "accepted":
            learner.accept(BanditTask(arms, self.offer.task_reward), arms[0])
        elif verdict == "corrected":
            assert self.shown is not None
            if self.shown.picked is None:  # a demonstration beats the proposal, and says no more
                arms = arms[:1]
            task = BanditTask(arms, self.offer.task_reward)
            learner.correct(task, arms[0], self.shown.plan.features)


@dataclass(frozen=True)
class Round:
    attempt: Attempt
    judged: events.Judged


class Lesson:
    def __init__(self, setup: events.Teach) -> None:
        self.setup = setup
        self.tasks = setup.tasks
        self.rounds: list[Round] = []
        """The verdicts that stand."""
        self.attempt: Attempt | None = None
        self.summary: events.Summarised | None = None

    @classmethod
    def replay(cls, setup: events.Teach, later: Iterable[Event]) -> Self:
        lesson = cls(setup)
        for event in later:
            lesson.check(event)
            lesson.apply(event)
        return lesson

    @property
    def phase(self) -> Phase:
        if self.attempt is None:
            return Phase.PLANNING if len(self.rounds) < self.tasks else Phase.FINISHED
        if self.attempt.shown is not None:
            return Phase.COMPARING
        return Phase.JUDGING if self.attempt.flag is None else Phase.DEMONSTRATING

    @property
    def belief(self) -> Belief:
        return self.rounds[-1].judged.belief if self.rounds else self.setup.prior

    @property
    def truth(self) -> Vector | None:
        return self.setup.role.weights if self.setup.role else None

    @property
    def corrections(self) -> int:
        return sum(done.judged.verdict == "corrected" for done in self.rounds)

    def trained_learner(self) -> Learner:
        """Today's version of the session's learner, after every verdict that stands."""
        setup = self.setup
        learner = make_learner(setup.learner, dim=len(setup.world.features), epsilon=setup.epsilon)
        for done in self.rounds:
            done.attempt.teach(learner, done.judged.verdict)
        return learner

    def check(self, event: Event) -> None:
        """Refuse an event that cannot come next."""
        fits = self.phase in ALLOWED.get(type(event), ())
        match event:
            case events.Judged(verdict=verdict):
                fits &= (verdict == "corrected") == (self.phase is Phase.COMPARING)
            case events.Proposed(offer=offer):
                fits &= offer.number == len(self.rounds) and bool(offer.plans)
            case events.Undone():
                fits &= bool(self.rounds)
            case events.Flagged(frame=frame) if self.attempt:
                offer = self.attempt.offer
                tape = offer.proposal.tape
                fits &= tape is not None and offer.first_frame <= frame < tape.play.end
        if not fits:
            name = type(event).__name__.lower()
            raise InputError(f"this {name!r} event is not possible while {self.phase.value}")

    def apply(self, event: Event) -> None:
        match event, self.attempt:
            case events.Proposed(offer=offer), _:
                self.attempt = Attempt(offer)
            case events.Flagged(frame=frame), Attempt() as attempt:
                self.attempt = Attempt(attempt.offer, frame)
            case events.Played(stretch=stretch), Attempt() as attempt:
                attempt.played.append(stretch)
            case events.Shown() as shown, Attempt() as attempt:
                attempt.shown = shown
            case events.Discarded(), Attempt() as attempt:
                self.attempt = Attempt(attempt.offer)
            case events.Judged() as judged, Attempt() as attempt:
                self.rounds.append(Round(attempt, judged))
                self.attempt = None
            case events.Undone(), _:
                self.attempt, self.summary = Attempt(self.rounds.pop().attempt.offer), None
            case events.Resized(tasks=tasks), _:
                self.tasks, self.summary = tasks, None
                self.attempt = self.attempt if tasks > len(self.rounds) else None
            case events.Summarised() as summary, _:
                self.summary = summary
