from math import inf

import numpy as np
import pytest

from simsets_core import (
    CostEffectModel,
    FiniteMDP,
    InputError,
    UncertainMDP,
    evaluate_policy,
    plausible_sets,
    solve,
    willingness_ranges,
)
from simsets_core.mdp.examples import sick_sicker


def test_sick_sicker_equals_its_paper():
    """Alarid-Escudero et al., Medical Decision Making 2023;43:3."""
    model = sick_sicker(76, weights=[1 / 3, *[2 / 3, 4 / 3] * 37, 1 / 3])
    names = ["usual care", "A", "B", "A and B"]
    table = model.compare({name: name for name in names}, "healthy").set_index("policy").loc[names]
    assert table.cost.round().tolist() == [151_580, 284_805, 259_100, 378_875]
    assert table.effect.round(3).tolist() == [20.711, 21.499, 22.184, 23.137]
    assert table.ratio.dropna().round().to_dict() == {"B": 72_988, "A and B": 125_764}
    assert table.against.dropna().to_dict() == {"B": "usual care", "A and B": "B"}
    assert table.status["A"] == "dominated"


def one_choice(costs, effects):
    return CostEffectModel(*(FiniteMDP(np.ones((1, len(part), 1)), [part], 1) for part in (costs, effects)))


def test_dominance_extended_dominance_and_twins():
    model = one_choice([0, 90, 100, 100, 120, 300], [0, 1, 2, 2, 2, 3])
    table = model.compare({name: [index] for index, name in enumerate("abcdef")})
    assert table.status.tolist() == [
        "efficient",
        "extendedly dominated",
        "efficient",
        "efficient",
        "dominated",
        "efficient",
    ]
    np.testing.assert_array_equal(table.ratio, [np.nan, np.nan, 50, 50, np.nan, 200])
    ranges = willingness_ranges(model, up_to=1000)[["low", "high"]]
    never = [np.nan] * 2
    np.testing.assert_allclose(ranges, [[0, 50], never, [50, 200], [50, 200], never, [200, 1000]])


@pytest.mark.parametrize(("cost", "effect"), [(0, 5), (5, 0)])
def test_a_choice_counts_where_only_costs_or_only_effects_hang_on_it(cost, effect):
    p, labels = np.broadcast_to([0, 1], (2, 2, 2)), {"action_labels": ["none", "care"]}
    model = CostEffectModel(*(FiniteMDP(p, [[0, each], [0, 0]], 1, **labels) for each in (cost, effect)))
    assert model.compare({"care": "care"}).loc[0, ["cost", "effect"]].tolist() == [cost, effect]
    assert willingness_ranges(model, 0, "care").high[1] == 500_000
    with pytest.raises(InputError, match="no action for state 0"):
        model.compare({"silent": {}})


def random_parts(seed, horizon, discounts, draws=None):
    rng = np.random.default_rng(seed)
    first = (draws,) if draws else ()
    p, build = rng.dirichlet(np.ones(4), (*first, 4, 3)), UncertainMDP.from_draws if draws else FiniteMDP
    return [
        build(p, size * rng.random(p.shape), horizon, discount, size * rng.random(4) * (horizon < inf))
        for size, discount in zip((100, 1), discounts, strict=True)
    ]


CASES = [(6, (0.9, 0.9)), (6, (0.8, 0.95)), (6, (1, 0.7)), (inf, (0.9, 0.9))]


@pytest.mark.parametrize(("horizon", "discounts"), CASES)
def test_net_benefit_gives_each_quantity_its_own_discount(horizon, discounts):
    costs, effects = random_parts(0, horizon, discounts)
    net, cost, effect = (
        evaluate_policy(each, [0, 1, 2, 0])[0]
        for each in (CostEffectModel(costs, effects).at(70), costs, effects)
    )
    assert net == pytest.approx(70 * effect - cost)
    costs, effects = random_parts(0, horizon, discounts, draws=20)
    model = CostEffectModel(costs, effects)
    net, cost, effect = (
        plausible_sets(each, [0, 1, 2, 0]).value[0] for each in (model.at(70), costs, effects)
    )
    assert net == pytest.approx(70 * effect - cost)


def test_net_benefit_from_counts():
    counts, cost, effect = np.random.default_rng(0).integers(1, 30, (3, 3, 2, 3))
    model = CostEffectModel(*(UncertainMDP.from_counts(counts, part, 4) for part in (cost, effect)))
    direct = UncertainMDP.from_counts(counts, 7 * effect - cost, 4)
    np.testing.assert_allclose(plausible_sets(model.at(7)).half_width, plausible_sets(direct).half_width)


@pytest.mark.parametrize("policy", [None, [0, 1, 2, 0]])
@pytest.mark.parametrize("margin", [0, 8])
@pytest.mark.parametrize(("horizon", "discounts"), CASES)
def test_ranges_equal_a_sweep(horizon, discounts, margin, policy):
    for seed in range(3):
        model, epoch = CostEffectModel(*random_parts(seed, horizon, discounts)), seed if horizon < inf else 0
        ranges = willingness_ranges(model, 1, policy, epoch=epoch, margin=margin, up_to=400)
        edges = ranges[["low", "high"]].dropna().to_numpy().ravel()
        for willingness in np.clip([*np.linspace(0, 400, 15), *(edges - 1e-3), *(edges + 1e-3)], 0, 400):
            net = model.at(willingness)
            q = (evaluate_policy(net, policy) if policy else solve(net).action_values)[epoch, 1]
            expected = np.flatnonzero(abs(q - (q[policy[1]] if policy else q.max())) <= margin)
            inside = ranges[(ranges.low <= willingness) & (willingness <= ranges.high)]
            assert inside.action.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: CostEffectModel(random_parts(0, 3, (1, 1))[0], random_parts(1, 3, (1, 1))[1]),
            "their transitions",
        ),
        (
            lambda: CostEffectModel(random_parts(0, 3, (1, 1))[0], random_parts(0, 4, (1, 1))[1]),
            "their horizon",
        ),
        (
            lambda: CostEffectModel(*random_parts(0, inf, (0.9, 0.8))).at(1),
            "another discount needs a horizon",
        ),
        (lambda: CostEffectModel([1], [2]), "two FiniteMDPs"),
        (lambda: sick_sicker().at(-1), "willingness must be"),
        (lambda: sick_sicker().compare({"mine": "C"}), "Policy 'mine': The model has no action 'C'"),
        (lambda: willingness_ranges(sick_sicker(), "ill"), "no state 'ill'"),
        (lambda: willingness_ranges(sick_sicker().at(1)), "must be a CostEffectModel"),
    ],
)
def test_bad_input_is_refused_by_name(call, message):
    with pytest.raises(InputError, match=message):
        call()
