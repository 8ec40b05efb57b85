"""Commands of the teaching screen that belong to no one stage."""

from functools import partial

from rirl.app.scenes.exporting import keep_reward
from rirl.app.scenes.teach.desk import Desk
from rirl.app.scenes.teach.free_play import FreePlay
from rirl.app.scenes.teach.revisit import Revisit
from rirl.app.ui.scene import Command
from rirl.human.teach.rewards import learned_in
from rirl.human.teach.state import Phase


def extras(desk: Desk) -> list[Command]:
    lesson, window, world = desk.lesson, desk.window, desk.lesson.setup.world
    finished, commands = lesson.phase is Phase.FINISHED, []

    def toggle_heat() -> None:
        desk.heat = not desk.heat

    def toggle_asking() -> None:
        desk.teaching.let_ask(not lesson.asks)
        asking = "The agent chooses what the next tasks pay."
        window.say(asking if lesson.asks else "The tasks are given again.")

    def save_reward() -> None:
        keep_reward(window, learned_in(lesson))

    def let_it_play() -> None:
        window.open(FreePlay(window, world, lesson.belief.centre))

    if not desk.family.emulated:
        label = "Terrain" if desk.heat else "Heat map"
        commands.append(Command(("h", "pad ls"), label, toggle_heat))
    if lesson.phase not in (Phase.PLANNING, Phase.JUDGING, Phase.FINISHED):
        return commands
    if desk.family.emulated:
        keys = ("l", "pad a") if finished else ("l",)
        commands.append(Command(keys, "Let it play", let_it_play, finished))
    commands.append(Command(("w",), "Save reward", save_reward, finished))
    if not finished:
        finish = partial(desk.teaching.resize, len(lesson.rounds))
        commands.append(Command(("end",), "Finish", finish))
    if not finished and not desk.family.learner:
        label = "Stop the agent asking" if lesson.asks else "Let the agent ask"
        commands.append(Command(("a",), label, toggle_asking, in_footer=False))
    if lesson.doubted and lesson.setup.teacher == "person":
        label = f"See why it doubts task {lesson.doubted[0] + 1}"
        commands.append(Command(("v",), label, lambda: window.open(Revisit(desk)), False))
    return commands
