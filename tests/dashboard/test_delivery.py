import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from simsets_core.ui.shell.delivery import InOneBurst


def frame(**fields):
    return {"type": "websocket.send", "bytes": ForwardMsg(**fields).SerializeToString()}


def test_a_run_is_held_until_it_ends_or_takes_long_and_keeps_its_order():
    start, end = (frame(session_status_changed={"script_is_running": flag}) for flag in (True, False))
    first, second, idle = (frame(ref_hash=name) for name in "abc")
    received, counts = [], []

    async def server(scope, receive, send):
        for message in (start, first, None, second, end, idle):
            await (send(message) if message else asyncio.sleep(0.3))
            counts.append(len(received))

    async def browser(message):
        received.append(message)

    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, InOneBurst(server)({"type": "websocket"}, None, browser)).result()
    assert counts == [1, 1, 2, 2, 4, 5]
    assert received == [start, first, second, end, idle]
