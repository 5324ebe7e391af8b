"""The server alone, driven over its socket as browsers drive it: many users, and many reruns."""

import asyncio
import itertools
import random
import time
from contextlib import AsyncExitStack

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from tests.benchmarks.measure import Row, ratio
from tests.browser import serving

# No seed is used twice, so that every answer takes a new simulation.
SEEDS = itertools.count(1)
USERS = 10


class User:
    def __init__(self, socket):
        self.socket, self.seed_widget = socket, None

    async def change_seed(self):
        """Seconds until the page's last element has arrived."""
        request, charts = BackMsg(rerun_script={"query_string": "seed=1"}), 0
        if self.seed_widget:
            request.rerun_script.widget_states.widgets.add(id=self.seed_widget, string_value=str(next(SEEDS)))
        start = time.perf_counter()
        await self.socket.send(request.SerializeToString())
        while not (message := ForwardMsg.FromString(await self.socket.recv())).HasField("script_finished"):
            element = message.delta.new_element
            charts += element.HasField("vega_lite_chart")
            if element.text_input.label == "Seed":
                self.seed_widget = element.text_input.id
        assert charts == 1
        return time.perf_counter() - start

    async def explore(self, changes, rng):
        times = []
        for _ in range(changes):
            await asyncio.sleep(rng.expovariate(1))
            times.append(await self.change_seed())
        return times


async def measured(address, server):
    async with AsyncExitStack() as stack:
        url = f"ws{address.removeprefix('http')}/_stcore/stream"
        users = [User(await stack.enter_async_context(connect(url, proxy=None))) for _ in range(USERS)]
        for user in users:
            await user.change_seed()
        rng = random.Random(0)
        alone = np.median(await users[0].explore(20, rng))
        exploring = np.median(await asyncio.gather(*(user.explore(20, rng) for user in users)))
        in_step = np.median(
            [await asyncio.gather(*(user.change_seed() for user in users)) for _ in range(10)]
        )
        memory = []
        for reruns in (100, 1000):
            for _ in range(reruns):
                await users[0].change_seed()
            memory.append(server.memory_info().rss / 1e6)
    return [
        ratio(
            "Ten users, each changing a control about once a second / one user", exploring, alone, at_most=3
        ),
        ratio("Ten users, all in the same instant / one user", in_step, alone),
        Row(
            "Server memory after 1,000 more reruns / before",
            memory[1] / memory[0],
            at_most=1.1,
            detail="{1:.0f} MB / {0:.0f} MB".format(*memory),
        ),
    ]


def rows():
    with serving() as (address, process):
        yield from asyncio.run(measured(address, psutil.Process(process.pid)))
