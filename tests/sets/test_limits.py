import tracemalloc

import numpy as np
import pytest

from simsets_core import FiniteMDP, InputError, Study, sbbi, sbmcc, sbpe
from simsets_core.mdp.examples import sick_sicker
from simsets_core.sets import tuning
from simsets_core.sets.kinds import sets_of_kind
from tests.models import from_rows, random_mdp, simulator_of


@pytest.mark.parametrize("simulated", [False, True])
def test_a_huge_penalty_elsewhere_lets_no_worse_action_in(simulated):
    mdp = from_rows([(0, 0, 0, 1, 100), (0, 1, 0, 1, 10), (0, 2, 1, 1, 0), (1, 0, 1, 1, -1e15)], 3)
    model = simulator_of(mdp) if simulated else mdp
    for run in (sbpe(model, [0, 0], 2, 2), sbbi(model, 2, 2)):
        assert sbmcc(run).members[:, 0].tolist() == [[True, False, False]] * 3


def test_gains_and_losses_that_cancel_still_tie():
    rows = [(0, 0, 2, 1, 0), (0, 1, 1, 1, 0.1 + 0.2), (1, 0, 2, 1, -0.3), (2, 0, 2, 1, 0)]
    sets = sbmcc(sbpe(from_rows(rows, 2), [0, 0, 0], 2, 2))
    assert sets.difference[0, 0, 1] != 0
    assert sets.to_frame(0)["verdict"][1] == "as good"


def test_memory_does_not_grow_with_each_change_of_what_is_allowed():
    rng, states, horizon = np.random.default_rng(0), 60, 100
    allowed = rng.random((horizon, states, 2)) < [1, 0.5]
    transitions = rng.dirichlet(np.ones(states), (states, 2))
    mdp = FiniteMDP(transitions, rng.random((states, 2)), horizon, allowed=allowed)
    tracemalloc.start()
    sets = sbmcc(sbbi(mdp, 2, 10**9))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # A layout for each epoch would take 13 MB.
    assert peak < 5e6
    assert sets.value[allowed] == pytest.approx(sets.exact_value[allowed], abs=1e-3)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        (lambda study: study.by_batches([10, 100_000]), "GB of memory"),
        (lambda study: study.by_batches([10, 1]), "batches"),
        (lambda study: study.by_batch_size([10, 1]), "batch_size"),
        (lambda study: study.by_alpha([0.05, 2]), "alpha"),
        (lambda study: study.by_alpha([]), "at least one"),
        (lambda study: study.coverage(10, [0.05, 2]), "alpha"),
        (lambda study: study.membership(1), "runs"),
        (lambda study: study.size_for(), "either a resolution or a margin"),
        (lambda study: study.size_for(1, margin=1), "either a resolution or a margin"),
        (lambda study: study.size_for(margin=0), "margin"),
        (lambda study: study.size_for(1, batches=(100, 10)), "batches must be a range"),
    ],
)
def test_a_sweep_checks_all_its_points_before_it_simulates(sweep, message, monkeypatch):
    monkeypatch.setattr(tuning, "sbpe", None)
    with pytest.raises(InputError, match=message):
        sweep(Study(*random_mdp(0, states=10, horizon=40)))


def test_plausible_sets_need_an_uncertain_model():
    with pytest.raises(InputError, match="need an uncertain model"):
        sets_of_kind(*random_mdp(0), "plausible")


@pytest.mark.parametrize("call", [lambda model: sbpe(model, "B"), sbbi, lambda model: Study(model, "B")])
def test_a_model_that_cannot_be_sampled_is_refused_with_the_way_on(call):
    with pytest.raises(InputError, match=r"not CostEffectModel.*at\(willingness\)"):
        call(sick_sicker())


def test_a_model_in_place_of_a_run_is_refused():
    with pytest.raises(InputError, match="run must be the result of sbpe or sbbi"):
        sbmcc(random_mdp(0)[0])
