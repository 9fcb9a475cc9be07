"""Who may send photos."""

import base64
import hmac
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_address

from fastapi import HTTPException, Request

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Access:
    """With neither a token nor networks, everyone who reaches the port is served."""

    token: str | None = field(default=None, repr=False)
    open_to: tuple[Network, ...] = ()
    """Clients in these networks need no token."""

    @property
    def restricted(self) -> bool:
        return bool(self.token or self.open_to)

    def check(self, request: Request) -> None:
        # Without this, any web page could put its visitors' loopback servers to work.
        if request.headers.get("sec-fetch-site") == "cross-site":
            raise HTTPException(403, "pages of other sites may not send photos here")
        if not self.restricted or self._is_open_to(request):
            return
        if not self.token:
            raise HTTPException(403, "this server is not open to your address")
        if not any(hmac.compare_digest(self.token.encode(), t) for t in _offered_tokens(request)):
            raise HTTPException(
                401,
                "the token is missing or wrong; send the header `Authorization: Token ...`",
                {"WWW-Authenticate": "Token"},
            )

    def _is_open_to(self, request: Request) -> bool:
        try:
            address = ip_address(request.client.host if request.client else "")
        except ValueError:
            return False
        return any(address in network for network in self.open_to)


def _offered_tokens(request: Request) -> list[bytes]:
    """CodeProject.AI has no login, so its clients can carry a token only in the address."""
    tokens = [request.query_params.get("token", "").encode()]
    scheme, _, value = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() in (b"token", b"bearer"):
        tokens.append(value.strip())
    elif scheme.lower() == b"basic":
        with suppress(ValueError):
            tokens.append(base64.b64decode(value).partition(b":")[2])
    return tokens
