"""`rirl.infer_reward`."""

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
from rirl.human.sessions.rewards import is_reward_path, load_reward, reward_from, world_of
from rirl.human.sessions.selection import sessions_named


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
        return f"{self.world}: {self.warning or ', '.join(told) or 'no weight is sure yet'}"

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
    if len(names) == 1 and is_reward_path(Path(names[0])) and not hide_score:
        reward = load_reward(names[0])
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


def reward_of(given: SessionLike | Reward, progress: bool) -> Reward:
    """To start a lesson from. If the play in it told nothing, that is said."""
    reward = given if isinstance(given, Reward) else infer_reward(given, progress=progress)
    if reward.warning:
        ProgressBar(progress).say(f"{reward.warning} The lesson starts with no guess.")
    return reward
