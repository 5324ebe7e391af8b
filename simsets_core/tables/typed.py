"""Tables whose columns have types: Parquet files and DataFrames."""

import io
from typing import TYPE_CHECKING

import numpy as np

from simsets_core.tables import files
from simsets_core.tables.table import Table, plain_cell

if TYPE_CHECKING:
    import pandas as pd


def read_parquet(data: bytes, name: str) -> Table:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with files.refusing_damage(name, "Parquet"):
        about = pq.read_metadata(io.BytesIO(data))
        files.check_cells(name, about.num_rows, about.num_columns)
        groups = [about.row_group(index) for index in range(about.num_row_groups)]
        chunks = [group.column(index) for group in groups for index in range(about.num_columns)]
        files.check_bytes(name, sum(chunk.total_uncompressed_size for chunk in chunks))
        files.check_cells(
            name, sum(chunk.num_values for chunk in chunks) // about.num_columns, about.num_columns
        )
        # Text is read as a dictionary, so that one long value in every row is measured before it is copied.
        texts = [column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"]
        table = pq.ParquetFile(io.BytesIO(data), read_dictionary=texts).read()
        size = sum(
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in table.columns
            if pa.types.is_dictionary(column.type)
            and column.type.value_type in (pa.string(), pa.large_string(), pa.binary())
            for chunk in column.chunks
        )
        files.check_bytes(name, size)
        return read_frame(table.to_pandas(integer_object_nulls=True))


def read_frame(frame: "pd.DataFrame") -> Table:
    """A named index counts as a column. No row is dropped, so results line up with the frame."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    cells = []
    for _, column in frame.items():
        if column.dtype == np.float32:
            # By way of its shortest text, so that 0.1 does not become 0.10000000149.
            column = column.astype(str).astype(float)
        values = zip(column.tolist(), column.isna().tolist(), strict=True)
        cells.append(["" if absent else plain_cell(value) for value, absent in values])
    return Table([" ".join(str(name).split()) for name in frame.columns], cells, range(1, len(frame) + 1))
