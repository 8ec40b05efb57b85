"""A simulated teacher, who knows a role's weights and searches harder than the agent."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rirl.agents.catalog import plan
from rirl.agents.irl.tasks import differ
from rirl.agents.remote.messages import PlanJob, Planned
from rirl.agents.remote.pool import WorkerPool
from rirl.agents.specs.plans import Offer, Plan, TapeOffer, TapePlan, WalkOffer
from rirl.agents.specs.tapes import Stretch
from rirl.agents.specs.worlds import Query
from rirl.agents.worlds.grid import trajectory_from_error
from rirl.human.events import Teach
from rirl.human.teach.learners import LearnerChoice
from rirl.human.teach.state import Phase, TeachState
from rirl.human.teach.writer import TeachWriter


@dataclass(frozen=True)
class Decision:
    loss: float
    """The proposal's true shortfall, whatever the teacher then says."""
    better: Plan | None
    """The plan that the teacher shows, or None to accept."""
    takeover: Stretch | None = None
    """Its play from the flagged frame, if it is to be demonstrated step by step."""


def own_query(lesson: TeachState, offer: Offer) -> Query:
    """The teacher's own search of the offer's task."""
    assert lesson.truth is not None
    return lesson.query(offer.number).for_teacher(lesson.truth, offer.errand)


def decide(setup: Teach, offer: Offer, own: Offer) -> Decision:
    """Judge `offer`, given the teacher's `own` offer for the same task.

    At the rate `setup.noise` the verdict is flipped, and at that rate a runner-up is shown.
    """
    assert setup.role is not None
    weights = np.add(setup.role.weights, offer.errand.reward)
    rivals = {
        rival.features: rival
        for rival in (*own.plans, *offer.plans)
        if differ(rival.features, offer.proposal.features)
    }
    ranked = sorted(rivals.values(), key=lambda rival: -float(weights @ rival.features))
    if not ranked:
        return Decision(0.0, None)
    loss = max(0.0, float(weights @ np.subtract(ranked[0].features, offer.proposal.features)))
    key = 1, offer.number, *filter(None, [setup.teacher_seed])
    rng = np.random.default_rng(np.random.SeedSequence(setup.seed, spawn_key=key))
    flipped, careless = rng.random(2) < setup.noise
    trajectories = LearnerChoice.of(setup).kind.from_trajectories
    if trajectories and isinstance(offer, WalkOffer) and not flipped:
        walk = trajectory_from_error(offer, np.array(setup.role.weights), setup.epsilon)
        return Decision(loss, ranked[0] if walk else None, walk)
    if (loss > setup.epsilon) == flipped:
        return Decision(loss, None)
    better = ranked[min(int(careless), len(ranked) - 1)]
    if not (isinstance(better, TapePlan) and isinstance(offer, TapeOffer)):
        return Decision(loss, better)
    return Decision(loss, better, better.play.since(offer.proposal.play.shared_frames(better.play)))


def object_to(teaching: TeachWriter, decision: Decision) -> None:
    """Flag the proposal, or set the better plan against it."""
    offer = teaching.attempt.offer
    assert decision.better is not None
    if decision.takeover:
        teaching.flag(decision.takeover.start)
    elif isinstance(offer, WalkOffer) or decision.better not in offer.plans:
        teaching.show_policy(decision.better)
    else:
        teaching.pick(offer.plans.index(decision.better))


def conclude(teaching: TeachWriter, decision: Decision) -> None:
    shown = teaching.attempt.shown
    if shown and not teaching.attempt.teaches:
        teaching.discard()  # bad luck took the better policy along the very same walk
        teaching.judge("unsure", decision.loss)
    else:
        teaching.judge("corrected" if shown else "accepted", decision.loss)


def simulate(teaching: TeachWriter) -> Iterator[Decision]:
    """Teach to the end of the session in this process, yielding after each task."""
    lesson = teaching.state
    while lesson.phase is not Phase.FINISHED:
        offer = plan(lesson.query(lesson.upcoming[0]))
        yield answer(teaching, offer, plan(own_query(lesson, offer)))


def simulate_together(
    teachings: Sequence[TeachWriter], pool: WorkerPool, advance: Callable[[], None] = lambda: None
) -> None:
    """Teach several sessions to their ends, a task of each at a time, with `pool` planning."""
    while going := [x for x in teachings if x.state.phase is not Phase.FINISHED]:
        lessons = [teaching.state for teaching in going]
        jobs = [PlanJob(x.query(x.upcoming[0]), x.truth) for x in lessons]
        for place, planned in pool.each(jobs):
            assert isinstance(planned, Planned)
            assert planned.teachers is not None
            answer(going[place], planned.offer, planned.teachers)
            advance()


def answer(teaching: TeachWriter, offer: Offer, own: Offer) -> Decision:
    teaching.propose(offer)
    decision = decide(teaching.state.setup, offer, own)
    if decision.better:
        object_to(teaching, decision)
    if decision.takeover:
        teaching.play(decision.takeover)
        teaching.show()
    conclude(teaching, decision)
    return decision


def true_mistakes(lesson: TeachState) -> list[bool]:
    """For each task that a simulated teacher judged, whether the proposal lost more than ε."""
    losses = [done.judged.loss for done in lesson.rounds]
    return [loss > lesson.setup.epsilon for loss in losses if loss is not None]
