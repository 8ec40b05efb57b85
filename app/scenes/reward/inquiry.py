"""The worker's inference on some games, as the person corrects it. Nothing here draws."""

from msgspec.structs import replace

from rirl.agents.play.clips import Clip
from rirl.agents.play.opinions import Opinion, read_opinions, save_opinions
from rirl.agents.play.rewards import Reward
from rirl.agents.remote.client import Ticket, Worker
from rirl.agents.remote.messages import Clips, ClipsJob, Inferred, RewardJob
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.policies import Demonstration
from rirl.agents.specs.worlds import Feature


class Inquiry:
    def __init__(self, worker: Worker, games: tuple[Demonstration, ...]) -> None:
        self._worker, self.games = worker, games
        self.game = games[0].tape.cartridge.game
        self.opinions = read_opinions(self.game)
        self.reward: Reward | None = None
        self.rows: list[Feature] = []
        """The reward's features, the strongest first. They keep their places as it changes."""
        self.ticket = worker.submit(RewardJob(games, dict(self.opinions)))
        self._clips: dict[str, Ticket] = {}
        self._heard = False

    @property
    def dropped(self) -> list[str]:
        return [key for key, opinion in self.opinions.items() if opinion.stance == "drop"]

    def opinion(self, key: str) -> Opinion:
        return self.opinions.get(key, Opinion())

    def tell(self, keys: list[str], **changes: str) -> None:
        """Keep what the person says of these features, and infer again."""
        opinions = self.opinions | {key: replace(self.opinion(key), **changes) for key in keys}
        save_opinions(self.game, opinions)
        self._worker.cancel(self.ticket)
        self.opinions, self._heard = opinions, False
        self.ticket = self._worker.submit(RewardJob(self.games, opinions))

    def update(self) -> None:
        if self.ticket.open or self._heard:
            return
        self._heard = True
        if not isinstance(self.ticket.result, Inferred):
            raise RirlError(self.ticket.failure)
        self.reward = reward = self.ticket.result.reward
        places = {feature.key: n for n, feature in enumerate(self.rows)}
        self.rows = sorted(
            reward.features,
            key=lambda f: (places.get(f.key, len(places)), -abs(reward.weights[f.key])),
        )

    def ask_for_clips(self, feature: Feature) -> None:
        if feature.key not in self._clips and not any(x.open for x in self._clips.values()):
            self._clips[feature.key] = self._worker.submit(ClipsJob(self.games, feature))

    def clips(self, feature: Feature) -> tuple[Clip, ...] | None:
        """None until they have come."""
        ticket = self._clips.get(feature.key)
        if not ticket or ticket.open:
            return None
        return ticket.result.clips if isinstance(ticket.result, Clips) else ()

    def close(self) -> None:
        for ticket in (self.ticket, *self._clips.values()):
            self._worker.cancel(ticket)
