"""Recognising a table's form, and listing its outcomes."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from simsets_core.checks import ROW_SUM_TOLERANCE, Floats, InputError, Ints
from simsets_core.tables.models.parsing import matrix
from simsets_core.tables.models.parsing.fields import Fields, MissingColumn, probabilities, require
from simsets_core.tables.models.parsing.labels import numbered
from simsets_core.tables.models.parsing.listing import Form, Listing
from simsets_core.tables.models.parsing.logs import read_log
from simsets_core.tables.models.parsing.spelling import refuse_misspellings
from simsets_core.tables.table import label_key
from simsets_core.text import abridged, quoted


class _Cells(NamedTuple):
    """What each outcome's cells hold, and its position in the table."""

    position: Ints
    state: list[str]
    action: list[str]
    next_state: list[str]
    weight: Floats


def listing_from(fields: Fields, meant: Collection[str], last_step: str | None) -> Listing:
    """The outcomes in a table. Labels that are `meant` are never taken for misspellings."""
    as_matrix = matrix.claim_columns(fields)
    fields.labels("state")
    fields.column("action")
    fields.amount_columns()
    form = Form.PROBABILITIES if as_matrix else _form(fields)
    has_probabilities = form is Form.PROBABILITIES
    epoch = fields.epochs() if has_probabilities else None
    has_draws = has_probabilities and fields.peek("draw")
    draw, draw_labels = numbered(fields.labels("draw").labels) if has_draws else (None, [0])
    steps = None
    if form is Form.LOG:
        steps, states, actions, next_states, amounts = read_log(fields, last_step)
        cells = _Cells(steps.position, states, actions, next_states, np.ones(len(states)))
    else:
        cells = _matrix_cells(fields) if as_matrix else _list_cells(fields, form)
        amounts = {field: values[cells.position] for field, values in fields.amounts().items()}
    at = cells.position

    def listed(key: Callable[[str], str]) -> Listing:
        both, state_labels = numbered(cells.state + cells.next_state, key)
        action, action_labels = numbered(cells.action, key)
        return Listing(
            Form.DRAWS if len(draw_labels) > 1 else form,
            fields.table.rows[at],
            both[: at.size],
            action,
            both[at.size :],
            cells.weight,
            amounts,
            None if epoch is None else epoch[at],
            None if draw is None or len(draw_labels) == 1 else draw[at],
            state_labels,
            action_labels,
            draw_labels,
            steps,
        )

    listing = listed(label_key)
    fault = _sum_fault(listing) if has_probabilities else ""
    # Labels that differ only in case are one label, unless the probabilities show that they are two.
    if fault and not _sum_fault(apart := listed(str)):
        listing, fault = apart, ""
    # A misspelling also spoils sums, and is the more useful thing to be told.
    refuse_misspellings(listing, meant)
    if fault:
        raise InputError(" ".join([fault, *fields.notes]))
    return listing


def _form(fields: Fields) -> Form:
    if not fields.peek("episode") or fields.peek("probability") or fields.peek("count"):
        fields.column("next_state")
    if fields.peek("probability"):
        return Form.PROBABILITIES
    counts, episodes = fields.peek("count"), fields.peek("episode")
    if counts and episodes and not fields.named.get("count"):
        raise InputError(
            f"Column {quoted(counts.heading)} could count steps, or {quoted(episodes.heading)} could mark a log "
            "with a row for each. Say which column holds the count, or that none does."
        )
    if counts:
        return Form.COUNTS
    if episodes:
        return Form.LOG
    # Any other column could be the probabilities under a heading of the user's own.
    steps = zip(*(fields.column(field).labels for field in ("state", "action", "next_state")), strict=True)
    others = set(fields.unused) - {fields.peek("done"), fields.peek("epoch")}
    if not others and len(set(steps)) < len(fields.table) / 2:
        return Form.LOG
    raise MissingColumn("probability", fields.table, " (or 'count', or 'episode' for a log of steps)")


def _list_cells(fields: Fields, form: Form) -> _Cells:
    if form is Form.PROBABILITIES:
        weight = probabilities(fields.column("probability"))
    else:
        weight = (counts := fields.column("count")).numbers()
        require(counts, (weight >= 0) & (weight % 1 == 0), "is not a count; use a whole number from 0")
    if done := fields.find("done"):
        raise InputError(
            f"Column {quoted(done.heading)} cannot be used. Remove it, and give the transitions that end "
            "an episode a next state with no rows of its own."
        )
    state, action, next_state = (fields.labels(field).labels for field in ("state", "action", "next_state"))
    return _Cells(np.arange(weight.size), state, action, next_state, weight)


def _matrix_cells(fields: Fields) -> _Cells:
    states, actions = fields.column("state").labels, matrix.filled_down(fields.column("action"))
    headings, chances = matrix.next_states(fields)
    # A row of zeros keeps one entry, so that its labels are numbered in the table's order.
    position, column = np.nonzero(
        (chances > 0) | (np.arange(len(headings)) == chances.argmax(axis=1)[:, None])
    )
    return _Cells(
        position,
        [states[index] for index in position],
        [actions[index] for index in position],
        [headings[index] for index in column],
        chances[position, column],
    )


def _sum_fault(listing: Listing) -> str:
    """Words for the first state and action whose probabilities sum to neither 1 nor 0 (not available)."""
    group, total = listing.group, listing.total
    wrong = (abs(total - 1) > ROW_SUM_TOLERANCE) & (total > 0)
    if not wrong.any():
        return ""
    first = int(wrong.argmax())
    rows = list(dict.fromkeys(listing.row[group == group[first]].tolist()))
    return (
        f"The probabilities of {listing.place(first)} sum to {total[first]:.7g} "
        f"({'rows' if len(rows) > 1 else 'row'} {abridged(rows, 8)}). "
        "Make them sum to 1; a fraction such as 1/3 may be written as one."
    )
