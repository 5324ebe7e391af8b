"""What an AppTest page shows."""

import html
import re

import pyarrow as pa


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
    return {"patient": "own"} | {f"own {name}": value for name, value in values.items()}
