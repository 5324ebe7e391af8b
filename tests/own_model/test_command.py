import io
import json
import math
import re
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simsets_core
from simsets_core import plausible_sets, sbmcc, sbpe, solve
from simsets_core.cli import main
from simsets_core.mdp.uncertain import CAUSAL_CAVEAT
from simsets_core.tables import write_table
from simsets_core.tables.models import model_template, read_model, read_policy
from simsets_core.tables.models.templates import TEMPLATES, draws_template
from tests.test_docs import blocks

FILES = Path(__file__).parent / "files"


@pytest.fixture
def mdp(simsets, tmp_path, monkeypatch):
    """Runs `simsets mdp` in a folder that holds the templates and the test files."""
    monkeypatch.chdir(tmp_path)
    for name, (_, table) in TEMPLATES.items():
        write_table(table(), f"{name}.csv")
    for path in FILES.iterdir():
        Path(path.name).write_bytes(path.read_bytes())

    def run(line, status=0):
        result, out, err = simsets("mdp", *line.split())
        assert result == status, err
        return out, " ".join(err.split())

    return run


def table_of(mdp, line):
    return pd.read_csv(io.StringIO(mdp(f"{line} --format csv")[0]))


def assert_numbers_of(table, sets):
    expected = sets.to_frame(allowed_only=True)
    for column in ("in_set", "settled", "difference", "half_width"):
        np.testing.assert_allclose(table[column], expected[column])


def test_every_format_records_the_seed_the_discount_and_the_versions(mdp):
    line = "model.csv --horizon 3 --discount 25% --seed 7 -B 10"
    record = {
        "seed": 7,
        "discount": 0.8,
        "version": simsets_core.__version__,
        "numpy_version": np.__version__,
    }
    assert record.items() <= json.loads(mdp(f"{line} --format json")[0]).items()
    assert record.items() <= table_of(mdp, line).iloc[-1].to_dict().items()
    words = " ".join(mdp(line)[0].split())
    assert all(f"{name} {value}" in words for name, value in record.items())


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("o.csv", pd.read_csv),
        ("o.xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("o.parquet", pd.read_parquet),
    ],
)
def test_out_writes_the_table_that_would_be_printed(mdp, name, read):
    assert f"Wrote {name}" in mdp(f"model.csv --horizon 3 -B 10 --out {name}")[0]
    printed = table_of(mdp, "model.csv --horizon 3 -B 10")
    pd.testing.assert_frame_equal(read(name).astype(printed.dtypes), printed)


def test_an_unused_column_is_named(mdp):
    assert "Column not used: 'cost'." in mdp("cost_ignored.csv --horizon 2 -B 10")[1]


def test_a_large_penalty_elsewhere_lets_no_worse_action_into_a_budget_of_0(mdp):
    table = table_of(mdp, "large_penalty.csv --horizon 3 --kind budget --budget 0 --state ok")
    assert set(table.action[table.in_set]) == {"careful"}


@pytest.mark.parametrize(
    ("line", "question", "answer"),
    [
        (
            "misspelt_state.csv --horizon 10",
            "Row 3: the state 'wron' .* 'worn'.* --meant=wron",
            "--meant=wron",
        ),
        ("model.csv --horizon 2 --discount 0.03", "3%, which is 0.9709.*--meant 0.03", "--meant 0.03"),
        (
            "other_headings.csv --horizon 2",
            "--column state=HEADING",
            "--column state=idstatefrom --column action=idaction --column next-state=idstateto",
        ),
        ("wide.csv", "Give --horizon", "--horizon 5"),
        ("matrix.csv --horizon 5", "Give --willingness", "--willingness 20000"),
    ],
)
def test_a_refusal_names_the_option_that_answers_it(mdp, line, question, answer):
    assert re.search(question, mdp(line, status=2)[1])
    assert len(table_of(mdp, f"{line} {answer} -B 10"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("model.csv --horizon 2 --out model.csv", "is the file being read"),
        ("model.csv --horizon 2 --policy policy.csv --out policy.csv", "is the file being read"),
        ("model.csv --horizon 2 --policy counts.csv", "counts.csv: Row"),
        ("model.csv --horizon 2.5", "horizon must be a whole number"),
        ("model.csv --horizon 2 --state wron", "Did you mean 'worn'"),
        (
            "model.csv --horizon 2 --against fly",
            "no policy 'fly'. There are 'the optimal policy', 'always run'",
        ),
        ("model.csv --horizon 2 --kind plausible", "need a model that is uncertain"),
        ("model.csv --horizon 2 --willingness 5", "need a table with 'cost' and 'qaly'"),
        ("model.csv --horizon 2 --kind budget --budget 1 --margin 1", "Leave out --margin"),
        ("model.csv --horizon 2 --column state", "needs a field and a heading"),
        ("model.csv --horizon 2 --encoding nonsense", "is not known"),
        ("model.csv --horizon inf --discount 0.9 --kind near-optimal", "needs a horizon"),
        ("counts.csv --horizon 2 --kind similar", "plausible sets only"),
        ("counts.csv --horizon 2 -B 50", "Leave out -B"),
        ("draws.csv --horizon 2 --willingness 1 --draws 50", "all used"),
    ],
)
def test_what_cannot_be_done_is_refused(mdp, line, words):
    out, err = mdp(line, status=2)
    assert (out, words in err) == ("", True), err


def test_the_encoding_can_be_set(mdp):
    model_template().replace("worn", "opotřebený").to_csv("czech.csv", index=False, encoding="cp1250")
    assert "opotřebený" in mdp("czech.csv --horizon 1 -B 10 --encoding cp1250")[0]


def test_no_horizon_a_mixed_policy_and_a_margin_give_the_librarys_numbers(mdp):
    Path("mixed.csv").write_text("state,action,probability\ngood,run,0.5\ngood,service,0.5\nworn,sell,1\n")
    line = "model.csv --horizon inf --discount 0.9 --policy mixed.csv --margin 5 -B 20"
    model = read_model("model.csv", math.inf, 0.9)
    assert_numbers_of(table_of(mdp, line), sbmcc(sbpe(model, read_policy("mixed.csv", model), 20), margin=5))
    assert json.loads(mdp(f"{line} --format json")[0])["horizon"] == "inf"
    assert "mixed" in mdp(line)[0]


def test_an_actions_label_or_a_policys_name_can_be_the_control(mdp):
    Path("two.csv").write_text("policy,state,action\nx,good,run\nx,worn,run\ny,good,service\ny,worn,sell\n")

    def controls(more):
        return table_of(mdp, f"model.csv --horizon 1 -B 10 {more}").query("control").action.tolist()[:2]

    assert controls("--against Service") == ["service", "service"]
    assert controls("--policy two.csv") == ["run", "run"]
    assert controls("--policy two.csv --against y") == ["service", "sell"]
    assert controls("--policy two.csv --against optimal") == ["run", "sell"]


def test_tables_of_rewards_and_terminal_rewards(mdp):
    Path("ends.csv").write_text("state,reward\ngood,1000\n")
    Path("bonus.csv").write_text("epoch,state,reward\n1,good,5\n")
    table = table_of(
        mdp, "model.csv --rewards bonus.csv --terminal ends.csv --kind budget --budget 0 --state good"
    )
    assert table.value.tolist() == pytest.approx([100 + 5 + 700, 75 + 5 + 950])


def test_the_range_of_willingness_ends_at_the_incremental_ratio(mdp):
    # With one epoch and a terminal value, the one choice is the whole policy.
    Path("after.csv").write_text("state,cost,qaly\nwell,0,10\nill,0,4\n")
    line = "matrix.csv --horizon 1 --terminal after.csv"
    ratio = 5000 / ((0.97 + 9.2 + 0.24) - (1 + 8.5 + 0.48))
    policies = table_of(mdp, f"{line} --show policies --compare watch --compare treat")
    assert policies.policy.tolist() == ["always watch", "always treat"]
    assert policies.ratio[1] == pytest.approx(ratio)
    ranges = table_of(mdp, f"{line} --show ranges")
    assert (ranges.high[0], ranges.low[1]) == pytest.approx((ratio, ratio))
    assert f"{ratio:,.0f} against always watch" in mdp(f"{line} --willingness 10000 -B 10")[0]


def test_draws_give_plausible_sets_unless_another_kind_is_asked_for(mdp):
    line = "draws.csv --horizon 20 --discount 3% --willingness 55000"
    model = read_model(draws_template(), 20, 1 / 1.03).at(55_000)
    table = table_of(mdp, line)
    assert_numbers_of(table, plausible_sets(model))
    assert table.groupby(["epoch", "state"]).chance_best.sum().to_numpy() == pytest.approx(1)
    similar = table_of(mdp, f"{line} --kind similar -B 10")
    assert_numbers_of(similar, sbmcc(sbpe(model.mean, solve(model.mean).policy, 10)))


def test_counts_say_where_data_are_too_few_and_only_a_log_has_the_caveat(mdp):
    out, err = mdp("counts.csv --horizon 3")
    assert re.search(r"Too few data for 2 of 6 choices, which are in no set .* In 'good': sell\.", err)
    assert "Chance of being best" in out
    assert CAUSAL_CAVEAT not in err
    assert CAUSAL_CAVEAT in mdp("log.csv")[1]
    assert json.loads(mdp("log.csv --format json")[0])["caveat"] == CAUSAL_CAVEAT
    assert_numbers_of(
        table_of(mdp, "log.csv --seed 3 --draws 200"), plausible_sets(read_model("log.csv"), draws=200, rng=3)
    )


def test_a_policy_that_the_data_never_saw_is_not_priced(mdp):
    Path("seen.csv").write_text(
        "state,action,next,count,cost,qaly\na,x,b,50,1,1\na,y,b,50,2,2\nb,x,end,50,1,1\n"
    )
    Path("unseen.csv").write_text("state,action\na,y\nb,y\n")
    line = "seen.csv --horizon 2 --show policies"
    assert table_of(mdp, line).policy.tolist() == ["always x"]
    assert "no step for state 'b', action 'y'" in mdp(f"{line} --policy unseen.csv", status=2)[1]


@pytest.mark.parametrize("output", ["json", "csv"])
def test_printing_many_cells_takes_little_more_memory_than_their_table(output, tmp_path, monkeypatch):
    cells = 10 * 100 * 40
    np.savez(path := tmp_path / "m.npz", transitions=np.full((10, 40, 10), 0.1), rewards=np.eye(10, 40))
    with (tmp_path / "out").open("w") as out:
        monkeypatch.setattr("sys.stdout", out)
        arguments = ["mdp", str(path), "--kind", "budget", "--budget", "1", "--format", output, "--horizon"]
        assert main([*arguments, "1"]) == 0
        tracemalloc.start()
        assert main([*arguments, "100"]) == 0
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 400 * cells


def test_a_table_too_large_for_memory_is_refused_before_the_work(mdp):
    np.savez("large.npz", transitions=np.full((20, 20, 20), 0.05), rewards=np.eye(20))
    assert "A table of 40,000,000 rows" in mdp("large.npz --horizon 100000 --format json", status=2)[1]


def test_the_manuals_worked_example_prints_what_it_shows(mdp):
    page = Path(__file__).parents[2] / "docs" / "model-files.md"
    exec(blocks(page, "python")[0], {})
    printed = mdp(blocks(page, "sh")[0].removeprefix("simsets mdp"))[0]
    assert blocks(page, "text")[0] in printed
    assert pd.read_csv("sets.csv").query("epoch == 1 and state == 'sick' and in_set").action.tolist() == [
        "B",
        "A and B",
    ]
