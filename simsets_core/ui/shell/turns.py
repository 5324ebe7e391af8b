"""Lets each of the browser's requests take effect before the next one starts.

Streamlit drops a run as soon as another is asked for. If its callbacks had not run yet, the user's edit is lost:
type a value and click another page, and that page shows the value before.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_LONGEST_WAIT_FOR_CALLBACKS = 10.0
# A click on Apply takes effect as its page runs, so another page waits for that, but not for a long run.
_LONGEST_WAIT_FOR_PAGE = 1.0


class InTurn:
    """ASGI middleware. It only delays requests: none is dropped, changed or reordered."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            turns = _Turns(receive, send)
            receive, send = turns.receive, turns.send
        await self.app(scope, receive, send)


class _Turns:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send, self.page = receive, send, ""
        self.begun, self.finished = asyncio.Event(), asyncio.Event()
        self.begun.set()
        self.finished.set()

    async def receive(self) -> Message:
        message = await self._receive()
        request = BackMsg.FromString(message.get("bytes") or b"")
        if request.HasField("rerun_script"):
            await _wait(self.begun, _LONGEST_WAIT_FOR_CALLBACKS)
            if request.rerun_script.page_script_hash != self.page:
                await _wait(self.finished, _LONGEST_WAIT_FOR_PAGE)
            self.begun.clear()
            self.finished.clear()
        return message

    async def send(self, message: Message) -> None:
        forward = ForwardMsg.FromString(message.get("bytes") or b"")
        # The navigation is the first thing that a run draws, after its callbacks.
        if forward.HasField("navigation"):
            self.page = forward.navigation.page_script_hash
            self.begun.set()
        elif forward.HasField("script_finished") and self.begun.is_set():
            self.finished.set()
        await self._send(message)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
