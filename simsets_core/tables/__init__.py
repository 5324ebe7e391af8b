"""Reading and writing users' tables: CSV, Excel and Parquet. Nothing here knows any medicine."""

from simsets_core.tables.reading import READ_SUFFIXES, Source, read_table
from simsets_core.tables.table import Column, Table, label_key, name_key
from simsets_core.tables.writing import FORMATS, atomic_file, check_destination, table_bytes, write_table

__all__ = [
    "FORMATS",
    "READ_SUFFIXES",
    "Column",
    "Source",
    "Table",
    "atomic_file",
    "check_destination",
    "label_key",
    "name_key",
    "read_table",
    "table_bytes",
    "write_table",
]
