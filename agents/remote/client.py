"""The window's handle on its worker. Nothing here waits, unless it is asked to."""

import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import count

import msgspec
import zmq

from rirl.agents.remote import messages
from rirl.agents.remote.launcher import WorkerProcess
from rirl.agents.remote.links import VERSION, RemoteWorker, chosen_worker
from rirl.agents.specs.errors import RirlError
from rirl.agents.specs.players import File
from rirl.agents.specs.policies import Progress
from rirl.agents.specs.steps import LiveStep

LOG = logging.getLogger(__name__)
PING_SECONDS = 1.0
PATIENCE_SECONDS = 20.0
"""A worker that answers nothing for this long is replaced."""
MAX_RESTARTS = 3
"""In a row, with no job finished in between."""
LOST_SECONDS = 3.0
FIRST_ANSWER_SECONDS = 10.0
"""A remote worker that has never answered in this time fails its jobs."""


class Status(Enum):
    STARTING = "starting"
    READY = "ready"
    RESTARTING = "died, restarting"
    LOST = "out of reach, reconnecting"
    FAILED = "keeps dying"
    MISMATCHED = "of another version"


@dataclass
class Ticket:
    """A job, and what has come of it so far."""

    number: int
    job: messages.Job
    progress: Progress | None = None
    result: messages.Result | None = None
    failure: str | None = None
    cancelled: bool = False
    sent_after: int = 0
    """The serial of the last ping before it was sent."""
    sights: deque[LiveStep] = field(default_factory=deque)
    """What a watch has sent, and nobody has taken yet."""

    @property
    def open(self) -> bool:
        return self.result is None and self.failure is None


class Worker:
    """Keeps a worker running. If it dies, another takes over its open jobs.

    With `RIRL_WORKER` set, it keeps a link to that worker instead.
    """

    def __init__(self, plugins: Sequence[str] = ()) -> None:
        """`plugins` are the `py:` names that its jobs may use."""
        self.status = Status.STARTING
        self.process: WorkerProcess | RemoteWorker = chosen_worker() or WorkerProcess(plugins)
        self._plugins, self._serial, self._mismatch = plugins, 0, ""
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
        if self._mismatch:
            self._fail_all(self._mismatch)
        else:
            self._submit(ticket)
        return ticket

    def cancel(self, ticket: Ticket) -> None:
        """Ask for the job to stop. Its ticket closes once it has."""
        if ticket.open and not ticket.cancelled:
            ticket.cancelled = True
            self._send(messages.Cancel(ticket.number))

    def poll(self, wait: float = 0.0) -> None:
        """Bring the tickets and `status` up to date, waiting at most `wait` seconds for news."""
        if self.status in (Status.FAILED, Status.MISMATCHED):
            return
        if self._socket is None and self.process.address:
            self._connect()
        if self._socket is None:
            time.sleep(min(wait, 0.005))
        while self._socket and self._socket.poll(round(wait * 1000)):
            self._read(self._socket.recv())
            wait = 0
        # Pings are counted, not timed, so that a laptop's sleep is not taken for a hang.
        if time.monotonic() - self._pinged > PING_SECONDS:
            self._pinged, self._unanswered = time.monotonic(), self._unanswered + 1
            self._ping()
        silence = self._unanswered * PING_SECONDS
        if isinstance(self.process, RemoteWorker):
            self._watch_link(silence)
        elif not self.process.alive or silence > PATIENCE_SECONDS:
            self._restart()

    def finish(self, ticket: Ticket, watch: Callable[[], None] = lambda: None) -> messages.Result:
        """Wait for a job's result, calling `watch` as news comes in."""
        while ticket.open and not (ticket.cancelled and self.status is Status.LOST):
            self.poll(wait=0.1)
            watch()
        if ticket.result is None:
            raise RirlError(ticket.failure)
        return ticket.result

    def close(self) -> None:
        if isinstance(self.process, RemoteWorker) and self._socket:
            for ticket in self._tickets.values():
                self.cancel(ticket)
            self._socket.linger = 200 * bool(self._tickets)
        if self._socket:
            self._socket.close()
        self._socket = None
        if isinstance(self.process, WorkerProcess):
            self.process.stop()

    def _connect(self) -> None:
        self._socket = self.process.connect()
        self._ping()
        self._send_again(list(self._tickets.values()))

    def _watch_link(self, silence: float) -> None:
        """ZeroMQ reconnects by itself, and the next Pong shows which jobs to send again."""
        if self.status is Status.READY and silence > LOST_SECONDS:
            self.status = Status.LOST
            LOG.warning("The worker at %s is out of reach; waiting for it.", self.process.address)
        elif self.status is Status.STARTING and silence > FIRST_ANSWER_SECONDS:
            self._fail_all(
                f"no answer from the worker at {self.process.address}; "
                "is it running, and is the link file its own?"
            )

    def _ping(self) -> None:
        self._serial += 1
        self._send(messages.Ping(self._serial))

    def _submit(self, ticket: Ticket) -> None:
        ticket.sent_after = self._serial
        self._send(messages.Submit(ticket.number, ticket.job))

    def _send_again(self, tickets: list[Ticket]) -> None:
        if tickets:
            self._lent.clear()
        for ticket in tickets:
            if ticket.cancelled:
                self._receive(messages.Failed(ticket.number, "cancelled"))
            else:
                self._submit(ticket)

    def _read(self, body: bytes) -> None:
        try:
            self._receive(messages.REPLIES.decode(body))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            self._refuse("an unknown version of rirl")

    def _refuse(self, theirs: str) -> None:
        self.status = Status.MISMATCHED
        self._mismatch = self._mismatch or (
            f"the worker runs {theirs}, and this is rirl {VERSION} (protocol {messages.PROTOCOL}); "
            "install the same on both"
        )
        self._fail_all(self._mismatch)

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
            case messages.Pong():
                self._compare_notes(reply)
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

    def _compare_notes(self, pong: messages.Pong) -> None:
        """Send again whatever the worker should have heard before this ping, and has not."""
        if (pong.protocol, pong.version) != (messages.PROTOCOL, VERSION):
            self._refuse(f"rirl {pong.version} (protocol {pong.protocol})")
            return
        if self.status is Status.LOST:
            LOG.warning("The worker is back.")
        self.status = Status.READY
        sent = [ticket for ticket in self._tickets.values() if ticket.sent_after < pong.serial]
        self._send_again([ticket for ticket in sent if ticket.number not in pong.running])
        for ticket in sent:
            if ticket.cancelled and ticket.open:
                self._send(messages.Cancel(ticket.number))

    def _restart(self) -> None:
        self.close()
        self._lent.clear()
        self._restarts, self._unanswered = self._restarts + 1, 0
        if self._restarts > MAX_RESTARTS:
            self.status = Status.FAILED
            self._fail_all(f"the worker died {self._restarts} times in a row")
        else:
            self.status, self.process = Status.RESTARTING, WorkerProcess(self._plugins)

    def _fail_all(self, cause: str) -> None:
        while self._tickets:
            self._tickets.popitem()[1].failure = cause
