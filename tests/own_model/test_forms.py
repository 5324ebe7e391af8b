"""Every way to write one model gives that model, and a doubt is refused."""

import io
import string
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simsets_core import FiniteMDP, InputError, solve
from simsets_core.tables import table_bytes
from simsets_core.tables.models import end_states, model_template, open_model, read_model
from simsets_core.tables.models.discounts import DoubtfulDiscount, discount_from
from simsets_core.tables.models.parsing.fields import MissingColumn
from simsets_core.tables.models.parsing.spelling import Misspelling

FILES = Path(__file__).parent / "files"
WIDE = (FILES / "wide.csv").read_text()
TEMPLATE = table_bytes(model_template()).decode()
HEADER = "state,action,next state,probability,reward\n"
# On paper: the last epoch is worth 1 when well and 0.6 when ill.
WIDE_VALUES = [[1 + 0.85 + 0.12 * 0.6, 0.97 + 0.92 + 0.06 * 0.6], [0.6 + 0.1 + 0.42, 0.55 + 0.3 + 0.36]]


def first_values(mdp):
    return solve(mdp).action_values[0]


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        WIDE.replace("watch,ill", ",ill").replace("treat,ill", ",ill"),
        WIDE.replace("action,state", "Strategy,"),
        WIDE.replace("well,ill,dead", "Well, ILL ,Dead").replace("0.85", "85%"),
        WIDE.replace(",", ";").replace(".", ","),
        WIDE.replace("treat,well", "\n" + WIDE.splitlines()[0] + "\ntreat,well"),
        WIDE.replace("well", "S").replace("ill", "I").replace("dead", "R"),
        WIDE.replace("well", "A").replace("ill", "T").replace("dead", "done"),
    ],
)
def test_a_matrix_for_each_action_gives_the_values_worked_out_on_paper(text):
    mdp = read_model(text.encode(), 2)
    assert (mdp.action_labels, end_states(mdp).tolist()) == (("watch", "treat"), [2])
    np.testing.assert_allclose(first_values(mdp)[:2], WIDE_VALUES)


def test_a_matrix_tells_its_end_states_from_other_columns_of_small_numbers():
    frame = pd.read_csv(FILES / "wide.csv")
    frame.insert(2, "adherence", 0.5)
    file = open_model(frame.assign(source="trial"))
    assert file.notes == ["Columns not used: 'adherence', 'source'."]
    np.testing.assert_allclose(first_values(file.model(2))[:2], WIDE_VALUES)


def test_a_workbook_may_have_a_sheet_for_each_action():
    with pd.ExcelWriter(file := io.BytesIO()) as workbook:
        for action, rows in pd.read_csv(FILES / "wide.csv").groupby("action", sort=False):
            rows.drop(columns="action").to_excel(workbook, sheet_name=action, index=False)
        pd.DataFrame({"source": ["a trial"], "note": ["made up"]}).to_excel(workbook, sheet_name="Notes")
    opened = open_model(file.getvalue(), name="m.xlsx")
    assert opened.notes == ["Sheet 'Notes' was not read: its headings differ."]
    assert opened.model(2).action_labels == ("watch", "treat")
    np.testing.assert_allclose(first_values(opened.model(2))[:2], WIDE_VALUES)


def test_random_matrices_with_epochs_and_empty_cells_equal_the_dense_model():
    rng = np.random.default_rng(0)
    for _ in range(10):
        p = rng.random((3, 4, 2, 4)) * (rng.random((3, 4, 2, 4)) < 0.6) + np.eye(4)[:, None]
        p, r = p / p.sum(axis=-1, keepdims=True), rng.normal(size=(3, 4, 2))
        t, s, a = np.indices(r.shape).reshape(3, -1)
        frame = pd.DataFrame(p.reshape(-1, 4)).replace(0, None)
        frame = frame.assign(cycle=t + 1, state=s, action=a, reward=r.ravel())
        mdp = read_model(table_bytes(frame.sample(frac=1, random_state=rng)))
        np.testing.assert_allclose(solve(mdp).action_values, solve(FiniteMDP(p, r, 3)).action_values)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (WIDE.replace("0.85", "0.8"), r"state 'well', action 'watch' sum to 0.95 \(row 2\)"),
        (WIDE.replace("0.85", "85"), "Row 2, column 'well': '85' is not a probability"),
        (WIDE.replace("0.03", "x"), "sum to 0.97.*not used: 'dead'"),
        (WIDE.replace("watch,well", ",well"), "Row 2, column 'action' has no value"),
        (WIDE.replace("well,ill,dead", "well,il,dead"), "'il' looks like a misspelling of 'ill'"),
        (WIDE.replace("treat,ill", "treat,il"), "Row 5: the state 'il' looks like"),
    ],
)
def test_a_faulty_matrix_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read_model(text.encode(), 2)


def test_other_headings_are_refused_until_they_are_named():
    path = FILES / "other_headings.csv"
    with pytest.raises(MissingColumn, match=r"no column 'state'.*'idstatefrom'"):
        read_model(path, 2)
    mdp = read_model(
        path, 2, columns={"state": "idstatefrom", "action": "IdAction", "next_state": "idstateto"}
    )
    np.testing.assert_allclose(first_values(mdp), [[4, 3], [3, np.nan]])


def test_a_named_column_beats_a_usual_heading_and_a_field_can_be_turned_off():
    frame = model_template().assign(profit=1, year=2024)
    file = open_model(frame, columns={"reward": "profit", "epoch": ""})
    assert file.notes == ["Columns not used: 'reward', 'year'."]
    assert first_values(file.model(1))[0, 0] == 1


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"colour": "state"}, "field must be 'state' or"),
        ({"state": "town"}, "no column 'town'"),
        ({"state": "state", "next_state": "state"}, "for two fields"),
        ({"reward": "reward", "cost": "probability"}, "not both"),
    ],
)
def test_a_wrong_naming_is_refused(columns, words):
    with pytest.raises(InputError, match=words):
        open_model(model_template(), columns=columns)


def test_the_library_warns_of_a_column_that_it_does_not_use():
    with pytest.warns(UserWarning, match="Column not used: 'cost'"):
        assert first_values(read_model(FILES / "cost_ignored.csv", 1)).tolist() == [[10, 11]]


def test_an_array_that_is_not_used_is_named():
    np.savez(file := io.BytesIO(), transitions=[[[1]]], rewards=[[1]], terminals=[5])
    assert open_model(file.getvalue(), name="m.npz").notes == ["Arrays not used: 'terminals'."]


def test_the_encoding_is_named_and_can_be_set():
    data = TEMPLATE.replace("worn", "opotřebený").encode("cp1250")
    assert "1252" in open_model(data).notes[0]
    assert open_model(data, encoding="cp1250").model(1).state_labels[1] == "opotřebený"


def test_a_misspelt_next_state_is_refused_unless_it_is_meant():
    path = FILES / "misspelt_state.csv"
    with pytest.raises(
        Misspelling, match="Row 3: the state 'wron' looks like a misspelling of 'worn'"
    ) as raised:
        read_model(path, 10)
    mdp = read_model(path, 10, meant=raised.value.labels)
    assert [mdp.state_labels[state] for state in end_states(mdp)] == ["wron", "scrapped"]


def test_a_state_with_another_name_among_the_next_states_is_pointed_out():
    table = model_template().replace({"state": {"worn": "tired"}})
    assert open_model(table).notes[0].startswith("Nothing leads to 'tired'.")


def slips_of(word, rng):
    at, letter = rng.integers(len(word) - 1), rng.choice([c for c in string.ascii_lowercase if c not in word])
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    slips = {word[:at] + word[at + 1 :], word[:at] + letter + word[at:], word[:at] + letter + word[at + 1 :]}
    return sorted((slips | {swapped}) - {word})


def test_one_slip_in_any_repeated_label_is_refused_by_its_row():
    rng, template = np.random.default_rng(0), model_template()
    for column in ("state", "action", "next_state"):
        for position, word in template[column].items():
            for slip in slips_of(word, rng) if word not in ("sell", "scrapped") else ():
                frame = template.copy()
                frame.loc[position, column] = slip
                with pytest.raises(Misspelling, match=f"Row {position + 1}: .* '{slip}' .* of '{word}'"):
                    open_model(frame)


@pytest.mark.parametrize(
    ("text", "slip"),
    [
        (TEMPLATE.replace("worn,service", "worn,servise"), "servise"),
        (TEMPLATE.replace("worn,sell", "wron,sell"), "wron"),
        (TEMPLATE.replace("worn,sell,scrapped", "worn,sell,scraped"), "scraped"),
        (
            TEMPLATE.replace("worn", "very worn").replace("run,very worn,0.3", "run,very_worn,0.3"),
            "very_worn",
        ),
    ],
)
def test_a_slip_that_leaves_every_sum_at_1_is_refused(text, slip):
    with pytest.raises(Misspelling, match=slip):
        open_model(text.encode())


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("stage 1", "stage 2"),
        ("s10", "s1"),
        ("stage II", "stage III"),
        ("drug A", "drug B"),
        ("drugA", "drugB"),
        ("HIV+", "HIV-"),
        ("sick", "sicker"),
        ("H", "S"),
        ("<50", ">50"),
    ],
)
def test_members_of_a_series_are_no_slips(one, other):
    mdp = read_model(f"{HEADER}start,{other},{one},1,1\n{one},{one},{other},1,1\n".encode(), 1)
    assert (mdp.n_states, mdp.n_actions) == (3, 2)


def test_lookalikes_that_each_have_their_own_rows_are_two_things():
    rows = [f"{state},{action},cold,1,1\n" for state in ("cold", "hold") for action in ("call", "fall")]
    assert read_model((HEADER + "".join(rows)).encode(), 1).shape == (1, 2, 2)


def test_a_family_of_codes_is_no_slip():
    codes = [a + b + c for a in "HL" for b in "HL" for c in "HL"]
    assert read_model((HEADER + "".join(f"go,a,{code},1/8,1\n" for code in codes)).encode(), 1).n_states == 9


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("0.95", 0.95),
        ("0,95", 0.95),
        ("1", 1),
        ("3%", 1 / 1.03),
        ("3,5 %", 1 / 1.035),
        ("0%", 1),
        ("1/1.03", 1 / 1.03),
    ],
)
def test_a_discount_is_a_factor_or_a_rate(text, factor):
    assert discount_from(text) == pytest.approx(factor)


@pytest.mark.parametrize(
    ("text", "words"),
    [("3", "write 3%"), ("97%", "write 0.97"), ("-1", "neither"), ("x", "neither"), ("nan", "neither")],
)
def test_an_impossible_discount_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        discount_from(text)


@pytest.mark.parametrize(
    ("text", "words"), [("0.03", "rate of 3%, which is 0.9709"), ("0", "rate of 0%, which is 1")]
)
def test_a_factor_that_looks_like_a_rate_is_a_question(text, words):
    with pytest.raises(DoubtfulDiscount, match=words):
        discount_from(text)
    assert discount_from(text, meant=True) == float(text)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("watch,well,ill,dead,reward", "treat,well,ill,dead,reward"),
        ("watch,,,,\n,well,ill,dead,reward", ",,,,\ntreat,,,,\n,well,ill,dead,reward"),
        ("My model\n\nwatch\nfrom,well,ill,dead,reward", "treat"),
    ],
    ids=["corners", "titles", "one header"],
)
def test_matrices_one_under_another_are_read(first, second):
    text = f"{first}\nwell,.8,.1,.1,1\nill,0,.7,.3,.6\n{second}\nwell,.9,.1,0,.9\nill,.3,.6,.1,.5\n"
    mdp = read_model(text.encode(), 2, name="stacked.csv")
    assert (mdp.state_labels, mdp.action_labels) == (("well", "ill", "dead"), ("watch", "treat"))
    assert solve(mdp).action_values[0, 1] == pytest.approx([0.6 + 0.7 * 0.6, 0.5 + 0.3 + 0.6 * 0.6])
