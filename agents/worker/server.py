"""The worker's socket. Jobs run on other threads, so ping and cancel always answer."""

import sys
import traceback
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from socket import socketpair
from threading import Event

import msgspec
import zmq
from zmq.utils import z85

from rirl.agents.remote import messages
from rirl.agents.remote.links import VERSION, is_ipv6
from rirl.agents.specs.errors import CancelledError, InputError, RirlError
from rirl.agents.specs.players import File
from rirl.agents.specs.policies import Progress
from rirl.agents.specs.steps import LiveStep
from rirl.agents.system.plugins import welcome
from rirl.agents.worker.jobs import run_job


class Server:
    def __init__(self, keys: messages.Keys, address: str = "tcp://127.0.0.1:*") -> None:
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        # pyzmq's own authenticator needs asyncio's add_reader, which Windows' event loop lacks.
        self._gate, self._client_key = context.socket(zmq.REP), z85.decode(keys.client_public)
        self._gate.bind("inproc://zeromq.zap.01")
        self._socket = context.socket(zmq.ROUTER)
        self._socket.curve_secretkey, self._socket.curve_server = keys.worker_secret.encode(), True
        self._socket.maxmsgsize = messages.MAX_MESSAGE_BYTES
        self._socket.router_handover = True  # a client that comes back finds its jobs
        self._socket.ipv6 = is_ipv6(address)
        try:
            self._socket.bind(address)
        except zmq.ZMQError as error:
            cause = zmq.strerror(error.errno or 0)
            raise InputError(f"cannot listen on {address}: {cause}") from error
        self.address = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        # One thread for each kind of job: plans never queue behind training.
        self._lanes: dict[type, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._files: dict[str, File] = {}
        self._decoder: msgspec.msgpack.Decoder[messages.Request] = msgspec.msgpack.Decoder(
            messages.Request, dec_hook=self._lent_file
        )
        self._stops: dict[tuple[bytes, int], Event] = {}
        # A ZeroMQ socket belongs to one thread, so jobs queue their replies and ring a bell.
        self._outbox: SimpleQueue[tuple[bytes, messages.Reply]] = SimpleQueue()
        self._bell, self._bell_pull = socketpair()

    def serve(self) -> None:
        # torch lets go of the interpreter at each operation, and a busy emulator would then keep
        # it for the usual 5 ms.
        sys.setswitchinterval(0.0002)
        poller = zmq.Poller()
        for source in (self._gate, self._socket, self._bell.fileno()):
            poller.register(source, zmq.POLLIN)
        while True:
            ready = dict(poller.poll(500))  # Windows delivers Ctrl-C only between calls
            if self._gate in ready:
                self._admit(self._gate.recv_multipart())
            if self._socket in ready:
                client, *frames = self._socket.recv_multipart()
                self._handle(client, frames[-1])
            if self._bell.fileno() in ready:
                for _ in self._bell.recv(4096):
                    client, reply = self._outbox.get()
                    self._socket.send_multipart([client, messages.encode(reply)])

    def _admit(self, request: list[bytes]) -> None:
        """Answer a ZAP request (RFC 27). CURVE alone lets in all who know the worker's key."""
        status = b"200" if request[5:] == [b"CURVE", self._client_key] else b"400"
        self._gate.send_multipart([*request[:2], status, b"", b"", b""])

    def _reply(self, client: bytes, reply: messages.Reply) -> None:
        self._outbox.put((client, reply))
        self._bell_pull.send(b"\0")

    def _lent_file(self, _: type, digest: object) -> File:
        if str(digest) not in self._files:
            raise LookupError
        return self._files[str(digest)]

    def _keep(self, file: File) -> None:
        older = [kept for kept in self._files.values() if kept != file][1 - messages.KEPT_FILES :]
        self._files = {kept.digest: kept for kept in (*older, file)}

    def _handle(self, client: bytes, body: bytes) -> None:
        try:
            request = self._decoder.decode(body)
        except LookupError:
            self._reply(client, messages.Missing())
            return
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            self._reply(client, messages.Failed(None, f"the worker cannot read a request: {error}"))
            return
        match request:
            case messages.Ping(serial):
                running = tuple(ticket for owner, ticket in list(self._stops) if owner == client)
                self._reply(client, messages.Pong(messages.PROTOCOL, VERSION, serial, running))
            case messages.Lend(content):
                self._keep(File(content))
            case messages.Cancel(ticket) if stop := self._stops.get((client, ticket)):
                stop.set()
            case messages.Submit(ticket, job) if (client, ticket) not in self._stops:
                welcome(client)
                self._stops[client, ticket] = Event()
                self._lanes[type(job)].submit(self._work, client, ticket, job)

    def _work(self, client: bytes, ticket: int, job: messages.Job) -> None:
        def report(news: Progress | LiveStep | None) -> None:
            if self._stops[client, ticket].is_set():
                raise CancelledError("cancelled")
            if isinstance(news, LiveStep):
                self._reply(client, messages.Showing(ticket, news))
            elif news:
                self._reply(client, messages.Working(ticket, news))

        reply: messages.Reply
        try:
            report(None)
            reply = messages.Done(ticket, run_job(job, report))
        except RirlError as error:
            reply = messages.Failed(ticket, str(error))
        except Exception as error:  # noqa: BLE001 - one job's bug must not end the others
            traceback.print_exc()
            reply = messages.Failed(ticket, f"the worker hit a bug: {error!r}")
        self._reply(client, reply)  # first, so that no Pong can call the job lost
        del self._stops[client, ticket]
