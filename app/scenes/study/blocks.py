"""A block of teaching, playing or watching, run under a study's clock."""

from collections.abc import Callable
from contextlib import closing
from math import ceil, inf

from rirl.agents.remote.pool import LocalPool
from rirl.agents.specs.tapes import FRAME_RATE
from rirl.app.scenes.note import NoteScene
from rirl.app.scenes.play import PlayScene
from rirl.app.scenes.teach.scene import TeachScene
from rirl.app.scenes.watch.live import LiveWatch
from rirl.app.scenes.watch.scene import WatchScene
from rirl.app.ui.scene import Scene
from rirl.app.ui.window import Window
from rirl.human.record.writer import RecordWriter
from rirl.human.studies import design
from rirl.human.studies.clock import StudyClock
from rirl.human.studies.writer import StudyWriter
from rirl.human.teach.state import Phase
from rirl.human.teach.writer import TeachWriter
from rirl.human.watch.writer import WatchWriter
from rirl.human.words import counted, minutes

Activity = design.TeachBlock | design.PlayBlock | design.WatchBlock


def briefing(block: Activity) -> str:
    limit = f"up to {block.minutes:g} min" if block.minutes else "no time limit"
    match block:
        case design.TeachBlock(tasks=tasks):
            return f"You will judge an agent's plans in {counted(tasks, 'task')}, with {limit}."
        case design.PlayBlock():
            return f"You will play a game yourself, for {limit}."
        case design.WatchBlock():
            return (
                f"You will watch agents play, for {limit}. Flag the mistakes of the outlined one."
            )


def open_block(window: Window, enrolment: StudyWriter) -> tuple[Scene, Callable[[], bool]]:
    """Its scene, begun or resumed, and a test of whether it is done before its time is up."""
    step, path, study = enrolment.step, enrolment.block_path, enrolment.study
    match step.block:
        case design.TeachBlock():
            settings = study.teaching(step)
            teaching = (
                TeachWriter.resume(path) if path.exists() else TeachWriter.begin(settings, path)
            )
            return TeachScene(window, teaching), lambda: teaching.state.phase is Phase.FINISHED
        case design.PlayBlock(game=game, games=games):
            begun = path.exists()
            recording = RecordWriter.resume(path) if begun else RecordWriter.begin(game, None, path)
            return PlayScene(window, recording), lambda: len(recording.state.kept) == games
    with closing(LocalPool(1)) as pool:
        players, attack = study.watching(step, pool)
    watching = (
        WatchWriter.resume(path) if path.exists() else WatchWriter.begin(players, step.seed, path)
    )
    return WatchScene(window, LiveWatch(window, watching, players, attack)), lambda: False


class BlockTimer:
    """The window's chore while a block is open. It closes the block when that is over."""

    def __init__(self, window: Window, clock: StudyClock, done: Callable[[], bool]) -> None:
        self._window, self.clock, self._done = window, clock, done

    @property
    def over(self) -> bool:
        return self._done() or self.clock.timed_out

    def __call__(self) -> str:
        scenes = self._window.scenes
        unsaved = any(scene.log and scene.log.failure for scene in scenes)
        self.clock.tick(paused=bool(self._window.help or scenes[-1].idle or unsaved))
        if self.over and not isinstance(scenes[-1], NoteScene):  # a note may be finished
            self._window.help = None
            while len(scenes) > 1:
                self._window.back()
        left = self.clock.left
        return f"{minutes(ceil(left) * FRAME_RATE)} left" if 0 < left < inf else ""
