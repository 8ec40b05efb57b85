"""Finished jobs of a long study, kept so that the same command resumes it."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from rirl.agents.remote.messages import GamesPlayed, PlayJob
from rirl.agents.remote.pool import WorkerPool
from rirl.agents.robustness.evaluation import Evaluation
from rirl.agents.specs.players import digest_of
from rirl.agents.system.decoding import decode_json
from rirl.agents.system.files import data_folder, storing


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, enc_hook=digest_of)).hexdigest()[:24]


class Journal:
    """One line of JSON for each job. A line that a crash tore is played again."""

    def __init__(self, study: object, pool: WorkerPool, tell: Callable[[int, int], None]) -> None:
        """`tell` hears how many of the jobs asked for so far are done."""
        self._path = data_folder("audits") / f"{fingerprint(study)}.jsonl"
        self._pool, self._tell = pool, tell
        self._known: dict[str, Evaluation] = {}
        self._asked: set[str] = set()
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(msgspec.DecodeError):
                key, found = decode_json(line, tuple[str, Evaluation])
                self._known[key] = found
        self.resumed = bool(self._known)

    def evaluate(self, jobs: Sequence[PlayJob], weights: object = None) -> list[Evaluation]:
        """`weights` is anything that changes with those which Python functions load."""
        keys = [fingerprint((job, weights if job.player.plugin else None)) for job in jobs]
        self._asked.update(keys)
        asked = dict(zip(keys, jobs, strict=True))
        due = [(key, job) for key, job in asked.items() if key not in self._known]
        self._report()
        for place, played in self._pool.each([job for _, job in due]):
            assert isinstance(played, GamesPlayed)
            key, job = due[place]
            found = Evaluation.summing(job.attack.setting, [game.tally for game in played.games])
            with storing(self._path), self._path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode((key, found)))
            self._known[key] = found
            self._report()
        return [self._known[key] for key in keys]

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def _report(self) -> None:
        self._tell(len(self._asked & self._known.keys()), len(self._asked))
