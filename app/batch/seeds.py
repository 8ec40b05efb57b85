"""Trains several seeds of one recipe side by side, for the command line."""

from contextlib import closing
from pathlib import Path

import typer
from msgspec.structs import replace

from rirl.agents.remote.client import Worker
from rirl.agents.remote.crew import results
from rirl.agents.remote.links import chosen_worker
from rirl.agents.remote.messages import ForgetJob, Forgotten, Trained, TrainJob
from rirl.agents.specs.files import check_writable, whole
from rirl.agents.specs.plugins import plugins_among
from rirl.agents.specs.policies import Order
from rirl.agents.specs.processes import cores
from rirl.app.batch.orders import remaking_command, with_demonstrations
from rirl.app.batch.train import facts_of, report
from rirl.app.commands.crews import open_crew
from rirl.app.commands.output import print_json, progress_bar


def train_seeds(first: Order, out: Path, context: typer.Context) -> None:
    """One run for each seed, side by side. Those whose files exist are done, and are skipped."""
    options, orders = context.params, dict[Path, Order]()
    with closing(Worker(plugins_among(options.get("demos", ())))) as worker:
        for seed in range(first.recipe.seed, first.recipe.seed + options["runs"]):
            path = out.with_stem(f"{out.stem}-{seed}") if options["runs"] > 1 else out
            if path.exists() and options["runs"] > 1:
                typer.echo(f"{path} exists already, and is left as it is", err=True)
                continue
            check_writable(path)
            options |= {"seed": seed, "out": path}
            command = remaking_command(context, "train", str(context.info_name), first.recipe.game)
            order = replace(first, recipe=replace(first.recipe, seed=seed), command=command)
            orders[path] = with_demonstrations(order, options, worker)
    paths, reports = list(orders), []
    with closing(open_crew(options["workers"], options["cluster"])) as crew, progress_bar() as bar:
        share = max(1, cores() // max(1, min(crew.size, len(orders))))
        threads = first.threads or (1 if options["cluster"] else None if chosen_worker() else share)
        jobs = [TrainJob(replace(order, threads=threads)) for order in orders.values()]
        for place, trained in bar.track(crew.each(jobs), total=len(jobs), description="Runs"):
            assert isinstance(trained, Trained)
            with whole(paths[place]) as draft:
                draft.write_bytes(trained.file)
            reports.append((paths[place], trained))
        if not options["keep_checkpoint"]:
            results(crew, [ForgetJob(job.order) for job in jobs], Forgotten)
    reports.sort(key=lambda pair: pair[1].card.recipe.seed)
    if options["json"]:
        print_json([facts_of(trained, path) for path, trained in reports])
    else:
        for path, trained in reports:
            report(trained, path, json=False)
