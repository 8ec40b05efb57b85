"""Keys, sockets, and the link file that lets a client reach a worker on another machine."""

import os
import re
import secrets
import socket
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import msgspec
import zmq
from msgspec.structs import replace

from rirl.agents.remote.messages import MAX_MESSAGE_BYTES, Keys, Link
from rirl.agents.specs.errors import InputError
from rirl.agents.system.decoding import decode_json
from rirl.agents.system.files import data_folder, read_text, whole

VERSION = version("rirl")
LINK_VARIABLE = "RIRL_WORKER"


def fresh_keys() -> tuple[Link, Keys]:
    """The client's half, as yet without an address, and the worker's."""
    worker_public, worker_secret, public, secret = (
        key.decode() for key in (*zmq.curve_keypair(), *zmq.curve_keypair())
    )
    return Link("", worker_public, public, secret), Keys(worker_secret, public)


def connect(link: Link) -> zmq.Socket[bytes]:
    dealer: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
    try:
        dealer.curve_serverkey = link.worker_public.encode()
        dealer.curve_publickey = link.client_public.encode()
        dealer.curve_secretkey = link.client_secret.encode()
        dealer.routing_id = secrets.token_hex(8).encode()  # the same after each reconnection
        dealer.linger, dealer.maxmsgsize = 0, MAX_MESSAGE_BYTES
        dealer.heartbeat_ivl, dealer.heartbeat_timeout = 5_000, 60_000
        dealer.ipv6 = is_ipv6(link.address)
        dealer.connect(link.address)
    except zmq.ZMQError as error:
        dealer.close()
        raise InputError(f"the link to {link.address} has a bad address or key") from error
    return dealer


@dataclass(frozen=True)
class RemoteWorker:
    link: Link

    @property
    def address(self) -> str:
        return self.link.address

    def connect(self) -> zmq.Socket[bytes]:
        return connect(self.link)


def read_link(path: Path) -> Link:
    try:
        return decode_json(read_text(path, 4096), Link)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is no link file of `rirl worker`") from error


def chosen_worker() -> RemoteWorker | None:
    file = os.environ.get(LINK_VARIABLE)
    return RemoteWorker(read_link(Path(file))) if file else None


def kept_keys(link_file: Path) -> tuple[Link, Keys]:
    """Those of an existing link file, so that its copies stay good. Without one, new keys."""
    if not link_file.exists():
        link, keys = fresh_keys()
        write_secret(key_file(link), keys)
        return link, keys
    link = read_link(link_file)
    if not key_file(link).exists():
        raise InputError(f"{link_file} belongs to another worker; choose another --link")
    try:
        return link, decode_json(key_file(link).read_bytes(), Keys)
    except msgspec.DecodeError as error:
        raise InputError(f"{key_file(link)} is damaged; delete {link_file} for new keys") from error


def key_file(link: Link) -> Path:
    return data_folder("keys") / f"{link.worker_public.encode().hex()[:16]}.json"


def reachable(address: str) -> str:
    """With this machine's name in place of an address that stands for all its interfaces."""
    return re.sub(r"//(0\.0\.0\.0|\[::\]):", f"//{socket.gethostname()}:", address)


def is_ipv6(address: str) -> bool:
    """ZeroMQ must be told. Told always, it would try only the IPv6 address of a host's name."""
    return "[" in address


def write_link(path: Path, link: Link, address: str) -> None:
    write_secret(path, replace(link, address=address))


def write_secret(path: Path, content: Link | Keys) -> None:
    with whole(path, replace=True, private=True) as draft:
        draft.touch(0o600)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(content)))
