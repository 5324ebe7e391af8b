import numpy as np
import pytest

from simsets_core import FiniteMDP, InputError, half_width_curve, sbbi, sbmcc, sbpe
from simsets_core.sets.comparisons import sets_by_batches
from tests.models import as_simulator, random_arrays, random_mdp


@pytest.mark.parametrize("quantile", ["calibrated", "published"])
@pytest.mark.parametrize("state", [1, None])
@pytest.mark.parametrize("how", ["sbpe", "sbbi", "simulator"])
def test_each_stage_equals_sbmcc_on_that_many_batches(how, state, quantile):
    arrays, policy = random_arrays(1, horizon=4, awkward=True)
    mdp = as_simulator(arrays) if how == "simulator" else FiniteMDP(**arrays)
    size = {"batches": 40, "batch_size": 50, "curve_batches": 120}
    run = sbbi(mdp, **size) if how == "sbbi" else sbpe(mdp, policy, **size)
    stages = sets_by_batches(run, state, alpha=0.1, quantile=quantile, margin=0.2)
    assert stages.batches.tolist() == [10, 15, 20, 30, 40, 50, 70, 100, 120]
    for index, count in enumerate(stages.batches):
        sets = sbmcc(run if count == 40 else run.first(count), 0.1, quantile, margin=0.2)
        for name in ("difference", "half_width", "members", "settled", "verdict"):
            whole = getattr(sets, name)[:, slice(None) if state is None else state]
            np.testing.assert_allclose(getattr(stages, name)[index], whole, rtol=1e-11, atol=1e-13)
    if state is not None:
        curve = half_width_curve(run, state, alpha=0.1, quantile=quantile)
        np.testing.assert_allclose(stages.curve(), curve, rtol=1e-11)


@pytest.mark.parametrize("batches", [10, 400])
def test_a_runs_first_batches_give_what_a_run_of_that_length_would(batches):
    mdp, policy = random_mdp(2)
    part = sbmcc(sbpe(mdp, policy, 100, 10_000, curve_batches=400).first(batches))
    alone = sbmcc(sbpe(mdp, policy, batches, 10_000))
    assert (np.abs(part.value - alone.value) <= 0.02 * alone.half_width.max(axis=-1, keepdims=True)).all()
    assert part.half_width == pytest.approx(alone.half_width, rel=0.03)


def test_batches_that_were_not_drawn_are_refused():
    run = sbpe(*random_mdp(0, horizon=1), 20, 10)
    for call in (lambda: run.first(21), lambda: sets_by_batches(run, batches=[5, 21])):
        with pytest.raises(InputError, match="batches must be a whole number from 2 to 20"):
            call()
