"""The summary's held-out tasks: which they are, how they are planned, and what they show."""

from dataclasses import dataclass

from msgspec.structs import replace

from rirl.agents.specs.plans import Offer
from rirl.agents.specs.worlds import Query, Search, Tone, Vector
from rirl.human.events import Summarised
from rirl.human.teach.comparison import differences
from rirl.human.teach.regret import mean_regret, regret_on
from rirl.human.teach.state import TeachState
from rirl.human.words import counted

TRIALS = 5
MARGIN = 0.2
"""Regrets that differ by no more than this share of ε count as the same."""


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str
    tone: Tone | None = None


def on_new_maps(lesson: TeachState) -> list[int]:
    """Where maps come in turn, a task to come on each one that no answer was about."""
    turn = len(lesson.setup.world.maps)
    taught = {done.attempt.offer.number % turn for done in lesson.rounds} if turn else set()
    return [n for n in range(lesson.unseen, lesson.unseen + turn) if n % turn not in taught]


def held_out(lesson: TeachState) -> list[int]:
    """The numbers of tasks that were never proposed, and are not play that was flagged."""
    first = max(lesson.unseen, len(lesson.setup.world.flagged))
    return on_new_maps(lesson)[:TRIALS] or list(range(first, first + TRIALS))


def trials(lesson: TeachState) -> list[Summarised]:
    """Those planned so far. An older log's lacks the best plan, and is planned again."""
    found = (lesson.summaries.get(number) for number in held_out(lesson))
    return [trial for trial in found if trial and (trial.best or not lesson.truth)]


def next_trial(lesson: TeachState) -> Query | None:
    """The taught agent's query for the first held-out task that is yet to be planned."""
    done = {trial.after.number for trial in trials(lesson)}
    for number in held_out(lesson):
        if number not in done:
            return replace(lesson.query(number), search=Search(alternatives=0), doubt=None)
    return None


def rival_queries(lesson: TeachState, taught: Query, offer: Offer) -> list[Query]:
    """The same task for the untaught agent, and then for the role if there is one."""
    untaught = replace(taught, weights=lesson.setup.prior.centre, errand=offer.errand)
    return [untaught, *([taught.for_teacher(lesson.truth, offer.errand)] if lesson.truth else [])]


def outcome(lesson: TeachState, trial: Summarised) -> str:
    """Better, worse or same. Without a role, all that is known is changed or same."""
    if not lesson.truth:
        plans = trial.before.proposal, trial.after.proposal
        return "changed" if differences(lesson.setup.world.features, *plans) else "same"
    gain, margin = regret_on(trial, lesson.truth).gain, MARGIN * lesson.setup.epsilon
    return "better" if gain > margin else "worse" if gain < -margin else "same"


def finding(lesson: TeachState) -> Finding:
    done, due = trials(lesson), len(held_out(lesson))
    if len(done) < due:
        return Finding("Trying it on new tasks…", f"{len(done)} of {due} are planned.")
    tasks, outcomes = counted(due, "new task"), [outcome(lesson, trial) for trial in done]
    if lesson.setup.world.maps and not on_new_maps(lesson):
        tasks = f"{counted(due, 'task')} on maps that it was taught on"
    if lesson.truth:
        return by_regret(lesson, lesson.truth, tasks, outcomes)
    if changed := outcomes.count("changed"):
        detail = f"It plays differently on {changed} of {tasks}. Only you can say if it is better."
        return Finding("Teaching changed its plans", detail)
    return Finding("Teaching has not changed its plans yet", f"It was tried on {tasks}.", "warning")


def by_regret(lesson: TeachState, truth: Vector, tasks: str, outcomes: list[str]) -> Finding:
    regret = mean_regret([regret_on(trial, truth) for trial in trials(lesson)])
    margin = MARGIN * lesson.setup.epsilon
    detail = (
        f"Better on {outcomes.count('better')} and worse on {outcomes.count('worse')} of {tasks}. "
        f"Regret, the reward lost against the best known plan: {regret.before:.3f} before, "
        f"{regret.after:.3f} after."
    )
    if regret.gain > margin:
        share = regret.gain / regret.before
        return Finding(f"Teaching helped: {share:.0%} less regret", detail, "good")
    if regret.gain < -margin:
        return Finding("Teaching has not helped yet: it got worse", detail, "bad")
    if regret.before <= margin:
        return Finding("These tasks left teaching nothing to improve", detail)
    return Finding("Teaching has not helped yet", detail, "warning")
