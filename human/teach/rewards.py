"""What a lesson taught: its reward, and its verdicts as evidence for another learner."""

from rirl.agents.play.inference import Judgement
from rirl.agents.play.rewards import Reward
from rirl.human.teach.state import TeachState


def learned_in(lesson: TeachState) -> Reward:
    if lesson.learner.code:  # a user's learner is known only by its logged belief
        return Reward.of(lesson.setup.world, lesson.belief.ellipsoid, lesson.belief.ellipsoid)
    learner = lesson.trained_learner()
    return Reward.of(lesson.setup.world, learner.region, learner.belief)


def judgements_in(lesson: TeachState) -> list[Judgement]:
    setup = lesson.setup
    return [
        Judgement(
            setup.world.features,
            done.attempt.evidence_task,
            done.attempt.rival,
            done.attempt.shown.plan.features if done.attempt.shown else None,
            setup.teacher == "simulated",
        )
        for done in lesson.rounds
        if done.judged.verdict != "unsure"
    ]
