"""`rirl.repair`."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from msgspec.structs import replace

from rirl.agents.atari.games import frame_rate
from rirl.agents.policies import repairs
from rirl.agents.remote.casting import NoGameError
from rirl.agents.remote.client import Worker
from rirl.agents.remote.messages import CorrectJob, Tapes, Trained, TrainJob
from rirl.agents.remote.pool import results
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Demonstration, Score
from rirl.agents.system.files import check_writable
from rirl.app.api.arguments import (
    PathName,
    checked_seed,
    integer_in,
    listed,
    number_in,
    path_of,
    plain,
)
from rirl.app.api.attacks import AttackLike, attack_of, strength_of
from rirl.app.api.demonstrations import SourceLike, source_of
from rirl.app.api.policy import Policy, PolicyLike, is_module, load_policy
from rirl.app.api.pools import any_live, plugins_of, pool_for
from rirl.app.api.progress import ProgressBar
from rirl.app.api.remaking import remaking_command
from rirl.app.api.results import Table
from rirl.app.api.runs import train_config
from rirl.app.api.trained import TrainingResult, follow, forget_checkpoint, policy_of, write_policy
from rirl.human.sessions.demonstrations import demonstrations_in
from rirl.human.store.folder import find_session
from rirl.human.words import counted


@dataclass(frozen=True, repr=False)
class RepairResult(TrainingResult):
    takeover_minutes: float

    @property
    def adopted(self) -> bool:
        """Whether it was written to `out`."""
        return self.out is not None

    @property
    def before(self) -> Score:
        """The old policy's clean score, from the starts of `score`."""
        assert self.card.repair is not None
        return self.card.repair.clean_before

    @property
    def games(self) -> Table:
        scores = {"before": self.before.scores, "after": self.score.scores}
        return Table.of({"start": range(len(self.score.scores)), **scores})

    @property
    def verdict(self) -> str:
        return repairs.verdict(self.card)

    def __str__(self) -> str:
        return f"{self.verdict}. {f'Wrote {self.out}' if self.adopted else 'It is not adopted.'}"

    def _shown(self) -> Table:
        return self.games


def repair(
    policy: PolicyLike,
    *,
    out: PathName,
    corrections: "SourceLike | Iterable[SourceLike]" = (),
    minutes: float = 5,
    attack: "AttackLike | None" = None,
    strength: float | str | None = None,
    hardening: float | None = None,
    updates: int | None = None,
    seed: int = 0,
    episodes: int = repairs.SCORING_GAMES,
    keep_worse: bool = False,
    device: str = "auto",
    float32: bool = False,
    threads: int | None = None,
    progress: bool = False,
) -> RepairResult:
    """Retrain an imitation policy on its demonstrations plus corrections, and harden it.

    If the clean score falls by more than 5%, and by more than chance explains, the result is not
    `adopted` and nothing is written. The same call resumes a stopped repair.

    Args:
        out: A new policy file.
        corrections: Sessions of takeovers, or policies to be the simulated corrector.
        minutes: That each simulated corrector plays.
        attack: What a simulated corrector lets the policy fail under, with `strength` as in
            `evaluate`. By default, random actions.
        hardening: The largest 2-norm that it trains under; 0 for none. By default 6.
        updates: By default 20,000.
        keep_worse: Write it even if its clean score fell.

    The other arguments are those of `train`.
    """
    old, path, strength = policy_to_repair(policy), path_of(out), strength_of(strength)
    length = repairs.UPDATES if updates is None else integer_in("updates", updates, 1, 10**10)
    seed, norm = checked_seed(seed), repairs.HARDENING if hardening is None else plain(hardening)
    frames = round(number_in("minutes", minutes, 0.05, 240) * 60 * frame_rate(old.game))
    recipe = repairs.repair_recipe(old.spec, length, seed)
    sources = [source_of(each, old.game) for each in listed(corrections)]
    command = remaking_command(
        repair, [old], out=path, corrections=sources, minutes=minutes, attack=attack,
        strength=strength, hardening=hardening, updates=updates, seed=seed, episodes=episodes,
        keep_worse=keep_worse, float32=float32,
    )  # fmt: skip
    config = train_config(
        recipe, length, command, episodes=episodes, device=device, float32=float32, threads=threads
    )
    check_writable(path)
    plugins, made = plugins_of([*sources, attack]), list[Demonstration]()
    with closing(Worker(plugins)) as worker, ProgressBar(progress) as bar:
        for source in sources:
            if isinstance(source, str):
                made += takeovers_in(source)
                continue
            job = CorrectJob(old.spec, repairs.CORRECTOR_ATTACK, source.spec, seed, frames, device)
            made += simulated_takeovers(job, source, attack, strength, worker, bar)
        effort = repairs.effort_minutes(made)
        config = replace(config, repair=repairs.repair_config(old.spec, made, norm))
        bar.say(f"Repairing with {counted(len(made), 'takeover')}, {effort:.1f} min")
        with bar.if_stopped():
            trained = follow(worker, TrainJob(config), Trained, bar)
        if adopted := repairs.holds_up(trained.card) or keep_worse:
            write_policy(trained, path)
            forget_checkpoint(worker, config)
    new = policy_of(trained, path)
    return RepairResult(new, trained.card, path if adopted else None, trained.diverged, effort)


def policy_to_repair(policy: PolicyLike) -> Policy:
    try:
        return load_policy(policy)
    except NoGameError:
        name = type(policy).__name__ if is_module(policy) else str(policy)
        raise repairs.unrepairable(name) from None


def takeovers_in(session: str) -> list[Demonstration]:
    if found := demonstrations_in(find_session(session)):
        return found
    raise InputError(f"{session} holds no takeovers; in `rirl watch`, press F and then Enter")


def simulated_takeovers(
    job: CorrectJob,
    corrector: Policy,
    attack: "AttackLike | None",
    strength: float | None,
    worker: Worker,
    bar: ProgressBar,
) -> tuple[Demonstration, ...]:
    with pool_for([corrector, attack], 1) as pool:
        if attack is not None or strength is not None:
            job = replace(job, attack=attack_of(attack, strength, pool, corrector.game))
        bar.say(f"{corrector.name} is the simulated corrector, under {job.attack}")
        if any_live([corrector, attack]):
            return results(pool, [job], Tapes)[0].games
    return follow(worker, job, Tapes, bar).games
