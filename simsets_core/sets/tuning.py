"""Sweeps over α, B and K for one state of a model. Each gives a tidy table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.mdp.exact import evaluate_policy, known, rounding_allowance
from simsets_core.mdp.model import MDP, chosen
from simsets_core.sets.comparisons import DEFAULT_ALPHA, first_comparison, sbmcc
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import ActionSets, minus_control
from simsets_core.sets.simulation import DEFAULT_BATCH_SIZE, DEFAULT_BATCHES, Progress, Run, sbpe

SWEPT_ALPHAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
SWEPT_BATCHES = (10, 20, 50, 100, 200, 500, 1000, 2000)
SWEPT_BATCH_SIZES = (100, 1000, 10**4, 10**5, 10**6, 10**7)
MAX_RUNS = 100_000
_MAX_TRIES = 12


class Size(NamedTuple):
    batches: int
    batch_size: int
    half_width: float
    """Measured at this size, with the study's seed."""


@dataclass(frozen=True, eq=False)
class Study:
    """A model, a policy, one state (an index) and the settings that a sweep holds fixed.

    `half_width` in the tables is the largest in the first epoch where the state has a choice, and `set_size`
    is the mean over epochs. `progress` is called with the fraction done.
    """

    mdp: MDP
    policy: ArrayLike
    state: int = 0
    _: KW_ONLY
    alpha: float = DEFAULT_ALPHA
    batches: int = DEFAULT_BATCHES
    batch_size: int = DEFAULT_BATCH_SIZE
    seed: int = 0
    progress: Progress | None = None

    def __post_init__(self) -> None:
        checks.positive("alpha", self.alpha, 1)
        if first_comparison(self.mdp, self.state) is None:
            raise InputError(
                f"State {self.mdp.state_labels[self.state]!r} never has more than one allowed action, "
                "so there is nothing to compare."
            )

    def by_alpha(self, alphas: Sequence[float] = SWEPT_ALPHAS) -> pd.DataFrame:
        """Columns: alpha, half_width, set_size. One simulation serves all."""
        run = self._run()
        return pd.DataFrame([{"alpha": alpha, **self._summary(sbmcc(run, alpha))} for alpha in alphas])

    def by_batches(self, batches: Sequence[int] = SWEPT_BATCHES) -> pd.DataFrame:
        """Columns: batches, half_width, set_size, and `law`: 1/√N through the last point."""
        return self._sweep("batches", [checks.batches(count) for count in batches], costs=batches)

    def by_batch_size(self, batch_sizes: Sequence[int] = SWEPT_BATCH_SIZES) -> pd.DataFrame:
        """Columns: batch_size, half_width, set_size, and `law`: 1/√N through the last point."""
        return self._sweep(
            "batch_size", [checks.batch_size(size) for size in batch_sizes], costs=[1] * len(batch_sizes)
        )

    def coverage(self, runs: int = 200, alphas: Sequence[float] | None = None) -> pd.DataFrame:
        """How often all of an epoch's intervals hold the exact differences, over `runs` seeds.

        Columns: quantile, nominal, coverage, its Monte Carlo standard `error`, and the share of epochs with an
        `infinite` width, which count as covered.
        """
        exact = evaluate_policy(known(self.mdp), self.policy)
        policy = self.mdp.checked_policy(self.policy, self.mdp.allowed)
        compared = self.mdp.allowed[:, self.state].sum(axis=-1) > 1
        truth = minus_control(exact, policy)[compared, self.state]
        allowance = rounding_allowance(chosen(exact, policy))
        cases = [
            (quantile, checks.positive("alpha", alpha, 1))
            for quantile in QUANTILES
            for alpha in alphas or [self.alpha]
        ]
        shares = []
        for run in self._repeats(runs):
            for quantile, alpha in cases:
                sets = sbmcc(run, alpha, quantile)
                width = sets.half_width[compared, self.state]
                missed = np.abs(sets.difference[compared, self.state] - truth) > width + allowance
                shares.append((1 - missed.any(axis=-1).mean(), np.isinf(width).any(axis=-1).mean()))
        covered, infinite = np.reshape(shares, (-1, len(cases), 2)).T
        return pd.DataFrame(
            {
                "quantile": [quantile for quantile, _ in cases],
                "nominal": [1 - alpha for _, alpha in cases],
                "coverage": covered.mean(axis=1),
                # Epochs of one run share errors, so runs are the independent units.
                "error": covered.std(axis=1, ddof=1) / math.sqrt(runs),
                "infinite": infinite.mean(axis=1),
            }
        )

    def membership(self, runs: int = 100) -> pd.DataFrame:
        """Columns: epoch, action, control, allowed, and the `share` of `runs` seeds with the action in the set."""
        count = np.zeros((self.mdp.horizon, self.mdp.n_actions))
        for run in self._repeats(runs):
            sets = sbmcc(run, self.alpha)
            count += sets.members[:, self.state]
        return sets.to_frame(self.state)[["epoch", "action", "control", "allowed"]].assign(
            share=count.ravel() / runs
        )

    def size_for(
        self,
        resolution: float,
        *,
        batch_sizes: tuple[int, int] = (100, checks.MAX_BATCH_SIZE),
        batches: tuple[int, int] = (10, checks.MAX_BATCHES),
    ) -> Size:
        """B and K, within these ranges, whose half-width is at most `resolution` and not far under it.

        K costs nothing in a FiniteMDP, so B stays the study's unless K runs out of range.
        """
        checks.positive("resolution", resolution)
        size, best = (self.batches, self.batch_size), None
        for attempt in range(_MAX_TRIES):
            study = self._part(
                1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1), batches=size[0], batch_size=size[1]
            )
            width = study._measure()["half_width"]
            if width <= resolution and (best is None or width > best.half_width):
                best = Size(*size, width)
            if best and (best.half_width > 0.93 * resolution or attempt >= 4):
                break
            draws = min(
                size[0] * size[1] * min(width / resolution / 0.98, 1e9) ** 2, batches[1] * batch_sizes[1]
            )
            batch_size = int(np.clip(_rounded_up(draws / self.batches), *batch_sizes))
            in_range = batch_sizes[0] < batch_size < batch_sizes[1]
            proposal = (
                self.batches if in_range else int(np.clip(_rounded_up(draws / batch_size), *batches)),
                batch_size,
            )
            if proposal == size:
                break
            size = proposal
        if best is None:
            raise InputError(
                f"That resolution is out of reach: B = {size[0]:,} and K = {size[1]:,} give one "
                f"{width / resolution:.3g} times as large."
            )
        return best

    def _run(self) -> Run:
        return sbpe(self.mdp, self.policy, self.batches, self.batch_size, self.seed, progress=self.progress)

    def _part(self, start: float, stop: float, **changes: Any) -> Self:
        """The study with `changes`, reporting its progress as the span from `start` to `stop`."""
        report = self.progress
        return replace(
            self, progress=report and (lambda done: report(start + done * (stop - start))), **changes
        )

    def _repeats(self, runs: int) -> Iterator[Run]:
        for index in range(checks.whole_number("runs", runs, 2, MAX_RUNS)):
            yield self._part(index / runs, (index + 1) / runs, seed=self.seed + index)._run()

    def _summary(self, sets: ActionSets) -> dict[str, float]:
        widths = sets.half_width[first_comparison(self.mdp, self.state), self.state]
        return {
            "half_width": float(np.nanmax(widths)),
            "set_size": float(sets.members[:, self.state].sum(axis=-1).mean()),
        }

    def _measure(self) -> dict[str, float]:
        return self._summary(sbmcc(self._run(), self.alpha))

    def _sweep(self, setting: str, values: list[int], costs: Sequence[float]) -> pd.DataFrame:
        if not values:
            raise InputError(f"Give at least one value of {setting} to sweep.")
        done = np.cumsum([0, *costs]) / sum(costs)
        rows = [
            self._part(done[index], done[index + 1], **{setting: value})._measure()
            for index, value in enumerate(values)
        ]
        table = pd.DataFrame([{setting: value, **row} for value, row in zip(values, rows, strict=True)])
        return table.assign(law=rows[-1]["half_width"] * np.sqrt(values[-1] / table[setting]))


def _rounded_up(count: float) -> int:
    """To two digits, so that it can be read out."""
    step = 10 ** max(0, len(str(math.ceil(count))) - 2)
    return math.ceil(count / step) * int(step)
