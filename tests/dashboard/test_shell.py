"""What every page stands on: typed numbers, links, refusals and faults."""

import math

import pytest
from streamlit.testing.v1 import AppTest

from simsets_core.faults import APOLOGY
from simsets_core.ui.patient.state import OWN, Visit
from simsets_core.ui.shell import link
from simsets_core.ui.shell.controls import Controls
from simsets_core.ui.shell.typed_numbers import Mistyped, read_typed, typed_text
from tests.dashboard.reading import control, text_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[
            ("5,2", 5.2),
            ("5.2", 5.2),
            (" 148 ", 148),
            ("0,975", 0.975),
            (",5", 0.5),
            ("−3", -3),
            ("1e3", 1000),
        ],
        *[("1,000,000", 10**6), ("50 000", 50_000), ("12,500.5", 12_500.5), ("", None)],
    ],
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert read_typed(text) == value
    assert read_typed(typed_text(value)) == value


@pytest.mark.parametrize(
    "text", ["1,250", "140/90", "140 90", "5,2,1", "1.000,5", "abc", "nan", "inf", "1e999"]
)
def test_anything_else_stays_in_its_field_and_is_no_number(text):
    value = read_typed(text)
    assert math.isnan(value)
    assert typed_text(value) == text


def test_the_address_holds_only_what_can_be_read_back_and_no_real_patient():
    controls = Controls(alpha=0.1, batches=45, seed=Mistyped("x", ""), budget_days=-1)
    address = link.written(controls)
    assert address == {"alpha": "0.1", "B": "45"}
    assert link.take(Controls, address) == {"alpha": 0.1, "batches": 45}
    assert link.written(Visit("stage2", dislike_days=30)) == {"patient": "stage2", "dislike_days": "30"}
    assert link.written(Visit(OWN, {"age": 61}, dislike_days=30)) == {"patient": "own"}


def _page_with_two_fields():
    import streamlit as st

    from simsets_core.ui.shell import widgets
    from simsets_core.ui.shell.errors import naming, refusals, whole_form
    from simsets_core.ui.shell.layout import page_frame

    values = st.session_state.setdefault("values", {"weight": 70, "height": 2})
    with page_frame("test"):
        with refusals(), naming("me.csv"):
            with whole_form():
                weight = widgets.number("Weight", widgets.bind(values, "weight"), 0, 300)
                height = widgets.number("Height", widgets.bind(values, "height"), 0, 3)
            st.markdown(f"Index {weight / height**2}" if height else float(f"Jane Doe, {weight} kg"))
        st.markdown("The templates")


def test_a_mistake_names_its_field_and_source_and_leaves_the_rest_standing():
    page = AppTest.from_function(_page_with_two_fields, default_timeout=60).run()
    assert "Index 17.5" in text_of(page)
    control(page, "Weight").set_value("heavy").run()
    assert "me.csv: Weight must be a number, not “heavy”." in text_of(page).replace("\u2060", "")
    assert [field.value for field in page.text_input] == ["heavy", "2"]
    assert "The templates" in text_of(page)
    assert "Index" not in text_of(page)


def test_any_other_error_is_our_fault_and_quotes_no_data(caplog):
    page = AppTest.from_function(_page_with_two_fields, default_timeout=60).run()
    control(page, "Height").set_value("0").run()
    assert page.error[0].value == APOLOGY
    assert "ValueError" in caplog.text
    assert "Jane" not in text_of(page) + page.code[0].value + caplog.text
