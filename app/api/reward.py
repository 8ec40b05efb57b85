"""`rirl.infer_reward`."""

from dataclasses import replace
from pathlib import Path

from msgspec.structs import asdict

from rirl.agents.play.rewards import Reward
from rirl.agents.specs.errors import InputError
from rirl.agents.specs.policies import Progress
from rirl.agents.system.files import check_writable
from rirl.app.api.arguments import PathName, path_of
from rirl.app.api.pools import checked_workers, spare_cores
from rirl.app.api.progress import ProgressBar
from rirl.app.api.results import Displayed, Table
from rirl.app.api.sessions import SessionLike, session_name
from rirl.human.sessions.demonstrations import recorded_tapes, starts_in
from rirl.human.sessions.rewards import is_reward_path, load_reward, reward_from, world_of
from rirl.human.sessions.selection import sessions_named
from rirl.human.teach.settings import TeachSettings


class RewardResult(Displayed, Reward, frozen=True):
    """`weights` and `intervals` by feature. It is a policy too, and `save` writes its file."""

    @property
    def table(self) -> Table:
        """One row a feature. Play is worth `weight` for each `scale` of the feature's `unit`."""
        features = {feature.key: feature for feature in self.features}
        rows = Table()
        for key, weight in self.weights.items():
            low, high = self.intervals.get(key, (None, None))
            about = asdict(features[key]) if features else {}
            rows.append(
                {"feature": key, "name": about.get("name", key), "weight": weight}
                | {"low": low, "high": high, "scale": about.get("scale"), "unit": about.get("unit")}
            )
        return rows

    def __str__(self) -> str:
        told = [f"{x['name']} {x['weight']:+.2f}" for x in self.table if self.matters(x["feature"])]
        return f"{self.world}: {', '.join(told) or 'no weight is sure'}. {self.warning}".strip()

    def _shown(self) -> Table:
        return self.table


def infer_reward(
    *sessions: SessionLike,
    hide_score: bool = False,
    out: PathName | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> RewardResult:
    """Infer what a person was after, from recordings, lessons and watches of one game.

    Args:
        sessions: As `open_sessions` takes them. A reward file alone is just read.
        hide_score: Learn from the tallies in the game's RAM alone, without its score and lives.
        out: A new JSON file to save it in.
        workers: Processes to share the emulation among. By default one a core, up to four.
    """
    names = [session_name(session) for session in sessions]
    if not names:
        raise InputError("name at least one session")
    if out is not None:
        check_writable(path_of(out))
    if files := [name for name in names if is_reward_path(Path(name))]:
        reward = load_reward(files[0])
        if len(names) > 1 or hide_score:
            raise InputError(f"{files[0]} is a finished reward; name the sessions behind it")
    else:
        paths = sessions_named(names)
        with ProgressBar(progress) as bar, spare_cores(world_of(paths), checked_workers(workers)):
            task = bar.add_task("Comparing", total=None)

            def report(news: Progress | None) -> None:
                if news:
                    bar.update(task, completed=news.done, total=news.length)

            reward = reward_from(paths, hide_score=hide_score, report=report)
    if out is not None:
        reward.save(path_of(out))
    return RewardResult(**asdict(reward))


def starting_from(
    settings: TeachSettings, given: SessionLike | Reward | None, progress: bool
) -> TeachSettings:
    """With the reward of `given`, and with starts along it if it is a recording."""
    if given is None:
        return settings
    reward = given if isinstance(given, Reward) else infer_reward(given, progress=progress)
    if reward.warning:
        ProgressBar(progress).say(reward.warning + " The lesson has no first guess." * reward.blank)
    if reward.warning and reward.blank and reward.world == settings.describe_world().key:
        return settings
    if isinstance(given, Reward) or is_reward_path(Path(name := session_name(given))):
        return replace(settings, start_from=reward)
    tapes = [tape for path in sessions_named([name]) for tape in recorded_tapes(path)]
    return replace(settings, start_from=reward, recording=starts_in(tapes[::-1]))
