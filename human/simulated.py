"""A simulated teacher, who knows a role's weights and searches harder than the agent."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rirl.agents.catalog import find_world
from rirl.agents.irl.learners import differ
from rirl.agents.specs.tapes import Stretch
from rirl.agents.specs.worlds import Offer, Plan, Search
from rirl.human.events import Teach
from rirl.human.lesson import Lesson, Phase
from rirl.human.teaching import Teaching

THOROUGH = Search(breadth=2, alternatives=0)
"""Twice the agent's beam, so that plans which the agent missed count as its mistakes."""


@dataclass(frozen=True)
class Decision:
    loss: float
    """The proposal's true shortfall, whatever the teacher then says."""
    better: Plan | None
    """The plan that the teacher shows, or None to accept."""


def decide(setup: Teach, offer: Offer, own: Offer) -> Decision:
    """Judge `offer`, given the teacher's `own` offer for the same task.

    At the rate `setup.noise` the verdict is flipped, and at that rate a runner-up is shown.
    """
    assert setup.role is not None
    weights = np.add(setup.role.weights, offer.task_reward)
    rivals = {
        plan.features: plan
        for plan in (*own.plans, *offer.plans)
        if differ(plan.features, offer.proposal.features)
    }
    ranked = sorted(rivals.values(), key=lambda plan: -float(weights @ plan.features))
    if not ranked:
        return Decision(0.0, None)
    loss = max(0.0, float(weights @ np.subtract(ranked[0].features, offer.proposal.features)))
    rng = np.random.default_rng(np.random.SeedSequence(setup.seed, spawn_key=[1, offer.number]))
    flipped, careless = rng.random(2) < setup.noise
    objects = (loss > setup.epsilon) != flipped
    return Decision(loss, ranked[min(int(careless), len(ranked) - 1)] if objects else None)


def takeover(proposal: Plan, better: Plan) -> Stretch:
    """The play of `better` from the frame at which it leaves `proposal`."""
    assert proposal.tape is not None
    assert better.tape is not None
    return better.tape.play.since(proposal.tape.play.shared_frames(better.tape.play))


def answer(teaching: Teaching, decision: Decision) -> None:
    offer, better = teaching.attempt.offer, decision.better
    if better is None:
        teaching.judge("accepted", decision.loss)
        return
    if better.tape is None:
        teaching.pick(offer.plans.index(better))
    else:
        stretch = takeover(offer.proposal, better)
        teaching.flag(stretch.start)
        teaching.play(stretch)
        teaching.show()
    teaching.judge("corrected", decision.loss)


def simulate(teaching: Teaching) -> Iterator[Decision]:
    """Teach to the end of the session in this process, yielding after each task."""
    lesson = teaching.lesson
    setup, source = lesson.setup, find_world(lesson.setup.world.key)
    assert lesson.truth is not None
    while lesson.phase is not Phase.FINISHED:
        number = len(lesson.rounds)
        offer = source.offer(setup.seed, number, lesson.belief.centre, Search())
        teaching.propose(offer)
        decision = decide(setup, offer, source.offer(setup.seed, number, lesson.truth, THOROUGH))
        answer(teaching, decision)
        yield decision


def true_mistakes(lesson: Lesson) -> list[bool]:
    """For each task that a simulated teacher judged, whether the proposal lost more than ε."""
    losses = [done.judged.loss for done in lesson.rounds]
    return [loss > lesson.setup.epsilon for loss in losses if loss is not None]
