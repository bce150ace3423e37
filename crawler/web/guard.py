"""Keeps the crawler away from private addresses that the curator did not register."""

import asyncio
import socket
from collections.abc import Iterable
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request

from parakh.crawler.outcomes import FetchError
from parakh.crawler.web.addresses import origin

_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ip_address(ip.packed[-4:]) if ip in _NAT64 else ip)
    return ip.is_global and not ip.is_multicast


class GuardedLoop(asyncio.SelectorEventLoop):
    """Checks the address that is really dialled: a name can resolve one way when checked and another when used."""

    def __init__(self) -> None:
        super().__init__()
        self.admitted: set[tuple[str, int]] = set()

    async def sock_connect(self, sock: socket.socket, address: Any) -> None:
        if tuple(address[:2]) not in self.admitted and not is_public(address[0]):
            raise PermissionError(f"{address[0]} is a private address")
        await super().sock_connect(sock, address)


class AddressGuard:
    """A private host may be fetched only on the very scheme and port that the curator wrote down."""

    def __init__(self, loop: GuardedLoop, registered: Iterable[str]) -> None:
        self._loop = loop
        self._registered = set(map(origin, registered))
        self._private: dict[str, set[tuple[str, int]]] = {}

    async def process_request(self, request: Request) -> None:
        if not request.url.startswith(("http://", "https://")):
            raise FetchError("unavailable", f"{request.url} is not a web address")
        site = origin(request.url)
        endpoints = await self._private_endpoints(site)
        if endpoints and site not in self._registered:
            raise FetchError("private_address", f"{site} is a private address that no source registers")
        self._loop.admitted |= endpoints
        if proxy := request.meta.get("proxy"):
            self._loop.admitted |= await self._private_endpoints(origin(proxy))

    async def _private_endpoints(self, site: str) -> set[tuple[str, int]]:
        if site not in self._private:
            parts = urlsplit(site)
            port = parts.port or (443 if parts.scheme == "https" else 80)
            try:
                found = await self._loop.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
            except socket.gaierror:
                # The download reports it, or a proxy resolves it.
                return set()
            addresses = (str(endpoint[0]) for *_, endpoint in found)
            self._private[site] = {(address, port) for address in addresses if not is_public(address)}
        return self._private[site]
