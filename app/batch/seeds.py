"""Trains several seeds of one recipe side by side, for the command line."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import typer
from msgspec.structs import replace

from rirl.agents.remote.links import chosen_worker
from rirl.agents.remote.messages import ForgetJob, Forgotten, Trained, TrainJob
from rirl.agents.remote.pool import results
from rirl.agents.specs.policies import TrainConfig
from rirl.agents.system.files import check_writable, whole
from rirl.agents.system.processes import cores
from rirl.app.batch.orders import remaking_command, with_demonstrations
from rirl.app.batch.train import facts_of, report
from rirl.app.commands.output import print_json, progress_bar
from rirl.app.commands.pools import open_pool


def train_seeds(first: TrainConfig, out: Path, context: typer.Context) -> None:
    """One run for each seed, side by side."""
    options, finished = context.params, dict[int, tuple[Trained, Path]]()
    spent: list[ForgetJob] = []
    orders = dict(orders_due(first, out, context))
    with closing(open_pool(options["workers"], options["cluster"])) as pool:
        share = max(1, cores() // max(1, min(pool.size, len(orders))))
        threads = first.threads or (1 if options["cluster"] else None if chosen_worker() else share)
        paths, jobs = list(orders), [TrainJob(replace(x, threads=threads)) for x in orders.values()]
        with progress_bar() as bar:
            for place, trained in bar.track(pool.each(jobs), total=len(jobs), description="Runs"):
                assert isinstance(trained, Trained)
                with whole(paths[place]) as draft:
                    draft.write_bytes(trained.file)
                finished[place] = trained, paths[place]
                spent += [] if options["keep_checkpoint"] else [ForgetJob(jobs[place].order)]
                # On a cluster, it would wait behind the other runs.
                if not options["cluster"] or len(finished) == len(jobs):
                    results(pool, spent, Forgotten)
                    spent.clear()
    runs = [finished[place] for place in sorted(finished)]
    if options["json"]:
        print_json([facts_of(*run) for run in runs])
    else:
        for run in runs:
            report(*run, json=False)


def orders_due(
    first: TrainConfig, out: Path, context: typer.Context
) -> Iterator[tuple[Path, TrainConfig]]:
    """A seed whose file exists is done, and is skipped."""
    options = context.params
    for seed in range(first.recipe.seed, first.recipe.seed + options["runs"]):
        path = out.with_stem(f"{out.stem}-{seed}") if options["runs"] > 1 else out
        if path.exists() and options["runs"] > 1:
            typer.echo(f"{path} exists already, and is left as it is", err=True)
            continue
        check_writable(path)
        options |= {"seed": seed, "out": path}
        command = remaking_command(context, "train", str(context.info_name), first.recipe.game)
        order = replace(first, recipe=replace(first.recipe, seed=seed), command=command)
        yield path, with_demonstrations(order, options)
