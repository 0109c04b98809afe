"""Asking the kernel whose a connection from this machine is."""

import ipaddress
import struct
from pathlib import Path
from typing import Any

_TABLES = Path("/proc/self/net/tcp"), Path("/proc/self/net/tcp6")

_Address = tuple[ipaddress.IPv4Address | ipaddress.IPv6Address, int]


def user_of(peer: tuple[Any, ...], own: tuple[Any, ...]) -> int | None:
    """The user whose socket at `peer` is connected to `own`, or None if this machine has no such socket."""
    wanted = [_address(*end[:2]) for end in (peer, own)]
    port = f":{peer[1]:04X}"
    for table in filter(Path.exists, _TABLES):
        for row in table.read_text().splitlines()[1:]:
            _, local, remote, _, _, _, _, user, _, inode, *_ = row.split()
            # A socket that has been closed has no inode, and shows as root's.
            if local.endswith(port) and inode != "0" and [_parsed(local), _parsed(remote)] == wanted:
                return int(user)
    return None


def _parsed(entry: str) -> _Address:
    """The kernel prints an address as 32-bit words in the machine's byte order."""
    host, port = entry.split(":")
    words = [int(host[at : at + 8], 16) for at in range(0, len(host), 8)]
    return _address(struct.pack(f"={len(words)}I", *words), int(port, 16))


def _address(host: str | bytes, port: int) -> _Address:
    address = ipaddress.ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port
