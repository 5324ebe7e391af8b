"""Opening a model's file. What it holds is known before a horizon or a discount is chosen."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from simsets_core.mdp.finite import FiniteMDP
from simsets_core.tables.models import archives, building, matrix
from simsets_core.tables.models.fields import Fields, table_of
from simsets_core.tables.models.forms import listing_from
from simsets_core.tables.models.listing import Listing
from simsets_core.tables.reading import READ_SUFFIXES, Source
from simsets_core.tables.table import Table

MODEL_SUFFIXES = (*READ_SUFFIXES, "npz")


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model's file, read and checked."""

    content: Listing | archives.Arrays
    notes: list[str]
    """What the user should know about how it was read, such as the columns that were not used."""

    def model(self, horizon: int | None = None, discount: float | None = None) -> FiniteMDP:
        if isinstance(self.content, Listing):
            return building.model_from(self.content, horizon, 1.0 if discount is None else discount)
        return archives.model_from(self.content, horizon, discount)


def model_table(source: Source, name: str | None, columns: Mapping[str, str], encoding: str | None) -> Table:
    """The file's table. A workbook that names no action in a column has a sheet for each."""
    table = table_of(source, name, encoding, columns.values())
    if len(table.sheets) < 2 or table is source or Fields(table, columns).peek("action"):
        return table
    return matrix.stacked_sheets(
        table, lambda sheet: table_of(source, name, encoding, columns.values(), sheet)
    )


def open_model(
    source: Source,
    *,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    meant: Collection[str] = (),
) -> ModelFile:
    if (arrays := archives.arrays_in(source, name)) is not None:
        return ModelFile(arrays, [])
    fields = Fields(model_table(source, name, columns or {}, encoding), columns)
    return ModelFile(listing_from(fields, meant), fields.notes)


def read_model(
    source: Source,
    horizon: int | None = None,
    discount: float | None = None,
    *,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    meant: Collection[str] = (),
) -> FiniteMDP:
    """A model from a table of transitions or an .npz file: a path, bytes with their `name`, or a DataFrame.

    `horizon` may be left out where the file tells it. `discount` is by default the .npz file's, or 1.
    """
    file = open_model(source, name=name, columns=columns, encoding=encoding, meant=meant)
    for note in file.notes:
        warnings.warn(note, stacklevel=2)
    return file.model(horizon, discount)
