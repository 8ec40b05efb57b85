"""Tidy CSV tables in a folder: a row for each session, verdict, plan feature, belief and frame."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rirl.agents.specs.tapes import JOYSTICK, Stretch
from rirl.agents.specs.worlds import Offer
from rirl.human import events
from rirl.human.exports.sheets import Row, write_sheets
from rirl.human.lesson import Lesson, Round
from rirl.human.log import read_log
from rirl.human.sessions import describe, read_session
from rirl.human.takes import Takes
from rirl.human.viewing import Viewing

COLUMNS = {
    "sessions": "kind world started summary learner learner_version epsilon seed role noise",
    "rounds": "task brief mode verdict seconds flagged_frame picked_plan true_loss",
    "plans": "task plan feature value task_reward",
    "beliefs": "event tasks_done feature estimate low high truth",
    "inputs": "task_or_game frame action reward",
    "steps": "game pane policy frame attack strength applied_norm meant taken predicted",
    "flags": "game pane frame attack strength note",
    "takeovers": "takeover game pane first_frame frames attack strength",
}
"""Each table's columns, after `session`."""


def write_tables(sessions: Sequence[Path], out: Path) -> None:
    columns = {table: f"session {names}" for table, names in COLUMNS.items()}
    named = ((table, (path.stem, *cells)) for path in sessions for table, cells in rows(path))
    write_sheets(out, columns, named)


def rows(path: Path) -> Iterator[Row]:
    session, listing = read_session(path), describe(path)
    about = (listing.kind, listing.world, listing.started, listing.summary)
    if isinstance(session, Takes):
        yield "sessions", (*about, *[None] * 6)
        for number, tape in enumerate(session.tapes, 1):
            yield from input_rows(number, tape.play, 0)
        return
    if isinstance(session, Viewing):
        yield "sessions", (*about, None, None, None, session.setup.seed, None, None)
        yield from viewing_rows(session)
        return
    setup = session.setup
    learning = (setup.learner, setup.learner_version, setup.epsilon, setup.seed)
    yield "sessions", (*about, *learning, setup.role and setup.role.key, setup.noise)
    seconds = answer_times(path)
    for done in session.rounds:
        number = done.attempt.offer.number
        yield from round_rows(session, number + 1, done, seconds[number])
    tasks_done = 0
    for entry in read_log(path):
        match entry.event:
            case (
                events.Teach(prior=belief)
                | events.Judged(belief=belief)
                | events.Undone(belief=belief)
            ):
                tasks_done += {events.Judged: 1, events.Undone: -1}.get(type(entry.event), 0)
                yield from belief_rows(session, (entry.number, tasks_done), belief)


def viewing_rows(viewing: Viewing) -> Iterator[Row]:
    for number, game in enumerate(viewing.games, 1):
        for pane, (track, seat) in enumerate(zip(game.tracks, viewing.setup.seats, strict=True), 1):
            for n, (step, attack) in enumerate(zip(track.moments, track.attacks, strict=True)):
                under = attack.name, attack.strength, step.norm
                chose = step.meant, step.taken, None if step.credit is None else track.predicted(n)
                yield "steps", (number, pane, seat.name, step.frame, *under, *chose)
    for flag in viewing.flags:
        place = flag.game, flag.pane + 1, flag.frame
        yield "flags", (*place, flag.attack.name, flag.attack.strength, flag.note)
    for number, made in enumerate(viewing.corrections, 1):
        place, shown = (number, made.game, made.pane + 1), made.shown
        under_attack = made.attack.name, made.attack.strength
        yield "takeovers", (*place, shown.first_frame, shown.frames, *under_attack)
        yield from input_rows(number, shown.tape.play, shown.first_frame)


def answer_times(path: Path) -> dict[int, float]:
    """By task number, the seconds from its last appearance to its verdict."""
    seconds, number, opened = {}, 0, 0.0
    for entry in read_log(path):
        match entry.event:
            case events.Proposed(Offer(number)) | events.Undone(number):
                opened = entry.time
            case events.Judged():
                seconds[number] = round(entry.time - opened, 3)
    return seconds


def round_rows(lesson: Lesson, task: int, done: Round, seconds: float) -> Iterator[Row]:
    offer, shown, flag = done.attempt.offer, done.attempt.shown, done.attempt.flag
    mode = offer.proposal.tape and offer.proposal.tape.cartridge.mode
    answer = (done.judged.verdict, seconds, flag, shown and shown.picked, done.judged.loss)
    yield "rounds", (task, offer.errand.brief, mode, *answer)
    plans = {f"alternative {n}" if n else "proposal": p.features for n, p in enumerate(offer.plans)}
    if shown:
        plans |= {
            "corrected": shown.against or offer.proposal.features,
            "correction": shown.plan.features,
        }
    for name, values in plans.items():
        for feature, value, reward in zip(
            lesson.setup.world.features, values, offer.errand.reward, strict=False
        ):
            yield "plans", (task, name, feature.key, value, reward)
    if shown and shown.plan.play and flag is not None:
        yield from input_rows(task, shown.plan.play, flag)


def belief_rows(lesson: Lesson, when: tuple[int, int], belief: events.Belief) -> Iterator[Row]:
    features, widths = lesson.setup.world.features, belief.ellipsoid.half_widths.tolist()
    truths = lesson.truth or [None] * len(features)
    for feature, centre, width, truth in zip(features, belief.centre, widths, truths, strict=False):
        yield "beliefs", (*when, feature.key, centre, centre - width, centre + width, truth)


def input_rows(number: int, play: Stretch, first_frame: int) -> Iterator[Row]:
    rewards = dict(play.rewards)
    for frame, action in enumerate(play.inputs[first_frame:], first_frame):
        yield "inputs", (number, frame, JOYSTICK[action], rewards.get(frame, 0))
