"""Sweeps over α, B and K for one state of a model. Each gives a tidy table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from simsets_core import checks
from simsets_core.checks import InputError, Progress
from simsets_core.mdp.exact import evaluate_policy, require_finite, tie_tolerance
from simsets_core.mdp.model import MDP
from simsets_core.mdp.policies import Policy
from simsets_core.mdp.simulator import SimulatorMDP
from simsets_core.sets.comparisons import DEFAULT_ALPHA, first_comparison, sbmcc
from simsets_core.sets.quantiles import QUANTILES
from simsets_core.sets.result import ActionSets, minus_control
from simsets_core.sets.samplers import require_sampler
from simsets_core.sets.simulation import (
    Run,
    check_memory,
    checked_size,
    sbpe,
)
from simsets_core.sets.sizing import Size, smallest_size

SWEPT_ALPHAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
SWEPT_BATCHES = (10, 20, 50, 100, 200, 500, 1000, 2000)
SWEPT_BATCH_SIZES = (100, 1000, 10**4, 10**5, 10**6, 10**7)
MAX_RUNS = 100_000
_MODELS_OWN: Any = None


@dataclass(frozen=True, eq=False)
class Study:
    """A model, a policy, one state and the settings that a sweep holds fixed, as in `sbpe` and `sbmcc`.

    mdp, policy, batches, batch_size, seed, common_draws: as in `sbpe`. alpha, margin: as in `sbmcc`.
    state: an index or a label; it is kept as an index.

    In the tables, `half_width` is the largest in the first
    epoch where the state has a choice; `set_size`, and `too_close` (its members that are not settled), are means
    over epochs. `progress` is called with the fraction done. A sweep checks all its points before it starts.
    """

    mdp: MDP
    policy: Policy
    state: Any = 0
    _: KW_ONLY
    alpha: float = DEFAULT_ALPHA
    margin: float = 0.0
    batches: int = _MODELS_OWN
    batch_size: int = _MODELS_OWN
    seed: int = 0
    common_draws: bool = False
    progress: Progress | None = None

    def __post_init__(self) -> None:
        require_sampler(self.mdp)
        batches, batch_size = checked_size(self.mdp, self.batches, self.batch_size)
        object.__setattr__(self, "batches", batches)
        object.__setattr__(self, "batch_size", batch_size)
        checks.positive("alpha", self.alpha, 1)
        checks.number("margin", self.margin, 0)
        object.__setattr__(self, "state", self.mdp.state_index(self.state))
        if first_comparison(self.mdp, self.state) is None:
            raise InputError(
                f"State {self.mdp.state_labels[self.state]!r} never has more than one allowed action, "
                "so there is nothing to compare."
            )

    def by_alpha(self, alphas: Sequence[float] = SWEPT_ALPHAS) -> pd.DataFrame:
        """Columns: alpha, half_width, set_size, too_close. One simulation serves all."""
        alphas = _points("alpha", [checks.positive("alpha", alpha, 1) for alpha in alphas])
        run = self._run()
        return pd.DataFrame(
            [{"alpha": a, **self._summary(sbmcc(run, a, margin=self.margin))} for a in alphas]
        )

    def by_batches(self, batches: Sequence[int] = SWEPT_BATCHES) -> pd.DataFrame:
        """Columns: batches, half_width, set_size, too_close, and `law`: 1/√N through the last point."""
        counts = _points("batches", [checks.batches(count) for count in batches])
        check_memory(self.mdp, max(counts))
        return self._sweep("batches", counts, costs=counts)

    def by_batch_size(self, batch_sizes: Sequence[int] = SWEPT_BATCH_SIZES) -> pd.DataFrame:
        """Columns: batch_size, half_width, set_size, too_close, and `law`: 1/√N through the last point."""
        sizes = _points("batch_size", [checks.batch_size(size) for size in batch_sizes])
        return self._sweep(
            "batch_size", sizes, sizes if isinstance(self.mdp, SimulatorMDP) else [1] * len(sizes)
        )

    def coverage(self, runs: int = 200, alphas: Sequence[float] | None = None) -> pd.DataFrame:
        """How often all of an epoch's intervals hold the exact differences, over `runs` seeds.

        Columns: quantile, nominal, coverage, its Monte Carlo standard `error`, and the share of epochs with an
        `infinite` width, which count as covered.
        """
        exact = evaluate_policy(require_finite(self.mdp), self.policy)
        policy = self.mdp.checked_policy(self.policy, self.mdp.allowed)
        compared = self.mdp.allowed[:, self.state].sum(axis=-1) > 1
        truth = minus_control(exact, policy)[compared, self.state]
        allowance = tie_tolerance(self.mdp, exact, policy)[compared, self.state]
        cases = [
            (quantile, checks.positive("alpha", alpha, 1))
            for quantile in QUANTILES
            for alpha in _points("alpha", [self.alpha] if alphas is None else list(alphas))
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
        count = np.zeros((self.mdp.n_epochs, self.mdp.n_actions))
        for run in self._repeats(runs):
            sets = sbmcc(run, self.alpha, margin=self.margin)
            count += sets.members[:, self.state]
        return sets.to_frame(self.state)[["epoch", "action", "control", "allowed"]].assign(
            share=count.ravel() / runs
        )

    def size_for(
        self,
        resolution: float | None = None,
        *,
        margin: float | None = None,
        batch_sizes: tuple[int, int] = (100, checks.MAX_BATCH_SIZE),
        batches: tuple[int, int] = (10, checks.MAX_BATCHES),
    ) -> Size:
        """B and K, within these ranges, that are enough for a resolution or a margin, and not far more.

        resolution: the largest half-width to accept in the first epoch with a choice.
        margin: in every epoch, each action is to be settled or to have a half-width of at most half the margin.
            Then one that ties with the control shows as good, and one that differs by twice the margin is out.

        K costs nothing in a FiniteMDP, so B stays the study's unless K runs out of range. Returns a Size.
        """
        if (resolution is None) == (margin is None):
            raise InputError("Give size_for either a resolution or a margin.")
        aim = "resolution" if margin is None else "margin"
        target = checks.positive(aim, resolution if margin is None else margin)

        def measure(attempt: int, batches: int, batch_size: int) -> tuple[float, float]:
            sets = self._part(
                1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1), batches=batches, batch_size=batch_size
            )._sets()
            width = self._summary(sets)["half_width"]
            return width, width / target if margin is None else self._excess(sets, target)

        return smallest_size(self.mdp, measure, aim, (self.batches, self.batch_size), batches, batch_sizes)

    def _excess(self, sets: ActionSets, margin: float) -> float:
        """How many times too wide the worst interval is for the margin."""
        from_edge = np.abs(np.abs(sets.difference) - margin)
        if sets.fragile is not None:
            from_edge[sets.fragile] = 0
        return float(np.nanmax((sets.half_width / np.maximum(from_edge, margin / 2))[:, self.state]))

    def _run(self) -> Run:
        size = self.batches, self.batch_size, self.seed
        return sbpe(self.mdp, self.policy, *size, common_draws=self.common_draws, progress=self.progress)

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
            "too_close": float((sets.members & ~sets.settled)[:, self.state].sum(axis=-1).mean()),
        }

    def _sets(self) -> ActionSets:
        return sbmcc(self._run(), self.alpha, margin=self.margin)

    def _sweep(self, setting: str, values: list[int], costs: Sequence[float]) -> pd.DataFrame:
        done = np.cumsum([0, *costs]) / sum(costs)
        rows = [
            self._summary(self._part(done[index], done[index + 1], **{setting: value})._sets())
            for index, value in enumerate(values)
        ]
        table = pd.DataFrame([{setting: value, **row} for value, row in zip(values, rows, strict=True)])
        return table.assign(law=rows[-1]["half_width"] * np.sqrt(values[-1] / table[setting]))


def _points(setting: str, values: list[Any]) -> list[Any]:
    if not values:
        raise InputError(f"Give at least one value of {setting} to sweep.")
    return values
