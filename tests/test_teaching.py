import sqlite3
from contextlib import closing

import numpy as np
import pytest

from rirl.agents.catalog import plan
from rirl.agents.specs.errors import InputError, StorageError
from rirl.agents.specs.plans import Offer, Plan
from rirl.agents.specs.worlds import Errand, Feature
from rirl.human.sessions.kinds import read_session
from rirl.human.sessions.verify import verify
from rirl.human.store.log import read_log
from rirl.human.teach import simulated
from rirl.human.teach.comparison import differences
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.state import Phase
from rirl.human.teach.writer import TeachWriter


@pytest.fixture
def teaching():
    teaching = TeachWriter.begin(TeachSettings(world="bandit", tasks=3, seed=0))
    yield teaching
    teaching.log.close()


def propose(teaching):
    lesson = teaching.state
    teaching.propose(plan(lesson.query(lesson.upcoming[0])))


def correct(teaching):
    teaching.pick(3)
    teaching.judge("corrected")


def test_undo_is_a_new_event_that_restores_the_belief(teaching):
    propose(teaching)
    teaching.judge("accepted")
    before = teaching.state.belief
    propose(teaching)
    correct(teaching)
    assert teaching.state.belief != before
    teaching.undo()
    assert (teaching.state.belief, teaching.state.phase) == (before, Phase.JUDGING)
    teaching.judge("unsure")
    assert teaching.state.belief == before
    kinds = [type(entry.event).__name__ for entry in read_log(teaching.log.path)]
    assert kinds[-5:] == ["Proposed", "Shown", "Judged", "Undone", "Judged"]
    assert verify(teaching.log.path).ok


def test_steps_out_of_order_are_refused_and_not_logged(teaching):
    for step in (teaching.undo, teaching.discard, lambda: teaching.judge("accepted")):
        with pytest.raises(InputError, match="not possible while waiting"):
            step()
    propose(teaching)
    with pytest.raises(InputError, match="not possible while judging"):
        teaching.judge("corrected")
    teaching.log.flush()
    assert len(list(read_log(teaching.log.path))) == 2


def test_a_resumed_session_learns_exactly_as_an_unbroken_one():
    settings = TeachSettings(world="bandit", tasks=30, seed=4, simulated=True, noise=0.1)
    whole, broken = TeachWriter.begin(settings), TeachWriter.begin(settings)
    with closing(whole.log), closing(broken.log):
        list(simulated.simulate(whole))
        list(zip(range(11), simulated.simulate(broken), strict=False))
    resumed = TeachWriter.resume(broken.log.path)
    with closing(resumed.log):
        list(simulated.simulate(resumed))
    assert resumed.state.belief == whole.state.belief


def test_a_contradictory_answer_is_pointed_out_and_can_be_revisited():
    teaching = TeachWriter.begin(TeachSettings(world="bandit", tasks=61, seed=0, simulated=True))
    lesson = teaching.state
    with closing(teaching.log):
        propose(teaching)
        worst = teaching.attempt.task.values(lesson.truth).argmin()
        teaching.pick(int(worst))
        teaching.judge("corrected")
        list(zip(range(59), simulated.simulate(teaching), strict=False))
        assert lesson.doubted == (0,)
        teaching.undo(0)
        assert (lesson.doubted, lesson.upcoming) == ((), [0, 60])
        teaching.judge("unsure")
        list(simulated.simulate(teaching))
    assert sorted(done.attempt.offer.number for done in lesson.rounds) == list(range(61))
    assert verify(teaching.log.path).ok


def test_a_second_writer_is_refused(teaching):
    with pytest.raises(InputError, match="open in another window"):
        TeachWriter.resume(teaching.log.path)


def test_a_full_disk_loses_nothing_and_teaches_nothing_twice(teaching):
    database = teaching.log._database
    propose(teaching)
    teaching.pick(3)
    database.execute("PRAGMA query_only = 1")
    with pytest.raises(StorageError, match="cannot write"):
        teaching.judge("corrected")
    assert teaching.state.phase is Phase.COMPARING
    database.execute("PRAGMA query_only = 0")
    teaching.judge("corrected")

    database.execute("PRAGMA max_page_count = 1")
    propose(teaching)
    with pytest.raises(StorageError, match="disk is full"):
        teaching.log.flush()
    assert teaching.log.failure
    database.execute("PRAGMA max_page_count = 100000")
    teaching.judge("accepted")
    assert teaching.log.failure is None
    assert len(read_session(teaching.log.path).rounds) == 2
    assert verify(teaching.log.path).ok


def test_a_demonstration_shares_the_proposals_play_up_to_the_flag(freeway_session):
    attempts = [done.attempt for done in read_session(freeway_session).rounds if done.attempt.shown]
    for attempt in attempts:
        own, shown = attempt.offer.proposal.tape.play, attempt.shown.plan.tape.play
        assert own.end == shown.end
        assert own.shared_frames(shown) == attempt.flag >= attempt.offer.first_frame
    assert attempts


@pytest.mark.parametrize(
    ("event", "path", "value", "problem"),
    [
        ("judged", "$.belief.centre[0]", 0.987, "another belief"),
        ("proposed", "$.offer.plans[1].features[1]", 0.987, "features differ"),
        ("proposed", "$.offer.plans[0].tape.play.checksums[2][1]", 7, "at frame 179"),
        ("played", "$.stretch.runs[0][0]", 1, "not the plan that was played"),
    ],
)
def test_verify_catches_a_changed_log(freeway_session, tmp_path, event, path, value, problem):
    copy = tmp_path / "copy.sqlite"
    copy.write_bytes(freeway_session.read_bytes())
    with closing(sqlite3.connect(copy)) as database, database:
        change = "UPDATE events SET body = json_set(body, ?, ?) WHERE body ->> '$.event' = ?"
        database.execute(change, (path, value, event))
    assert problem in " ".join(verify(copy).problems)


def test_the_simulated_teacher_errs_at_its_stated_rate():
    setup = TeachSettings(world="bandit", seed=0, simulated=True, noise=0.2).setup()
    best = np.sign(setup.role.weights)
    plans = tuple(Plan(tuple(share * best)) for share in (0.0, 0.5, 1.0))
    offers = [Offer(number, Errand("", (0.0,) * 10), plans) for number in range(1000)]
    shown = [simulated.decide(setup, offer, offer).better for offer in offers]
    assert shown.count(None) == pytest.approx(200, abs=40)
    assert shown.count(plans[1]) == pytest.approx(160, abs=40)


def test_differences_in_words():
    features = Feature("a", "Hits", scale=18), Feature("b", "Progress", "lanes", 18)
    old, new = Plan((3 / 18, 0.0)), Plan((1 / 18, 1 / 18))
    assert differences(features, old, new) == [("Hits", "2 fewer"), ("Progress", "1 lane more")]
    assert differences(features, old, old) == []
