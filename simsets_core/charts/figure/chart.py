"""The figure as one Altair chart.

Cells and curve share a view, so that dragging needs no server. Vega-Lite cannot fit charts side by side to a page's
width, so the marks are placed in pixels by `_GEOMETRY`. All that varies is in the four tables of a `Figure`.
"""

from typing import Any

import altair as alt

from simsets_core.charts.figure.looks import LETTERS, PALETTE
from simsets_core.charts.theme import ACCENT, EVENTS, GOOD, HARMS, INK, REFERENCE, SUBJECT, tint

PLAY = "Watch it converge"
_FRAME_MILLISECONDS = 450

_TEXT = {"colour": INK, "opacity": 1, "size": 13, "weight": 400, "align": "center"}
_SMALL = _TEXT | {"opacity": 0.72, "size": 12}
_STYLES = {
    "plain": _TEXT,
    "strong": _TEXT | {"weight": 600},
    "muted": _TEXT | {"opacity": 0.62},
    "good": _TEXT | {"colour": GOOD, "weight": 700},
    "name": _TEXT | {"align": "right"},
    "tag": _TEXT | {"colour": SUBJECT, "size": 12, "weight": 700, "align": "left"},
    "title": _TEXT | {"size": 15, "weight": 700, "align": "left"},
    "heading": _SMALL,
    "note": _SMALL | {"align": "left"},
    "tick": _SMALL | {"align": "right"},
    "margin": _SMALL | {"colour": GOOD, "opacity": 1, "weight": 600, "align": "right", "dash": [3, 3]},
    "reference": _SMALL | {"colour": REFERENCE, "opacity": 1, "align": "left", "dash": [5, 4]},
    "axis": _SMALL | {"colour": tint(REFERENCE, 0.45), "dash": [1, 0]},
    "events": _TEXT | {"align": "left", "fill": EVENTS},
    "harms": _TEXT | {"align": "left", "fill": HARMS},
    "band": _TEXT | {"fill": tint(SUBJECT, 0.1)},
}

# `squeeze` runs from 1, where the columns of text have all the room they want, to 0, where they have the least.
_GEOMETRY = {
    "shape": "data('shape')[0]",
    "points": "data('side')",
    # Marks that read these, and not `shape`, are left alone when only B changes.
    **{name: f"shape.{name}" for name in ("rowHeight", "headingWidth", "slantStep", "basis")},
    "stacked": "width < 720",
    "sideWidth": "stacked ? width : clamp(0.25 * width, 215, 300)",
    "tableWidth": "stacked ? width - 2 : width - sideWidth - 26",
    "spare": "tableWidth - shape.tight - min(17 * shape.slots, 480)",
    "squeeze": "clamp(spare / max(1, shape.wide - shape.tight), 0, 1)",
    "gridLeft": "lerp([shape.tightLeft, shape.wideLeft], squeeze)",
    "gridWidth": "min(tableWidth - lerp([shape.tight, shape.wide], squeeze), 130 * shape.slots)",
    "step": "gridWidth / shape.slots",
    "gap": "step < 12 ? 0.5 : 1",
    "signSize": "min(12, 0.8 * step)",
    "slanted": "squeeze < shape.slantSqueeze || step < slantStep",
    "top": "slanted ? shape.slantHeight : 42",
    "tableBottom": "top + shape.rows * rowHeight",
    "sideLeft": "width - sideWidth",
    "sideTop": "stacked ? tableBottom + 16 : 0",
    "bottom": "!shape.frames ? tableBottom + 20 : stacked ? sideTop + 250 : max(tableBottom + 20, 320)",
    "column": "isValid(clicked) ? clicked : shape.frames ? -1 : shape.column",
    "panel": "stacked ? (shape.frames ? 'curve' : '') : column < 0 ? 'curve' : 'intervals'",
    "plotLeft": "sideLeft + (panel == 'curve' ? 34 : 12)",
    "plotWidth": "width - plotLeft - 16",
    "plotTop": "panel == 'curve' ? sideTop + 52 : top",
    "plotBottom": "panel == 'curve' ? bottom - 80 : tableBottom",
    "frame": "isValid(held) ? min(held, shape.frames - 1) : shape.frame",
}
_POINTER = "round(100 * clamp((x() - plotLeft) / plotWidth, 0, 1))"
_DRAG = "@pad_marks:pointerdown, [@pad_marks:pointerdown, window:pointerup] > window:pointermove"
_CLICK = "@cells_marks:click"
_TICK = f"timer{{{_FRAME_MILLISECONDS}}}"
_NEW_DATA = {"signal": "points"}
_HANDLERS = {
    "held": [
        (_DRAG, f"indexof('{LETTERS}', substring(shape.nearest, {_POINTER}, {_POINTER} + 1))"),
        ({"signal": "playing"}, "playing ? 0 : held"),
        (_TICK, "!playing || !isValid(held) ? held : held + 1 < shape.frames ? held + 1 : null"),
        (_CLICK, "null"),
        (_NEW_DATA, "null"),
    ],
    "playing": [
        (_TICK, "playing && isValid(held)"),
        (f"@pad_marks:pointerdown, {_CLICK}", "false"),
        (_NEW_DATA, "false"),
    ],
    "clicked": [
        (_CLICK, "clicked === datum.column ? null : datum.column"),
        ({"signal": "playing"}, "playing ? null : clicked"),
        ({"signal": "shape"}, "clicked < shape.columns ? clicked : null"),
    ],
}


class _Reactive(alt.LayerChart):
    """Vega-Lite hands a parameter's event handlers on to Vega, but its schema omits them."""

    def to_dict(self, *args: Any, **options: Any) -> dict[str, Any]:
        spec = super().to_dict(*args, **options)
        for parameter in spec["params"]:
            if handlers := _HANDLERS.get(parameter["name"]):
                parameter["on"] = [{"events": events, "update": update} for events, update in handlers]
        return spec


def figure_chart(playable: bool) -> alt.LayerChart:
    """The chart of any `Figure`, whose tables it reads by name. If `playable`, it has the play button."""
    button: dict[str, Any] = {"bind": alt.binding_checkbox(name=PLAY)} if playable else {}
    parameters = [
        alt.param("styles", value=_STYLES),
        alt.param(
            "palette", value={LETTERS[at]: look._asdict() | {"index": at} for at, look in enumerate(PALETTE)}
        ),
        alt.param("held", value=None),
        alt.param("clicked", value=None),
        alt.param("playing", value=False, **button),
        *(alt.param(name, expr=formula) for name, formula in _GEOMETRY.items()),
        alt.param("verdicts", expr="split(shape.verdicts, '|')"),
    ]
    return _Reactive(
        layer=[*_labels(), *_cells(), *_side(), *_curve(), *_intervals()],
        params=[parameter.param for parameter in parameters],
        height=1,
        width=1000,
        padding={"left": 0, "right": 0, "top": 2, "bottom": 0},
        background="transparent",
    )


def _mark(table: str, kind: str, where: str = "", name: Any = alt.Undefined, **properties: Any) -> alt.Chart:
    """A mark for each row of `table` that passes `where`. Properties that are text are Vega expressions."""
    values = {key: {"expr": value} if isinstance(value, str) else value for key, value in properties.items()}
    places = {key: alt.value(values.pop(key)) for key in ("x", "x2", "y", "y2") if key in values}
    mark: Any = {"type": kind, "aria": False, "tooltip": None, **values}
    chart = alt.Chart(alt.NamedData(table), mark=mark, name=name).encode(**places)
    return chart.transform_filter(where) if where else chart


def _styled(**instead: Any) -> dict[str, Any]:
    fields = {"fill": "colour", "opacity": "opacity", "fontSize": "size", "fontWeight": "weight"}
    style = {name: f"styles[datum.style].{field}" for name, field in fields.items()}
    return style | {"align": "styles[datum.style].align", "baseline": "'middle'"} | instead


def _labels() -> list[alt.Chart]:
    """Headings and the columns of text, over their bars and bands."""
    x = "lerp([datum.tight, datum.wide], squeeze) + datum.share * gridWidth"
    y = "top + (datum.row + 0.5) * rowHeight"
    band = "datum.style == 'band'"
    bar = "(datum.bar && squeeze > 0.4 ? datum.bar * squeeze : 0)"
    slants = "(datum.named ? step < slantStep : squeeze < datum.slantSqueeze)"
    return [
        _mark(
            "labels",
            "rect",
            f"{band} || {bar}",
            x=x,
            x2=f"{band} ? gridLeft - 2 : {x} + {bar}",
            y=f"{y} - ({band} ? rowHeight / 2 - 1 : 4.5)",
            y2=f"{y} + ({band} ? rowHeight / 2 - 1 : 4.5)",
            fill="styles[datum.style].fill",
            cornerRadius=3,
        ),
        _mark(
            "labels",
            "text",
            "datum.text && datum.nth % ceil(headingWidth / step) == 0",
            name="labels",
            x=f"{x} + ({bar} ? {bar} + 4 : 0)",
            y=f"datum.row == -2 ? 9 : datum.row == -1 ? top - ({slants} ? 6 : 11) : {y}",
            text="squeeze < 0.6 ? datum.short : datum.text",
            angle=f"{slants} ? -55 : 0",
            **_styled(align=f"{slants} ? 'left' : styles[datum.style].align"),
        ),
    ]


def _cells() -> list[alt.Chart]:
    # Only `look` depends on the frame, so a drag works out nothing else.
    fields = {
        "left": "gridLeft + datum.slot * step + gap",
        "right": "datum.left + step - 2 * gap",
        "centre": "(datum.left + datum.right) / 2",
        "upper": "top + datum.row * rowHeight + 1",
        "lower": "datum.upper + rowHeight - 2",
        "level": "(datum.upper + datum.lower + 1) / 2",
        "Difference": "datum.estimate ? datum.estimate + basis : datum.absent",
        "Exactly": "datum.exactly || datum.absent",
        "reason": "datum.because || ''",
        "look": "palette[substring(datum.looks, frame, frame + 1)]",
    }
    tooltip = (
        "{title: datum.title, Verdict: verdicts[datum.look.index] + datum.reason, Difference: datum.Difference, "
        "Exactly: datum.Exactly, BP: datum.pressure, Scenarios: datum.scenarios}"
    )
    boxes = _mark(
        "cells",
        "rect",
        name="cells",
        x="datum.left",
        x2="datum.right",
        y="datum.upper",
        y2="datum.lower",
        fill="datum.look.fill",
        cornerRadius=3,
        tooltip=tooltip,
    )
    signs = _mark(
        "cells",
        "text",
        name="signs",
        x="datum.centre",
        y="datum.level",
        text="datum.sign || datum.look.sign",
        fill="datum.look.ink",
        fontSize="signSize",
    )
    # With a key, new data restyles the cells that are there, which is much quicker than making them anew.
    return [chart.transform_calculate(**fields).encode(key="cell:N") for chart in (boxes, signs)]


def _x(field: str) -> str:
    return f"plotLeft + datum.{field} * plotWidth"


def _y(field: str) -> str:
    return f"plotBottom - datum.{field} * (plotBottom - plotTop)"


def _side() -> list[alt.Chart]:
    """The rules, ticks and titles of whichever panel is shown."""
    shown = "datum.panel == panel && (!isValid(datum.at) || datum.at == (panel == 'curve' ? frame : column))"
    is_title = "datum.kind == 'title'"
    return [
        _mark(
            "side",
            "rule",
            f"datum.kind == 'rule' && {shown}",
            x=_x("u"),
            x2=_x("u2"),
            y=_y("v"),
            y2=_y("v2"),
            stroke="styles[datum.style].colour",
            strokeDash="styles[datum.style].dash",
        ),
        _mark(
            "side",
            "text",
            f"datum.text && {shown}",
            name="side",
            x=f"({is_title} ? sideLeft : {_x('u')}) + datum.dx",
            y=f"({is_title} ? sideTop : {_y('v')}) + datum.dy",
            text="datum.text",
            limit="sideWidth",
            **_styled(),
        ),
    ]


def _curve() -> list[alt.Chart]:
    point = "panel == 'curve' && datum.kind == 'point'"
    at = {"x": _x("u"), "y": _y("v")}
    shown = "datum.at == frame"
    return [
        _mark(
            "side",
            "area",
            point,
            **at,
            y2="plotBottom",
            orient=alt.Orientation("vertical"),
            fill=f"'{tint(SUBJECT, 0.1)}'",
            opacity=1,
        ),
        _mark("side", "line", point, **at, stroke=f"'{SUBJECT}'", strokeWidth=2.5),
        _mark(
            "side",
            "point",
            point,
            name="points",
            **at,
            size=f"{shown} ? 190 : datum.at == shape.frame ? 110 : 22",
            fill=f"{shown} ? '{ACCENT}' : '{SUBJECT}'",
            stroke=f"{shown} || datum.at == shape.frame ? '{ACCENT}' : null",
            opacity=1,
        ),
        # Unseen: it takes the pointer, and gives the chart its height.
        _mark(
            "shape",
            "rect",
            name="pad",
            x="panel == 'curve' ? sideLeft : width",
            x2="width",
            y="panel == 'curve' ? plotTop - 10 : 0",
            y2="bottom",
            fill="'transparent'",
            cursor="'ew-resize'",
        ),
    ]


def _intervals() -> list[alt.Chart]:
    """One column's differences, each on its own row of the table."""
    shown = "panel == 'intervals' && datum.column == column && isValid(datum.middle)"
    y, colour = "top + (datum.row + 0.5) * rowHeight", f"datum.member ? '{SUBJECT}' : '{REFERENCE}'"
    return [
        _mark("cells", "rule", shown, x=_x("low"), x2=_x("high"), y=y, stroke=colour, strokeWidth=2.5),
        _mark(
            "cells", "circle", shown, name="estimates", x=_x("middle"), y=y, fill=colour, size=50, opacity=1
        ),
        _mark(
            "cells",
            "rect",
            "panel == 'intervals' && datum.column == column && datum.row == 0",
            x="gridLeft + datum.slot * step",
            x2="gridLeft + (datum.slot + 1) * step",
            y="top - 1",
            y2="tableBottom + 1",
            filled=False,
            stroke=f"'{INK}'",
            strokeWidth=1.25,
            cornerRadius=4,
        ),
    ]
