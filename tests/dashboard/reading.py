"""What an AppTest page shows."""

import html
import re

import pyarrow as pa

from simsets_core.ui.patient.state import OWN, Visit

_CONTROLS = [
    "button",
    "selectbox",
    "multiselect",
    "radio",
    "button_group",
    "select_slider",
    "text_input",
    "checkbox",
    "toggle",
]


def control(page, label):
    """The widget whose label is `label`, or else holds it. Its options are words, and a number is typed as text."""
    widgets = [widget for kind in _CONTROLS for widget in page.get(kind)]
    exact = [widget for widget in widgets if widget.label == label]
    return (exact or [widget for widget in widgets if label in widget.label])[0]


def state_of(page, kind):
    return page.session_state["tab"].parts[kind]


def text_of(page):
    parts = [
        element.value
        for kind in ("header", "subheader", "markdown", "caption", "error", "warning", "info", "success")
        for element in page.get(kind)
    ]
    parts += [
        html.unescape(re.sub("<[^>]+>", " ", element.proto.body))
        for element in page.get("html")
        if not element.proto.body.startswith(("<style>", "<script>"))
    ]
    return " ".join(" ".join(parts).replace("\\", "").split())


def charts_of(page):
    return [pa.ipc.open_stream(chart.proto.data.data).read_pandas() for chart in page.get("vega_lite_chart")]


def own_patient(**fields):
    values = {
        "age": 58.0,
        "sex": "male",
        "sbp": 148.0,
        "dbp": 88.0,
        "total_cholesterol": 200.0,
        "hdl": 50.0,
    } | fields
    return Visit(example=OWN, form=values, editing=True)
