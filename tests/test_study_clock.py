from types import SimpleNamespace

from rirl.human.studies.clock import StudyClock
from rirl.human.studies.design import PlayBlock


class Writer:
    def __init__(self, block, spent):
        self.step, self.spent = SimpleNamespace(block=block), spent

    def spend(self, seconds):
        self.spent = seconds


def test_stalls_and_pauses_cost_no_time_and_each_second_is_saved():
    writer = Writer(PlayBlock(game="pong", minutes=1), spent=58.5)
    times = iter([0, 0.125, 30, 40, 40.25, 40.5, 40.75, 41, 41.25])
    clock, seen = StudyClock(writer, lambda: next(times)), []
    for paused in (False, False, True, False, False, False, False, False):
        clock.tick(paused=paused)
        seen.append((clock.left, writer.spent, clock.timed_out))
    assert seen == [
        (1.375, 58.5, False),
        (1.125, 58.5, False),
        (1.125, 58.5, False),
        (0.875, 58.5, False),
        (0.625, 58.5, False),
        (0.375, 59.625, False),
        (0.125, 59.625, False),
        (-0.125, 59.625, True),
    ]


def test_a_page_counts_all_the_time_that_it_was_open():
    writer, times = Writer(object(), spent=2), iter([10, 100])
    clock = StudyClock(writer, lambda: next(times))
    clock.finish_page()
    assert (writer.spent, clock.timed_out) == (92, False)
