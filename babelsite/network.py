"""This machine's addresses, read from its interfaces."""

import socket
from ipaddress import IPv4Address

import psutil

# Containers, virtual machines and tunnels: a phone on the same Wi-Fi can't reach these.
VIRTUAL = (
    "br-",
    "bridge",
    "docker",
    "tailscale",
    "tun",
    "utun",
    "vbox",
    "veth",
    "virbr",
    "vm",
    "wg",
)


def lan_addresses() -> list[str]:
    """The IPv4 addresses that other machines might reach, the likeliest first."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(VIRTUAL), IPv4Address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    found.sort(key=lambda it: (it[0], not it[1].is_private))
    return [str(ip) for _, ip in found if not (ip.is_loopback or ip.is_link_local)]


def open_files_raise(wanted: int) -> int:
    """Raise the soft limit on open files as far as allowed, and return how many there may be."""
    try:
        import resource
    except ImportError:  # Windows, whose `select` takes 512 sockets
        return 512
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
