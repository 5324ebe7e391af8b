"""Sends a run's output to the browser in one burst.

Streamlit sends each element as it is made, and the browser renders the whole page again for each few that
arrive. Rendering once is quicker, and never shows a new heading over old charts.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

# A long run still shows its progress, this often.
_LONGEST_HOLD_SECONDS = 0.15


class InOneBurst:
    """ASGI middleware. It only delays messages: none is dropped, changed or reordered."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self.app(scope, receive, send)
            return
        outbox = _Outbox(send)
        try:
            await self.app(scope, receive, outbox.put)
        finally:
            if outbox.timer:
                outbox.timer.cancel()


class _Outbox:
    def __init__(self, send: Send) -> None:
        self.send, self.sending, self.running = send, asyncio.Lock(), False
        self.held: list[Message] = []
        self.timer: asyncio.Task[None] | None = None

    async def put(self, message: Message) -> None:
        self.held.append(message)
        forward = ForwardMsg.FromString(message.get("bytes") or b"")
        if starts_or_ends := forward.HasField("session_status_changed"):
            self.running = forward.session_status_changed.script_is_running
        # A start goes at once, so that the browser deals with it while the server works.
        if starts_or_ends or not self.running or message["type"] != "websocket.send":
            await self._flush()
        elif self.timer is None:
            self.timer = asyncio.create_task(self._flush_later())

    async def _flush_later(self) -> None:
        await asyncio.sleep(_LONGEST_HOLD_SECONDS)
        self.timer = None
        # If the browser has gone, Streamlit learns it from its own side of the socket.
        with suppress(OSError, RuntimeError):
            await self._flush()

    async def _flush(self) -> None:
        if self.timer:
            self.timer.cancel()
        self.timer = None
        async with self.sending:
            messages, self.held = self.held, []
            for message in messages:
                await self.send(message)
