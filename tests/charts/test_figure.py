import math

import numpy as np
import pytest

from simsets_core import FiniteMDP, MixedPolicy, UncertainMDP, budget_sets, plausible_sets, sbbi, sbmcc, sbpe
from simsets_core.charts.figure.chart import figure_chart
from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import LETTERS
from simsets_core.charts.figure.model import model_figure
from tests.first_screen.reading import Tables


def close_model(states=3, actions=6, horizon=4, seed=0):
    rng = np.random.default_rng(seed)
    transitions = rng.dirichlet(np.full(states, 300), (states, actions))
    rewards = np.arange(states)[:, None] + rng.normal(0, 0.04, (states, actions))
    return FiniteMDP(transitions, rewards, horizon=horizon, discount=0.9)


def figure_for(sets, run, state=0, **options):
    frames = Frames.of(sets, run, state, **options)
    return model_figure(frames, sets.mdp, np.arange(frames.exact.shape[0]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("margin", [0, 0.05])
@pytest.mark.parametrize("optimised", [False, True])
def test_each_frame_is_sbmcc_on_that_many_batches(seed, margin, optimised):
    mdp = close_model(seed=seed)
    run = (
        sbbi(mdp, 120, 40, seed)
        if optimised
        else sbpe(mdp, np.zeros(3, int), 120, 40, seed, curve_batches=200)
    )
    shown = Tables(figure_for(sbmcc(run, 0.2, margin=margin), run, 1, alpha=0.2).tables)
    assert shown.batches[shown.shape["frame"]] == 120
    assert len({str(shown.meanings(frame)) for frame in range(len(shown.batches))}) > 2
    for frame, batches in enumerate(shown.batches):
        sets = sbmcc(run.first(batches), 0.2, margin=margin)
        for (t, a), meaning in np.ndenumerate(shown.meanings(frame)):
            if sets.control[t, 1] == a:
                expected = "best" if optimised else "control"
            elif sets.members[t, 1, a]:
                expected = "too close to call" if margin and not sets.settled[t, 1, a] else "as good"
            else:
                expected = "higher" if sets.difference[t, 1, a] > 0 else "lower"
            assert meaning == expected


def test_a_drag_finds_the_nearest_point_of_the_curve():
    run = sbpe(close_model(), np.zeros(3, int), 333, 40, 0, curve_batches=500)
    shown = Tables(figure_for(sbmcc(run), run).tables)
    for frame, u in enumerate(shown.side.u[shown.side.kind == "point"]):
        assert LETTERS.index(shown.shape["nearest"][round(100 * u)]) == frame


def test_larger_differences_are_shaded_deeper():
    rewards = np.array([[0, -1, -3, -10, 2, 9.0]])
    mdp = FiniteMDP(np.ones((1, 6, 1)), rewards, horizon=1)
    run = sbpe(mdp, [0], 10, 10, 0)
    looks = [LETTERS.index(cell[-1]) for cell in Tables(figure_for(sbmcc(run), run).tables).cells.looks]
    assert looks[1] < looks[2] < looks[3]
    assert looks[4] < looks[5]


def test_without_a_horizon_states_go_across_and_a_mixed_control_has_no_star():
    mdp = close_model(states=5, actions=3, horizon=math.inf)
    run = sbpe(mdp, MixedPolicy(np.full((5, 3), 1 / 3)), 50, 40, 0)
    sets = sbmcc(run)
    figure = figure_for(sets, run, None)
    shown = Tables(figure.tables)
    assert shown.grid("title")[4, 0].startswith("State 4")
    assert (shown.meanings() == "as good").tolist() == sets.members[0].tolist()
    assert "★" not in [look.sign for look, _ in figure.key]


def test_sets_with_no_run_have_intervals_and_no_curve():
    counts = np.full((2, 3, 2), 40)
    counts[0, 2] = 1
    uncertain = UncertainMDP.from_counts(counts, np.array([[0, 0.1, 0.2], [1, 1, 1]]), horizon=3)
    plausible = figure_for(plausible_sets(uncertain, np.zeros(2, int), draws=200), None)
    assert "too few data" in [words for _, words in plausible.key]
    for figure in (plausible, figure_for(budget_sets(close_model(), np.zeros(3, int), 0.1), None)):
        assert not figure.playable
        assert set(Tables(figure.tables).side.panel) == {"intervals"}


def test_of_many_actions_the_set_and_the_best_are_shown():
    mdp = FiniteMDP(np.ones((1, 200, 1)), np.arange(200.0)[None], horizon=3)
    shown = Tables(figure_for(budget_sets(mdp, [7], 1), None).tables)
    assert shown.row_names == ["7", *map(str, range(171, 200))]
    run = sbpe(mdp, [7], 10, 10, 0)
    shown = Tables(figure_for(sbmcc(run, margin=2.5), run).tables)
    assert shown.row_names == list(map(str, [*range(5, 10), *range(175, 200)]))


@pytest.mark.parametrize(("batches", "quantile"), [(2, "calibrated"), (10, "published")])
def test_the_fewest_batches_leave_no_nan_or_infinity_to_draw(batches, quantile):
    run = sbpe(close_model(), np.zeros(3, int), batches, 2, 0)
    shown = Tables(figure_for(sbmcc(run, 0.001, quantile), run, alpha=0.001, quantile=quantile).tables)
    assert np.isfinite(shown.side[["u", "v", "u2", "v2"]]).all(axis=None)
    assert np.isfinite(shown.cells[["low", "middle", "high"]]).all(axis=None)
    assert not shown.cells.estimate.str.contains("nan|inf").any()


def test_the_chart_is_valid_vega_lite_and_can_be_played_only_with_a_curve():
    for playable in (True, False):
        parameters = {
            parameter["name"]: parameter for parameter in figure_chart(playable).to_dict()["params"]
        }
        assert ("bind" in parameters["playing"]) == playable
