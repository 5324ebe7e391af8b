"""The top of the first screen: who the patient is, the safety lines and the tiles."""

from collections.abc import Iterable

from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.models.model import Model, Regimen
from simsets_core.hypertension.report import advice
from simsets_core.hypertension.report import patient as words
from simsets_core.ui.shell.html import heading_html, help_html, tag

_EVENTS_TILE = 1
# Longer values, such as a prescription of three drugs, are set smaller.
_LONGEST_LARGE_VALUE = 22


def answer_html(result: PatientSets, units: str) -> str:
    model = result.model
    about = f"{words.risk_factors(model.patient, model.evidence, units)} {words.DISCLAIMER}"
    heading = heading_html(
        words.who(model.patient), words.stage(model), help_html(about), tag("small", "Not medical advice")
    )
    notes = "".join(tag("small", line) for line in words.how_read(model))
    return heading + safety_html(model) + notes + tiles_html(_tiles(result))


def safety_html(model: Model, planned: Regimen | None = None) -> str:
    """The lines that apply, the most pressing first; empty if there are none. `planned` is as in `safety_lines`."""
    lines = "".join(
        tag("li", line.text, line.severity.name.lower()) for line in advice.safety_lines(model, planned)
    )
    return f'<ul class="safety" aria-label="Safety">{lines}</ul>' if lines else ""


def _tiles(result: PatientSets) -> list[advice.Tile]:
    tiles = advice.tiles(result)
    # A capped value qualifies the risk, so it is said where the risk is.
    events = tiles[_EVENTS_TILE]
    capped = "; inputs capped" if result.model.risk.beyond_equations else ""
    tiles[_EVENTS_TILE] = events._replace(detail=events.detail + capped, help=words.risk(result.model))
    return tiles


def tiles_html(tiles: Iterable[advice.Tile]) -> str:
    """A row of figures, each with its label, detail and help."""
    return f'<div class="tiles">{"".join(map(_tile_html, tiles))}</div>'


def _tile_html(tile: advice.Tile) -> str:
    value = tag("strong", tile.value, "long" if len(tile.value) > _LONGEST_LARGE_VALUE else "")
    return f"<section>{tag('small', tile.label)}{help_html(tile.help)}{value}{tag('small', tile.detail)}</section>"
