"""The workers of a user's own Dask cluster, running the same jobs as local ones."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from threading import Lock

import msgspec
from distributed import Client, KilledWorker, as_completed

from rirl.agents.remote import messages
from rirl.agents.remote.links import VERSION
from rirl.agents.specs.errors import InputError, RirlError
from rirl.agents.specs.players import File
from rirl.agents.system.plugins import Plugin, allow, welcome
from rirl.agents.worker.jobs import run_job

ONE_AT_A_TIME = Lock()
"""Jobs keep emulators between them, and a second thread would gain nothing."""


def run_packed(
    body: bytes, version: str, visitor: str, plugins: list[str], *contents: bytes
) -> bytes:
    if version != VERSION:
        raise RirlError(f"the cluster runs rirl {VERSION}, and this is rirl {version}")
    files = {file.digest: file for file in map(File, contents)}
    job = msgspec.msgpack.decode(body, type=messages.Job, dec_hook=lambda _, digest: files[digest])
    with ONE_AT_A_TIME:
        allow(plugins)
        welcome(visitor)
        return messages.encode(run_job(job, lambda _: None))


class ClusterPool:
    def __init__(self, address: str, plugins: Sequence[str] = ()) -> None:
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}") from error
        self.size = max(1, workers := len(self._client.nthreads()))
        if not workers:
            logging.getLogger(__name__).warning("The cluster has no workers yet; waiting for them.")
        self._plugins = [Plugin.parse(name).anywhere for name in plugins]
        self._files: dict[File, object] = {}

    def each(self, jobs: Sequence[messages.Job]) -> Iterator[tuple[int, messages.Result]]:
        places = {self._submit(job): place for place, job in enumerate(jobs)}
        for future in as_completed(places, loop=self._client.loop):
            try:
                result = msgspec.msgpack.decode(future.result(), type=messages.Result)
                yield places.pop(future), result
            except (KilledWorker, ImportError, CancelledError) as error:
                raise RirlError(f"the cluster could not run a job: {error}") from error

    def close(self) -> None:
        self._client.close()

    def _submit(self, job: messages.Job) -> object:
        needed = []

        def send(file: File) -> str:
            if file not in self._files:
                # As a task, not scattered: the scheduler can then make up for a lost worker.
                key = f"file-{file.digest}"
                with warnings.catch_warnings(action="ignore"):  # of its size
                    self._files[file] = self._client.submit(bytes, file.content, key=key)
            needed.append(self._files[file])
            return file.digest

        body = messages.encode(job, enc_hook=send)
        return self._client.submit(
            run_packed, body, VERSION, self._client.id, self._plugins, *needed, pure=False
        )
