import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from simsets_core.ui.shell import turns


def test_a_request_waits_for_the_last_ones_callbacks_and_another_page_for_its_end(monkeypatch):
    monkeypatch.setattr(turns, "_LONGEST_WAIT_FOR_PAGE", 60)
    requests = [
        {"bytes": BackMsg(rerun_script={"page_script_hash": page}).SerializeToString()} for page in "aab"
    ]
    waiting, received, held = list(requests), [], []

    async def server(scope, receive, send):
        received.append(await receive())
        begun, ended = ForwardMsg(navigation={"page_script_hash": "a"}), ForwardMsg(script_finished=0)
        for answers in ([begun], [begun, ended]):
            next_request = asyncio.create_task(receive())
            for answer in answers:
                await asyncio.sleep(0.02)
                held.append(not next_request.done())
                await send({"bytes": answer.SerializeToString()})
            received.append(await asyncio.wait_for(next_request, 5))

    async def from_browser():
        return waiting.pop(0)

    async def to_browser(message):
        pass

    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(
            asyncio.run, turns.InTurn(server)({"type": "websocket"}, from_browser, to_browser)
        ).result()
    assert (held, received) == ([True] * 3, requests)
