"""What a benchmark reports, and side-by-side timing."""

import statistics
import time
from dataclasses import dataclass


@dataclass
class Row:
    """A measured figure, with its target if it has one."""

    name: str
    value: float
    unit: str = "×"
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self):
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def side_by_side(*calls, repeats=5):
    """Median seconds of each call. They take turns, so that a busy moment slows them alike."""
    rounds = [[seconds(call) for call in calls] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def duration(time_taken):
    return f"{time_taken * 1000:.1f} ms" if time_taken < 1 else f"{time_taken:.2f} s"


def ratio(name, measured, baseline, **target):
    return Row(name, measured / baseline, detail=f"{duration(measured)} / {duration(baseline)}", **target)
