"""Runs simulated teachers for the command line, and prints what came of it."""

from contextlib import ExitStack, closing
from dataclasses import replace
from statistics import fmean

import typer

from rirl.agents.atari.moves import SPARE_CORES
from rirl.agents.catalog import GAMES
from rirl.app.commands.output import print_json, print_table, progress_bar
from rirl.app.commands.pools import open_pool
from rirl.human.teach import simulated
from rirl.human.teach.advice import learned_enough
from rirl.human.teach.settings import TeachSettings
from rirl.human.teach.writer import TeachWriter

AT_ONCE = 32
"""Each open session holds three files, and macOS allows a process 256."""


def simulate_one(settings: TeachSettings, workers: int | None, *, json: bool) -> None:
    teaching = TeachWriter.begin(settings)
    lesson, tasks = teaching.state, teaching.state.tasks
    if lesson.setup.world.key in GAMES:
        SPARE_CORES.hire(lesson.setup.world.key, workers)
    with closing(teaching.log), progress_bar() as bar:
        try:
            list(bar.track(simulated.simulate(teaching), total=tasks, description="Teaching"))
        except KeyboardInterrupt:
            session = teaching.log.path.stem
            typer.echo(f"Stopped. Session {session} holds the tasks so far.", err=True)
            raise
    if json:
        print_json(facts_of(teaching))
        return
    assert lesson.truth is not None
    weights = zip(lesson.setup.world.features, lesson.belief.centre, lesson.truth, strict=True)
    rows = [[feature.name, f"{found:+.2f}", f"{true:+.2f}"] for feature, found, true in weights]
    print_table(["Feature", "Estimate", "Truth"], rows)
    mistaken = simulated.true_mistakes(lesson)
    late = sum(mistaken[tasks // 2 :])
    typer.echo(f"\nMistakes: {sum(mistaken)} of {tasks}, {late} of them in the second half.")
    typer.echo(f"Session: {teaching.log.path.stem} (simulated teacher)")


def simulate_several(
    settings: TeachSettings, runs: int, workers: int | None, cluster: str | None, *, json: bool
) -> None:
    setup, found, mistakes = settings.setup(), list[dict[str, object]](), []
    seeds = range(setup.seed, setup.seed + runs)
    with closing(open_pool(workers, cluster)) as pool, progress_bar() as bar:
        task = bar.add_task("Teaching", total=runs * setup.tasks)
        for first in range(0, runs, AT_ONCE):
            with ExitStack() as stack:
                group = []
                for seed in seeds[first : first + AT_ONCE]:
                    group.append(TeachWriter.begin(replace(settings, seed=seed)))
                    stack.callback(group[-1].log.close)
                simulated.simulate_together(group, pool, lambda: bar.advance(task))
            found += map(facts_of, group)
            mistakes += [sum(simulated.true_mistakes(teaching.state)) for teaching in group]
    if json:
        print_json(found if runs > 1 else found[0])
        return
    keys = "seed", "mistakes", "session"
    print_table([key.title() for key in keys], [[str(run[key]) for key in keys] for run in found])
    typer.echo(f"\nMean mistakes: {fmean(mistakes):.1f} of {setup.tasks} (simulated teachers)")


def facts_of(teaching: TeachWriter) -> dict[str, object]:
    lesson = teaching.state
    mistaken = simulated.true_mistakes(lesson)
    return {
        "session": teaching.log.path.stem,
        "seed": lesson.setup.seed,
        "tasks": lesson.tasks,
        "mistakes": sum(mistaken),
        "mistaken_tasks": [n for n, wrong in enumerate(mistaken, 1) if wrong],
        "corrections": lesson.corrections,
        "doubted_tasks": [number + 1 for number in lesson.doubted],
        "learned_enough": learned_enough(lesson),
        "features": [feature.key for feature in lesson.setup.world.features],
        "estimate": lesson.belief.centre,
        "truth": lesson.truth,
    }
