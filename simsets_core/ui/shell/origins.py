"""Turns away WebSockets that another site's page opens.

Streamlit would refuse them too, but only after asking an outside service for this machine's address.
"""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_POLICY_VIOLATION = 1008


class SameOriginOnly:
    """ASGI middleware. A client that names no origin is no browser, and passes."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                await WebSocketClose(_POLICY_VIOLATION)(scope, receive, send)
                return
        await self.app(scope, receive, send)
