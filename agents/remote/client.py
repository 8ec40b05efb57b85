"""The window's handle on its worker. Nothing here waits, unless it is asked to."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import count

import zmq

from rirl.agents.remote import messages
from rirl.agents.remote.launcher import WorkerProcess
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.players import File, Sight
from rirl.agents.specs.policies import Progress

PING_SECONDS = 1.0
PATIENCE_SECONDS = 20.0
"""A worker that answers nothing for this long is replaced."""
MAX_RESTARTS = 3
"""In a row, with no job finished in between."""


class Status(Enum):
    STARTING = "starting"
    READY = "ready"
    RESTARTING = "died, restarting"
    FAILED = "keeps dying"


@dataclass
class Ticket:
    """A job, and what has come of it so far."""

    number: int
    job: messages.Job
    progress: Progress | None = None
    result: messages.Result | None = None
    failure: str | None = None
    cancelled: bool = False
    sights: deque[Sight] = field(default_factory=deque)
    """What a watch has sent, and nobody has taken yet."""

    @property
    def open(self) -> bool:
        return self.result is None and self.failure is None


class Worker:
    """Keeps a worker running. If it dies, another takes over its open jobs."""

    def __init__(self, plugins: Sequence[str] = ()) -> None:
        """`plugins` are the `py:` names that its jobs may use."""
        self.status = Status.STARTING
        self.process, self._plugins = WorkerProcess(plugins), plugins
        self._lent: set[File] = set()
        self._socket: zmq.Socket[bytes] | None = None
        self._tickets: dict[int, Ticket] = {}
        self._numbers = count()
        self._restarts = self._unanswered = 0
        self._pinged = 0.0

    def submit(self, job: messages.Job) -> Ticket:
        if self.status is Status.FAILED:
            self._restarts = 0
            self._restart()
        ticket = Ticket(next(self._numbers), job)
        self._tickets[ticket.number] = ticket
        self._send(messages.Submit(ticket.number, job))
        return ticket

    def cancel(self, ticket: Ticket) -> None:
        """Ask for the job to stop. Its ticket closes once it has."""
        if ticket.open and not ticket.cancelled:
            ticket.cancelled = True
            self._send(messages.Cancel(ticket.number))

    def poll(self, wait: float = 0.0) -> None:
        """Bring the tickets and `status` up to date, waiting at most `wait` seconds for news."""
        if self.status is Status.FAILED:
            return
        if self._socket is None and self.process.address:
            self._connect()
        if self._socket is None:
            time.sleep(min(wait, 0.005))
        while self._socket and self._socket.poll(round(wait * 1000)):
            self._receive(messages.REPLIES.decode(self._socket.recv()))
            wait = 0
        # Pings are counted, not timed, so that a laptop's sleep is not taken for a hang.
        if time.monotonic() - self._pinged > PING_SECONDS:
            self._pinged, self._unanswered = time.monotonic(), self._unanswered + 1
            self._send(messages.Ping())
        if not self.process.alive or self._unanswered * PING_SECONDS > PATIENCE_SECONDS:
            self._restart()

    def finish(self, ticket: Ticket, watch: Callable[[], None] = lambda: None) -> messages.Result:
        """Wait for a job's result, calling `watch` as news comes in."""
        while ticket.open:
            self.poll(wait=0.1)
            watch()
        if ticket.result is None:
            raise RirlError(ticket.failure)
        return ticket.result

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self.process.stop()

    def _connect(self) -> None:
        self._socket, self._lent = self.process.connect(), set()
        self._send(messages.Ping())
        for ticket in list(self._tickets.values()):
            if ticket.cancelled:
                self._receive(messages.Failed(ticket.number, "cancelled"))
            else:
                self._send(messages.Submit(ticket.number, ticket.job))

    def _send(self, request: messages.Request) -> None:
        if self._socket and self._socket.poll(0, zmq.POLLOUT):
            if len(self._lent) > messages.KEPT_FILES // 4:
                self._lent.clear()  # before the worker can forget any of them
            self._socket.send(messages.encode(request, enc_hook=self._lend))

    def _lend(self, file: File) -> str:
        """Send `file` ahead of the message that names it, unless the worker has it."""
        assert self._socket is not None
        if file not in self._lent:
            self._socket.send(messages.encode(messages.Lend(file.content)))
            self._lent.add(file)
        return file.digest

    def _receive(self, reply: messages.Reply) -> None:
        self._unanswered = 0
        match reply:
            case messages.Pong(protocol) if protocol != messages.PROTOCOL:
                raise RirlError(
                    f"the worker speaks protocol {protocol} and this rirl {messages.PROTOCOL}"
                )
            case messages.Pong():
                self.status = Status.READY
            case messages.Working(number, progress) if number in self._tickets:
                self._tickets[number].progress = progress
            case messages.Showing(number, sight) if number in self._tickets:
                self._tickets[number].sights.append(sight)
            case messages.Done(number, result) if number in self._tickets:
                self._tickets.pop(number).result, self._restarts = result, 0
            case messages.Failed(None, cause):
                self._fail_all(cause)
            case messages.Failed(number, cause) if number in self._tickets:
                self._tickets.pop(number).failure = cause

    def _restart(self) -> None:
        self.close()
        self._restarts, self._unanswered = self._restarts + 1, 0
        if self._restarts > MAX_RESTARTS:
            self.status = Status.FAILED
            self._fail_all(f"the worker died {self._restarts} times in a row")
        else:
            self.status, self.process = Status.RESTARTING, WorkerProcess(self._plugins)

    def _fail_all(self, cause: str) -> None:
        while self._tickets:
            self._tickets.popitem()[1].failure = cause
