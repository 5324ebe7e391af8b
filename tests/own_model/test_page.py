"""The Your model page, without a browser."""

import numpy as np
import pandas as pd
import pytest

from simsets_core import FiniteMDP, budget_sets, solve
from simsets_core.charts.model import MOST_COLUMNS, MOST_ROWS, size_cells
from simsets_core.mdp.uncertain import CAUSAL_CAVEAT
from simsets_core.tables import table_bytes
from simsets_core.tables.models import model_template
from simsets_core.tables.models.templates import TEMPLATES
from simsets_core.ui.model.state import OWN, ModelInputs
from simsets_core.ui.shell.files import Upload
from tests.dashboard.reading import control, state_of, text_of


def upload(table, name="mine.csv"):
    return Upload.of(name, table if isinstance(table, bytes) else table_bytes(table))


def with_file(table, **more):
    inputs = ModelInputs(OWN, **more)
    inputs.take_file(upload(table))
    return inputs


def labels_of(page, *kinds):
    return {widget.label for kind in kinds for widget in page.get(kind)}


def controls_of(page):
    return labels_of(page, "text_input", "selectbox", "multiselect", "select_slider", "button_group")


@pytest.mark.parametrize("name", [name for name in TEMPLATES if name != "policy"])
def test_every_template_opens_on_its_sets(open_page, name):
    page = open_page("model", with_file(TEMPLATES[name][1]()), B=10)
    assert not page.error
    assert "End states, which earn nothing" in text_of(page)
    assert (CAUSAL_CAVEAT in text_of(page)) == (name == "log")
    assert ("Chance of being best" in text_of(page)) == (name in ("draws", "counts", "log"))
    assert ("Cost of a QALY gained" in text_of(page)) == (name in ("matrix", "draws"))


def test_a_control_shows_only_when_the_file_calls_for_it(open_page):
    def of(name, **link):
        return controls_of(open_page("model", with_file(TEMPLATES[name][1]()), B=10, **link))

    plain = of("model")
    assert not plain & {"Pay per QALY", "Cost discount", "Policies to price", "Encoding", "Next state"}
    assert of("matrix") - plain == {"Pay per QALY", "Cost discount", "From a start in", "Policies to price"}
    assert plain - of("log") == {"Kind of set", "Batches (B)", "Draws in a batch (K)"}
    assert not of("model", kind="budget") & {"Margin", "Seed", "Significance level (α)", "Batches (B)"}


def test_sick_sicker_opens_on_its_plausible_sets(open_page):
    words = text_of(open_page("model", model="Sick-Sicker"))
    assert "The optimal policy, epoch 1: B. May do as well: A and B." in words
    assert "A and B 44%" in words


def test_the_headline_names_an_action_that_beats_the_policy(open_page):
    inputs = with_file(model_template(), horizon="1", state="worn", against="always run")
    assert "Always run, epoch 1: run. Better: sell. Similar: none." in text_of(open_page("model", inputs))


def test_no_number_is_written_with_an_exponent(open_page):
    table = TEMPLATES["draws"][1](20).eval("cost = cost * 1e4")
    words = text_of(open_page("model", with_file(table), B=10))
    assert "Expected loss" in words
    assert "e+" not in words


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (
            {"file": upload(b"state,action\nx,y\n")},
            "The model, mine.csv: The table has no column 'next state'",
        ),
        ({"file": upload(b"\0\1\2")}, "The model, mine.csv:"),
        ({"file": upload(b"PK", "mine.npz")}, "The model, mine.npz:"),
        ({"policy_file": upload(b"state,action\nnew,run\n", "p.csv")}, "The policy, p.csv: Row 2"),
        ({"rewards_file": upload(b"state,reward\nnew,1\n", "r.csv")}, "The rewards, r.csv: Row 2"),
        ({"terminal_file": upload(b"state,reward\ngood,x\n", "t.csv")}, "The terminal rewards, t.csv: Row 2"),
        ({"horizon": "0"}, "Horizon must be a whole number"),
        ({"horizon": "ten"}, "Horizon must be a whole number"),
        ({"discount": "3"}, "For a rate, write 3%"),
        ({"margin": -1}, "Margin must be"),
    ],
)
def test_an_error_names_its_file_and_leaves_the_heading_and_the_templates(open_page, more, words):
    page = open_page("model", ModelInputs(OWN, **{"file": upload(model_template())} | more))
    assert words in text_of(page).replace("\u2060", "")
    assert page.header[0].value.startswith("mine")
    assert {"Transitions", "A policy"} <= labels_of(page, "button")
    assert "Download all states (CSV)" not in labels_of(page, "button")


def test_a_misspelling_and_a_small_discount_are_each_answered_by_one_click(open_page):
    table = model_template()
    table.loc[1, "next_state"] = "wron"
    page = open_page("model", with_file(table, discount="0.03"), B=10)
    assert "looks like a misspelling of 'worn'" in text_of(page)
    control(page, "is meant").click().run()
    assert "Did you mean a rate of 3%" in text_of(page)
    control(page, "Yes, 3%").click().run()
    assert "discount 0.9709. End states, which earn nothing: 'wron', 'scrapped'." in text_of(page)
    control(page, "Discount").set_value("0.1").run()
    control(page, "a factor of").click().run()
    assert "discount 0.1." in text_of(page)


def test_columns_can_be_named_and_the_answers_outlive_a_mended_file(open_page):
    table = model_template().rename(columns={"state": "was", "probability": "odds"}).assign(note="x")
    page = open_page("model", with_file(table), B=10)
    control(page, "State").set_value("was").run()
    control(page, "Probability").set_value("odds").run()
    assert "Column not used: 'note'." in text_of(page)
    inputs = state_of(page, ModelInputs)
    inputs.take_file(upload(table.replace(150, 160), "mine (1).csv"))
    assert not page.run().error
    inputs.take_file(upload(model_template().assign(odds=0.5), "other.csv"))
    assert "Column not used: 'odds'." in text_of(page.run())


def test_an_encoding_is_offered_for_text_that_is_not_utf_8(open_page):
    content = model_template().replace("good", "dobře").to_csv(index=False).encode("cp1250")
    page = open_page("model", with_file(content), B=10)
    encoding = control(page, "Encoding")
    encoding.set_value(next(option for option in encoding.options if "1250" in option)).run()
    assert control(page, "State").value == "dobře"


def test_named_policies_are_priced(open_page):
    policies = (
        b"policy,state,action\nnever,well,watch\nnever,ill,watch\nif ill,well,watch\nif ill,ill,treat\n"
    )
    inputs = with_file(TEMPLATES["matrix"][1](), horizon="2", policy_file=upload(policies, "p.csv"))
    words = text_of(open_page("model", inputs, B=10))
    # 200 + 0.85 × 200 + 0.12 × 3,000; and 9,000 in place of the 3,000.
    assert "never 730 1.922 cheapest if ill 1,450 1.916 dominated" in words


def test_with_no_horizon_the_states_go_across(open_page):
    page = open_page("model", model="Shop stock", horizon="none", gamma=0.9, B=10)
    assert "no horizon, discount 0.9." in text_of(page)
    assert "Near-optimal" not in control(page, "Kind of set").options


@pytest.mark.parametrize(("states", "horizon"), [(5, 3), (70, 95), (30, np.inf), (1000, np.inf)])
def test_the_map_holds_each_blocks_largest_set(states, horizon):
    rng = np.random.default_rng(0)
    allowed = (rng.random((states, 6)) < 0.5) | (np.arange(6) == 0)
    lists = {"state": np.arange(states).repeat(6), "action": np.tile(np.arange(6), states)}
    mdp = FiniteMDP.from_outcomes(
        **lists,
        next_state=rng.integers(states, size=6 * states),
        probability=np.ones(6 * states),
        reward=rng.random(6 * states),
        n_states=states,
        n_actions=6,
        horizon=horizon,
        discount=0.5,
        allowed=allowed,
    )
    sets = budget_sets(mdp, solve(mdp).policy, 1)
    sizes = pd.DataFrame(np.where(allowed.sum(axis=1) > 1, sets.members.sum(axis=-1), -2))
    cells = size_cells(sets, 3)
    assert len(cells) <= MOST_ROWS * MOST_COLUMNS
    assert not cells.duplicated(["down", "across"]).any()
    covered = 0
    for cell in cells.to_dict("records"):
        first, *_, last = map(int, 2 * cell["State"].split(" to "))
        early, *_, late = map(int, 2 * cell.get("Epoch", "1").split(" to "))
        block = sizes.loc[early - 1 : late - 1, first:last]
        assert cell["size"] == block.max(axis=None) == block[cell["state"]].max()
        assert cell["chosen"] == (first <= 3 <= last)
        covered += block.size
    assert covered == sizes.size


@pytest.mark.parametrize(("name", "words"), [("log", "no B or K to tune"), ("draws", "of the mean model")])
def test_tuning_does_not_pass_off_simulation_noise_as_all_that_is_uncertain(open_page, name, words):
    assert words in text_of(open_page("tuning", with_file(TEMPLATES[name][1]()), B=10, subject="Your model"))


def test_another_alpha_or_margin_draws_no_model_anew(open_page, monkeypatch):
    page = open_page("model", with_file(TEMPLATES["log"][1]()))
    before = text_of(page)
    monkeypatch.setattr("simsets_core.tables.models.problem.plausible_sets", None)
    control(page, "Margin").set_value("1000000").run()
    assert "as good" in text_of(page)
    control(page, "Margin").set_value("0").run()
    assert text_of(page) == before
    control(page, "Significance level (α)").set_value(0.2).run()
    assert not page.error
    assert text_of(page) != before
